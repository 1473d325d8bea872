package disk

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
)

// snapshotFolder, inside the database's own, holds hard links to the tables and objects of a snapshot.
const snapshotFolder = "snapshot"

// objectSuffix marks the objects among those links.
const objectSuffix = ".object"

const tarBlock = 512

// Snapshot writes a tar of the store as of one moment, which holds every commit
// that returned before the call. Unpacked, it is a folder for Open. begin gets the
// tar's size, and returns where it goes. One snapshot runs at a time: another
// gets store.ErrThrottled. Until it ends, the space of what it holds stays in use.
func (s *Store) Snapshot(ctx context.Context, begin func(size int64) io.Writer) (err error) {
	if !s.snapshotting.TryLock() {
		return fmt.Errorf("%w: another snapshot is being taken", store.ErrThrottled)
	}
	defer s.snapshotting.Unlock()
	dir := s.fs.PathJoin(s.path, snapshotFolder)
	defer func() { err = errors.Join(err, s.fs.RemoveAll(dir)) }()
	if err := s.checkpoint(ctx, dir); err != nil {
		return err
	}
	headers, size, err := s.listCheckpoint(dir)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(begin(size))
	for _, header := range headers {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg {
			if err := s.copyFile(archive, s.fs.PathJoin(dir, nameOf(header.Name))); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// checkpoint flushes first, so that the tables alone hold all that was committed. No object is
// removed meanwhile, so every one to which the tables refer is there to be linked.
func (s *Store) checkpoint(ctx context.Context, dir string) error {
	s.objects.removing.Lock()
	defer s.objects.removing.Unlock()
	if err := s.enter(ctx); err != nil {
		return err
	}
	defer s.leave()
	if free := s.freeBytes(); free < reserve/2 {
		return fmt.Errorf("%w: its disk has %d MiB free, and a snapshot needs %d MiB", store.ErrFull, free>>20, reserve/2>>20)
	}
	if err := s.db.Flush(); err != nil {
		return err
	}
	if err := s.db.Checkpoint(dir); err != nil {
		return err
	}
	return s.objects.eachFile(func(fileName string) error {
		return vfs.LinkOrCopy(s.fs, s.objects.pathOf(fileName), s.fs.PathJoin(dir, fileName+objectSuffix))
	})
}

// placeOf returns where a file of the checkpoint lies in the database's folder.
func placeOf(name string) string {
	if fileName, isObject := strings.CutSuffix(name, objectSuffix); isObject {
		return path.Join(objectsFolder, fileName[:2], fileName)
	}
	return name
}

// nameOf undoes placeOf.
func nameOf(place string) string {
	if strings.Contains(place, "/"+objectsFolder+"/") {
		return path.Base(place) + objectSuffix
	}
	return path.Base(place)
}

// listCheckpoint returns the entries of the tar, and its size.
//
// The logs are left out: they were copied while they grew, so they may have holes.
// The files that name the tables come first and the tables last, so that what is
// unpacked from a tar cut short fails to open, and is not taken for a new store.
func (s *Store) listCheckpoint(dir string) (headers []*tar.Header, size int64, err error) {
	names, err := s.fs.List(dir)
	if err != nil {
		return nil, 0, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".log") })
	rank := func(name string) int {
		switch {
		case strings.HasPrefix(name, "marker.manifest."):
			return 0
		case strings.HasSuffix(name, ".sst"):
			return 2
		}
		return 1
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	folder := folderPrefix + strconv.Itoa(folderFormat) + "/"
	now := time.Now().Truncate(time.Second)
	for _, name := range names {
		info, err := s.fs.Stat(s.fs.PathJoin(dir, name))
		if err != nil {
			return nil, 0, err
		}
		headers = append(headers, &tar.Header{Typeflag: tar.TypeReg, Name: folder + placeOf(name), Size: info.Size(), Mode: 0o600, ModTime: now, Format: tar.FormatGNU})
		blocks := (info.Size() + tarBlock - 1) / tarBlock
		size += blocks * tarBlock
	}
	headers = slices.Insert(headers, 1, &tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o700, ModTime: now, Format: tar.FormatGNU})
	return headers, size + int64(len(headers)+2)*tarBlock, nil // two empty blocks end a tar
}

func (s *Store) copyFile(to io.Writer, from string) error {
	file, err := s.fs.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
