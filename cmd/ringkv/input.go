package main

import (
	"context"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// openInput returns a reader of a file, or of stdin for "-", that does not block once ctx has ended.
func (a *app) openInput(ctx context.Context, path string) (in io.Reader, done func(), err error) {
	if path == "-" && isTerminal(a.stdin) {
		a.note("Reading from the terminal; end with Ctrl-D.")
	}
	in = a.stdin
	done = func() {}
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		in = f
		done = func() { f.Close() }
	}
	if isFile(in) {
		return in, done, nil
	}
	return readUntilDone(ctx, in), done, nil
}

// readInput returns the bytes of a file, or of stdin for "-". It refuses more than limit.
func (a *app) readInput(ctx context.Context, path string, limit int) ([]byte, error) {
	in, done, err := a.openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	defer done()
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if len(data) > limit {
		return nil, op.Errorf(op.ErrTooLarge, "the input is above the limit of %s", wire.Bytes(limit))
	}
	return data, err
}

// decodeText returns a file's text, less the byte order mark that Windows may have put before it.
func decodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
}

// isNullDevice reports whether a stream is /dev/null, as stdin is in CI and under cron.
func isNullDevice(stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && info.Mode()&os.ModeCharDevice != 0 && !isTerminal(f) && os.SameFile(info, null)
}

// readUntilDone makes a read fail when ctx ends. A read of stdin cannot be cancelled, so the
// goroutine that waits in one is left to end with the process.
func readUntilDone(ctx context.Context, source io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	return r
}
