// Package disk is the engine that keeps every shard in one Pebble database.
//
// A write is synced before anyone sees it, so whatever was acknowledged or read
// survives a crash and a loss of power. One process uses a folder at a time.
//
// A call locks the stripes of its keys (stripes.go), and reads Pebble (read.go) or
// commits one batch (commit.go), if the disk has the space (space.go). Entries that
// expire are also queued by time (expiry.go). In the background, deleted entries
// are cleared away where they take space (shrink.go) or slow scans (slowscans.go).
// A write that the disk refuses ends the process (failures.go, logguard.go).
// Objects are files beside the database (objects.go).
package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/signer"
)

const (
	// cacheSize covers the memtables too.
	cacheSize    = 256 << 20
	memtableSize = 32 << 20
	// maxTableSize keeps a compaction, which rewrites some ten tables, well within the reserve.
	maxTableSize = 8 << 20
)

var errClosed = errors.New("the disk store is closed")

// Options configure a Store.
type Options struct {
	// Dir is the store's folder. It is created if it is missing.
	Dir string
	// Log takes the engine's errors. Nil means slog's default.
	Log *slog.Logger
	// Fatal ends the process after a failure that only a restart mends, such as
	// a write that the disk refused. The failure has been logged, and the calls
	// that it caught never return. Nil means a panic that cannot be recovered.
	Fatal func(error)
	// MaxOpenFiles bounds the descriptors that the store keeps. Zero means 1,000.
	MaxOpenFiles int
}

// A Store is an open folder. It is a store.Store, a store.Reclaimer, a store.Measurer and a store.Streamer.
type Store struct {
	store.Offloading

	fs       vfs.FS
	path     string
	db       *pebble.DB
	lock     *pebble.Lock
	failures *failures

	// inUse is held for reading by every call, so that Close waits for them.
	inUse  sync.RWMutex
	closed bool

	stripes stripes
	// unsynced counts the batches that Pebble may show before they are synced.
	unsynced atomic.Int64

	shrinker   shrinker
	slowScans  *slowScans
	background *background
	// smallLogs makes new logs start empty, with no space set aside.
	smallLogs atomic.Bool

	snapshotting sync.Mutex
	objects      *objectFolder
}

// Open opens the store in a folder, or makes one if the folder is missing or
// empty. It refuses a folder that is in use or holds something else, and one of
// a later release with an error that matches store.ErrNewerFormat.
func Open(o Options) (*Store, error) { return open(o, vfs.Default) }

func open(o Options, fs vfs.FS) (*Store, error) {
	path, lock, err := claimFolder(fs, o.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder %q: %w", o.Dir, err)
	}
	// A crash leaves a snapshot's links, which would keep old tables on the disk, and parts of objects.
	for _, leftovers := range []string{snapshotFolder, incomingFolder} {
		if err := fs.RemoveAll(fs.PathJoin(path, leftovers)); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
	}
	s := &Store{fs: fs, path: path, lock: lock, failures: newFailures(o)}
	s.objects = &objectFolder{Signer: signer.New(), owner: s, fs: fs}
	s.Offloading = store.Offloading{ObjectStore: s.objects, Root: "kv"}
	s.db, err = pebble.Open(path, s.pebbleOptions(o))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store in %q: %w", o.Dir, err), lock.Close())
	}
	s.failures.serving.Store(true)
	s.startBackground()
	return s, nil
}

func (s *Store) pebbleOptions(o Options) *pebble.Options {
	options := &pebble.Options{
		FS:   logGuard{s.fs, s.failures, &s.smallLogs},
		Lock: s.lock,
		// Pinned, so that a new Pebble never converts a folder by itself.
		// Raising it means raising folderFormat.
		FormatMajorVersion:          pebble.FormatTableFormatV6,
		MaxOpenFiles:                o.MaxOpenFiles,
		CacheSize:                   cacheSize,
		MemTableSize:                memtableSize,
		MemTableStopWritesThreshold: 4,
		L0StopWritesThreshold:       24,
		Logger:                      s.failures,
		EventListener:               &pebble.EventListener{BackgroundError: s.failures.background},
	}
	// The deeper levels inherit it.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	for level := range options.TargetFileSizes {
		options.TargetFileSizes[level] = min(int64(2<<20)<<level, maxTableSize)
	}
	return options
}

// Traits implements store.Store.
func (*Store) Traits() store.Traits { return store.Traits{Name: "disk", MaxInline: store.MaxLoaded} }

// Close waits for the calls under way and releases the folder. Later calls
// fail, except Close, which does nothing.
func (s *Store) Close() error {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.background.stop()
	return errors.Join(s.db.Close(), s.lock.Close())
}

// enter keeps the store open until leave, unless it returns an error.
func (s *Store) enter(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.inUse.RLock()
	if s.closed {
		s.inUse.RUnlock()
		return errClosed
	}
	return nil
}

func (s *Store) leave() { s.inUse.RUnlock() }
