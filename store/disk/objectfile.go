package disk

import (
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"io"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
)

// An object's file holds the length of its name in 16 bits, the name, the bytes,
// and their CRC-32 in 32 bits. The numbers are big-endian.
const nameLengthSize = 2

// copyBuffer is the size of one write to an object's file.
const copyBuffer = 256 << 10

var errDamaged = errors.New("the object's file is damaged")

func writeObjectFile(file io.Writer, name string, body io.Reader) error {
	header := binary.BigEndian.AppendUint16(nil, uint16(len(name)))
	if _, err := file.Write(append(header, name...)); err != nil {
		return err
	}
	checksum := crc32.NewIEEE()
	if _, err := io.CopyBuffer(io.MultiWriter(checksum, file), body, make([]byte, copyBuffer)); err != nil {
		return err
	}
	_, err := file.Write(checksum.Sum(nil))
	return err
}

// An objectFile is an open file, and what stands around the object's bytes in it.
type objectFile struct {
	file vfs.File
	info store.ObjectInfo
	// start is where the bytes begin.
	start    int64
	checksum uint32
}

func readObjectFile(file vfs.File) (*objectFile, error) {
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if stat.Size() < nameLengthSize {
		return nil, errDamaged
	}
	length := make([]byte, nameLengthSize)
	if _, err := file.ReadAt(length, 0); err != nil {
		return nil, err
	}
	name := make([]byte, binary.BigEndian.Uint16(length))
	start := int64(nameLengthSize + len(name))
	end := stat.Size() - crc32.Size
	if end < start {
		return nil, errDamaged
	}
	if _, err := file.ReadAt(name, nameLengthSize); err != nil {
		return nil, err
	}
	checksum := make([]byte, crc32.Size)
	if _, err := file.ReadAt(checksum, end); err != nil {
		return nil, err
	}
	info := store.ObjectInfo{Object: store.Object{Name: string(name)}, Size: end - start, Written: stat.ModTime().UnixMilli()}
	return &objectFile{file: file, info: info, start: start, checksum: binary.BigEndian.Uint32(checksum)}, nil
}

// reader returns a range of the object's bytes. Closing it closes the file.
func (o *objectFile) reader(offset, length int64) io.ReadCloser {
	offset = min(offset, o.info.Size)
	if rest := o.info.Size - offset; length == store.ToEnd || length > rest {
		length = rest
	}
	var content io.Reader = io.NewSectionReader(o.file, o.start+offset, length)
	if length == o.info.Size {
		content = &verifier{content: content, left: length, sum: crc32.NewIEEE(), want: o.checksum}
	}
	return struct {
		io.Reader
		io.Closer
	}{content, o.file}
}

// A verifier gives errDamaged in place of the last bytes of an object whose checksum is wrong.
type verifier struct {
	content io.Reader
	left    int64
	sum     hash.Hash32
	want    uint32
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.sum.Write(p[:n])
	v.left -= int64(n)
	ended := v.left == 0 || errors.Is(err, io.EOF)
	if ended && v.sum.Sum32() != v.want {
		return 0, errDamaged
	}
	return n, err
}
