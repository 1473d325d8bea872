package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
)

// The database lies in a subfolder whose name carries the format. One mkdir
// thus marks a folder as a store, and keeps the data private whatever the mode
// of a folder that the user made.
const (
	folderPrefix = "ringkv-format-"
	folderFormat = 1
)

// claimFolder returns the path of the database in dir, which it locks.
func claimFolder(fs vfs.FS, dir string) (string, *pebble.Lock, error) {
	if err := checkFolder(fs, dir); err != nil {
		return "", nil, err
	}
	path := fs.PathJoin(dir, folderPrefix+strconv.Itoa(folderFormat))
	if err := makeFolder(fs, path); err != nil {
		return "", nil, err
	}
	path, err := canonicalPath(fs, path)
	if err != nil {
		return "", nil, err
	}
	lock, err := pebble.LockDirectory(path, fs)
	if _, unreachable := errors.AsType[*os.PathError](err); err != nil && !unreachable {
		err = fmt.Errorf("it is in use by another ringkv; stop that one, or choose another folder (%w)", err)
	}
	return path, lock, err
}

// canonicalPath gives a real folder one name, because within one process Pebble tells locks apart by their paths alone.
func canonicalPath(fs vfs.FS, path string) (string, error) {
	if fs != vfs.Default {
		return path, nil
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// checkFolder accepts a folder that is missing, empty, or a store of this format.
func checkFolder(fs vfs.FS, dir string) error {
	if dir == "" {
		return errors.New("its name is empty")
	}
	info, err := fs.Stat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return errors.New("it is a file, not a folder")
	}
	names, err := fs.List(dir)
	if err != nil {
		return err
	}
	// The root of a new volume counts as empty.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "lost+found" })
	isStore := false
	for _, name := range names {
		if number, ok := strings.CutPrefix(name, folderPrefix); ok {
			format, _ := strconv.Atoi(number)
			if format > folderFormat {
				return fmt.Errorf("it has format %d: %w", format, store.ErrNewerFormat)
			}
			if format == folderFormat {
				isStore = true
			}
		}
	}
	if len(names) > 0 && !isStore {
		return fmt.Errorf("it holds %q and is not a ringkv store; choose a new or empty folder", slices.Min(names))
	}
	return nil
}

// makeFolder creates path and its missing parents, so that they survive a loss of power.
func makeFolder(fs vfs.FS, path string) error {
	parent := fs.PathDir(path)
	if _, err := fs.Stat(path); !errors.Is(err, os.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolder(fs, parent); err != nil {
		return err
	}
	if err := fs.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return syncFolder(fs, parent)
}

// syncFolder makes the names in a folder survive a loss of power.
func syncFolder(fs vfs.FS, path string) error {
	folder, err := fs.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
