package importfile

import (
	"bytes"
	"io"

	"github.com/ringkv/ringkv/internal/base/scratch"
)

// replayMemory is how much of a file's start stays in memory. The remainder goes to a temporary file.
const replayMemory = 4 << 20

// A replay keeps what is read through it, so that a pipe too can be read again from its start.
type replay struct {
	rest     io.Reader
	memory   bytes.Buffer
	overflow *scratch.File
	spilled  int64
}

func (r *replay) Read(p []byte) (int, error) {
	if r.overflow == nil && r.memory.Len()+len(p) > replayMemory {
		var err error
		if r.overflow, err = scratch.New(); err != nil {
			return 0, err
		}
	}
	n, err := r.rest.Read(p)
	if err == io.EOF {
		r.rest = bytes.NewReader(nil) // a terminal would wait for a second Ctrl-D
	}
	if r.overflow == nil {
		r.memory.Write(p[:n])
	} else if _, err := r.overflow.Write(p[:n]); err != nil {
		return 0, err
	} else {
		r.spilled += int64(n)
	}
	return n, err
}

// fromStart returns the whole file, once.
func (r *replay) fromStart() io.Reader {
	if r.overflow == nil {
		return io.MultiReader(&r.memory, r.rest)
	}
	return io.MultiReader(&r.memory, io.NewSectionReader(r.overflow, 0, r.spilled), r.rest)
}

func (r *replay) close() {
	if r.overflow != nil {
		r.overflow.Close()
	}
}
