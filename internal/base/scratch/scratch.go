// Package scratch keeps bytes that are too many for memory in temporary files.
package scratch

import (
	"errors"
	"io"
	"os"
)

// A File lasts until it is closed. Only its user may read it.
type File struct{ *os.File }

// New returns an empty file in the system's folder for temporary ones.
func New() (*File, error) {
	file, err := os.CreateTemp("", "ringkv-")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name()) // where an open file can go, not even a kill leaves it
	return &File{file}, nil
}

// Copy returns a file with all that r gives, ready to be read from its start, and its size.
func Copy(r io.Reader) (*File, int64, error) {
	file, err := New()
	if err != nil {
		return nil, 0, err
	}
	size, err := io.Copy(file, r)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, size, nil
}

// Close also removes the file.
func (f *File) Close() error {
	defer os.Remove(f.Name())
	return f.File.Close()
}
