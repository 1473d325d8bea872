package main

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// snapshotStall is how long the server may send nothing. The whole may take any time.
const snapshotStall = 2 * time.Minute

func (a *app) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot FILE",
		Short: "Back up a running `ringkv serve` on disk, as of one moment",
		Long: `Save a tar of the server's folder as of one moment, with its tokens, indexes and journals.
It needs the admin token. FILE appears, or is replaced, only once the snapshot is whole.
With - the tar goes to stdout, and only the exit code tells whether it is whole.`,
		Example: `  ringkv snapshot backup.tar
  mkdir restored && tar -xf backup.tar -C restored && ringkv serve --dir restored`,
		Args: cobra.ExactArgs(1),
		RunE: a.connected(func(cmd *cobra.Command, _ *client.Client, args []string) error {
			var size int64
			fetch := func(to io.Writer) (err error) {
				size, err = a.fetchSnapshot(cmd.Context(), to)
				return err
			}
			if args[0] == "-" {
				if isTerminal(a.stdout) {
					return usagef("a snapshot is a tar; name a file, or redirect stdout")
				}
				return fetch(a.stdout)
			}
			if err := replaceFile(args[0], fetch); err != nil {
				return err
			}
			a.note("saved %d bytes in %s", size, quoteIfNeeded(args[0]))
			if a.json {
				return a.writeJSON(map[string]any{"file": args[0], "bytes": size})
			}
			return nil
		}),
	}
}

// fetchSnapshot copies a snapshot, and fails unless it is a whole tar.
func (a *app) fetchSnapshot(ctx context.Context, to io.Writer) (size int64, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(snapshotStall, func() { cancel(errors.New("the server has stopped sending")) })
	defer stall.Stop()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(a.baseURL(), "/")+"/_/snapshot", nil)
	if err != nil {
		return 0, err
	}
	token, err := a.secret(ctx)
	if err != nil {
		return 0, err
	}
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := http.DefaultTransport.RoundTrip(r) // it follows no redirect
	if err != nil {
		return 0, &op.Error{Code: op.ErrUnavailable, Cause: err, Message: "cannot reach the store: " + err.Error()}
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK || reply.Header.Get("Content-Type") != "application/x-tar" {
		if e := (&op.Error{}); json.NewDecoder(io.LimitReader(reply.Body, 1<<16)).Decode(e) == nil && e.Code != "" {
			return 0, e
		}
		return 0, fmt.Errorf("the reply is %s and no snapshot; check the URL", reply.Status)
	}
	body := io.TeeReader(reply.Body, writerFunc(func(p []byte) (int, error) {
		size += int64(len(p))
		defer stall.Reset(snapshotStall)
		stall.Stop() // a slow reader of stdout is not the server's fault
		return to.Write(p)
	}))
	if err := readWholeTar(body); err != nil {
		return 0, fmt.Errorf("the snapshot is incomplete: %w", err)
	}
	return size, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// readWholeTar reads r to its end. A proxy may hide that a reply was cut short, and
// package tar accepts a cut between two files, so it also looks for the end mark.
func readWholeTar(r io.Reader) error {
	unread := &io.LimitedReader{R: r, N: 1 << 62}
	for archive := tar.NewReader(unread); ; {
		before := unread.N
		if _, err := archive.Next(); errors.Is(err, io.EOF) && before-unread.N >= 1024 {
			_, err = io.Copy(io.Discard, r)
			return err
		} else if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
	}
}

// replaceFile gives name what write writes, for the user alone to read. After an
// error, or a loss of power, name holds either all of it or what it held before.
func replaceFile(name string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if info, err := os.Stat(name); name == "" || err == nil && !info.Mode().IsRegular() {
		return usagef("%q is not a file; name one, or - for stdout", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".ringkv-partial-*")
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), name); err != nil {
		return err
	}
	folder, err := vfs.Default.OpenDir(filepath.Dir(name)) // os.Open would give a folder that Windows refuses to sync
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
