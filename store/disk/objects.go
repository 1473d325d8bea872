package disk

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/checked"
	"github.com/ringkv/ringkv/store/internal/signer"
)

// These lie inside the database's own folder, and are made with the first object.
const (
	objectsFolder = "objects"
	// incomingFolder holds the files that are still being written. Open empties it.
	incomingFolder = "incoming"
)

// objectFolder is a store.ObjectStore and a store.Redeemer. It keeps each object in one file (objectfile.go). The file is named by the hash of the
// object's name, which itself may be too long for a file's, or differ from another only in case.
// The first two digits name a subfolder, so that a page of a listing reads few names.
type objectFolder struct {
	signer.Signer
	owner *Store
	fs    vfs.FS
	// naming is held while a file gets its final name, until that is synced, and while
	// one is opened. So no name is taken twice, and nobody finds an object that a crash could undo.
	naming sync.Mutex
	// removing is held while an object is removed, and while a snapshot takes hold of them all.
	removing sync.Mutex
}

func fileNameOf(name string) string {
	hash := sha256.Sum256([]byte(name))
	return hex.EncodeToString(hash[:])
}

func (f *objectFolder) pathOf(fileName string) string {
	return f.fs.PathJoin(f.owner.path, objectsFolder, fileName[:2], fileName)
}

// Create writes and syncs a file under a temporary name, and then renames it.
func (f *objectFolder) Create(ctx context.Context, announced store.NewObject, body io.Reader) (store.Object, error) {
	if err := f.owner.checkObjectSpace(max(announced.Size, 0)); err != nil {
		return store.Object{}, err
	}
	temporary := f.fs.PathJoin(f.owner.path, incomingFolder, rand.Text())
	err := f.receive(temporary, announced.Name, checked.NewBody(ctx, announced, body))
	if err == nil {
		err = f.publish(ctx, temporary, f.pathOf(fileNameOf(announced.Name)))
	}
	if err != nil {
		_ = f.fs.Remove(temporary) // the next Open removes what this cannot
		return store.Object{}, asFull(err)
	}
	return store.Object{Name: announced.Name}, nil
}

func (f *objectFolder) receive(path, name string, body io.Reader) error {
	if err := f.fs.MkdirAll(f.fs.PathDir(path), 0o700); err != nil {
		return err
	}
	file, err := f.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	err = writeObjectFile(&spaceGuard{owner: f.owner, file: file}, name, body)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f *objectFolder) publish(ctx context.Context, temporary, path string) error {
	if err := f.owner.enter(ctx); err != nil {
		return err
	}
	defer f.owner.leave()
	f.naming.Lock()
	defer f.naming.Unlock()
	_, err := f.fs.Stat(path)
	if err == nil {
		return store.ErrExists
	}
	if !errors.Is(err, os.ErrNotExist) {
		return err
	}
	folder := f.fs.PathDir(path)
	if err := makeFolder(f.fs, folder); err != nil {
		return err
	}
	if err := f.fs.Rename(temporary, path); err != nil {
		return err
	}
	if err := syncFolder(f.fs, folder); err != nil {
		return errors.Join(err, f.fs.Remove(path))
	}
	return nil
}

// Sign refuses an upload for which there is no space, before its bytes are sent.
func (f *objectFolder) Sign(ctx context.Context, permit store.Permit) (store.SignedURL, error) {
	if permit.Upload {
		if err := f.owner.checkObjectSpace(permit.Size); err != nil {
			return store.SignedURL{}, err
		}
	}
	return f.Signer.Sign(ctx, permit)
}

func (f *objectFolder) open(fileName string) (*objectFile, error) {
	f.naming.Lock()
	file, err := f.fs.Open(f.pathOf(fileName))
	f.naming.Unlock()
	if errors.Is(err, os.ErrNotExist) {
		return nil, store.ErrGone
	}
	if err != nil {
		return nil, err
	}
	object, err := readObjectFile(file)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.pathOf(fileName), err), file.Close())
	}
	return object, nil
}

func (f *objectFolder) describe(fileName string) (store.ObjectInfo, error) {
	object, err := f.open(fileName)
	if err != nil {
		return store.ObjectInfo{}, err
	}
	return object.info, object.file.Close()
}

func (f *objectFolder) Open(_ context.Context, wanted store.Object, offset, length int64) (io.ReadCloser, error) {
	object, err := f.open(fileNameOf(wanted.Name))
	if err != nil {
		return nil, err
	}
	return object.reader(offset, length), nil
}

func (f *objectFolder) Stat(_ context.Context, name string) (store.ObjectInfo, error) {
	return f.describe(fileNameOf(name))
}

// List goes in the order of the files' names.
func (f *objectFolder) List(ctx context.Context, prefix, after string) ([]store.ObjectInfo, error) {
	last := ""
	if after != "" {
		last = fileNameOf(after)
	}
	var page []store.ObjectInfo
	for len(page) < store.MaxListed {
		fileNames, err := f.filesAfter(last)
		if err != nil || len(fileNames) == 0 {
			return page, err
		}
		for _, fileName := range fileNames[:min(len(fileNames), store.MaxListed-len(page))] {
			last = fileName
			info, err := f.describe(fileName)
			switch {
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case errors.Is(err, store.ErrGone), errors.Is(err, errDamaged):
				// One has just been removed. The other has no name to list, and must not hide the rest.
			case err != nil:
				return nil, err
			case strings.HasPrefix(info.Name, prefix):
				page = append(page, info)
			}
		}
	}
	return page, nil
}

// eachFile calls visit with the name of each object's file.
func (f *objectFolder) eachFile(visit func(fileName string) error) error {
	for last := ""; ; {
		fileNames, err := f.filesAfter(last)
		if err != nil || len(fileNames) == 0 {
			return err
		}
		for _, last = range fileNames {
			if err := visit(last); err != nil {
				return err
			}
		}
	}
}

// filesAfter returns the names above last from the first subfolder that has any.
func (f *objectFolder) filesAfter(last string) ([]string, error) {
	root := f.fs.PathJoin(f.owner.path, objectsFolder)
	subfolders, err := f.hexNames(root, 2)
	if err != nil {
		return nil, err
	}
	for _, subfolder := range subfolders {
		if subfolder < last[:min(2, len(last))] {
			continue
		}
		names, err := f.hexNames(f.fs.PathJoin(root, subfolder), 2*sha256.Size)
		names = slices.DeleteFunc(names, func(name string) bool { return name <= last })
		if err != nil || len(names) > 0 {
			return names, err
		}
	}
	return nil, nil
}

// hexNames returns in order the names in a folder that have so many digits. That leaves out such files as .DS_Store.
func (f *objectFolder) hexNames(folder string, digits int) ([]string, error) {
	names, err := f.fs.List(folder)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := hex.DecodeString(name)
		return err != nil || len(name) != digits
	}), err
}

// Remove does not sync: an object that a crash brings back is collected again.
func (f *objectFolder) Remove(ctx context.Context, name string) error {
	f.removing.Lock()
	defer f.removing.Unlock()
	if err := f.owner.enter(ctx); err != nil {
		return err
	}
	defer f.owner.leave()
	err := f.fs.Remove(f.pathOf(fileNameOf(name)))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
