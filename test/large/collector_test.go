package large

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// An emptyBucket keeps objects' names and sizes, and no bytes. Whatever it signs an upload for has come at once.
type emptyBucket struct {
	store.ObjectStore
	mu    sync.Mutex
	sizes map[string]int64
}

func (b *emptyBucket) Sign(_ context.Context, p store.Permit) (store.SignedURL, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.Upload {
		b.sizes[p.Object.Name] = p.Size
	}
	return store.SignedURL{URL: p.Object.Name}, nil
}

func (b *emptyBucket) Stat(_ context.Context, name string) (store.ObjectInfo, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sizes[name] == 0 {
		return store.ObjectInfo{}, store.ErrGone
	}
	return store.ObjectInfo{Object: store.Object{Name: name}, Size: b.sizes[name]}, nil
}

func (b *emptyBucket) List(_ context.Context, _, after string) (page []store.ObjectInfo, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(b.sizes)) {
		if name > after {
			page = append(page, store.ObjectInfo{Object: store.Object{Name: name}, Size: b.sizes[name]})
		}
	}
	return page, nil
}

func (b *emptyBucket) Remove(_ context.Context, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.sizes, name)
	return nil
}

// An interrupted engine is one process's way to a shared store. Before each of its calls, others may act.
type interrupted struct {
	store.Store
	store.Offloading
	mu     sync.Mutex
	before func()
}

func (*interrupted) Traits() store.Traits {
	return store.Traits{Name: "interrupted", Shared: true, MaxInline: store.MaxLoaded}
}

func (e *interrupted) pause() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.before != nil {
		e.before()
	}
}

func (e *interrupted) Get(ctx context.Context, r store.Read) ([]*store.Entry, error) {
	e.pause()
	return e.Store.Get(ctx, r)
}

func (e *interrupted) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	e.pause()
	return e.Store.Scan(ctx, r)
}

func (e *interrupted) Commit(ctx context.Context, c store.Commit) error {
	e.pause()
	return e.Store.Commit(ctx, c)
}

func (e *interrupted) RemoveObject(ctx context.Context, name string) error {
	e.pause()
	return e.Offloading.RemoveObject(ctx, name)
}

// A race is two processes on one store under a journal. others acts between the calls of slow.
type race struct {
	others, slow front
	engine       *interrupted
	bucket       *emptyBucket
}

func newRace(t *testing.T) race {
	r := race{bucket: &emptyBucket{sizes: map[string]int64{}}}
	table, objects := engines.Memory(t), store.Offloading{ObjectStore: r.bucket, Root: "kv"}
	r.others = front{Site: site.New(t, &interrupted{Store: table, Offloading: objects})}
	r.others.journal()
	r.engine = &interrupted{Store: table, Offloading: objects}
	slow := *r.others.Site
	slow.Engine = r.engine
	r.slow = front{Site: slow.Via(slow.NewManager(nil))}
	return r
}

// atCall has others act just before one of slow's next calls. It reports whether that call came.
func (r race) atCall(n int, act func()) (came func() bool) {
	calls := 0
	r.engine.before = func() {
		if calls++; calls == n {
			act()
		}
	}
	return func() bool { return calls >= n }
}

func (f front) begun(key string) *op.Put {
	return &op.Put{Key: key, Upload: f.Do(&op.Upload{Key: key, Size: smallest}).(*op.UploadTarget).Upload}
}

// audit checks that each value which can be read has its object. The bucket's URL is the object's name.
func (r race) audit(keys ...string) (needed map[string]bool) {
	f, needed := r.others, map[string]bool{}
	for _, key := range keys {
		gets := []*op.Get{{Key: key, URLs: true}}
		for _, c := range f.Do(&op.History{Key: key, Limit: op.MaxPage}).(*op.HistoryPage).Changes {
			gets = append(gets, &op.Get{Key: key, URLs: true, Revision: &c.Revision}, &op.Get{Key: key, URLs: true, Revision: new(c.Revision - 1)})
		}
		for _, get := range gets {
			if reply, err := f.Try(get); err == nil {
				needed[reply.(*op.Result).URL] = true
			}
		}
	}
	for name := range needed {
		if _, err := r.bucket.Stat(f.Context(), name); err != nil {
			f.Fatalf("the collector has removed %s, which can still be read", name)
		}
	}
	return needed
}

func TestARevertNeverSharesAnObjectThatIsCollectedMeanwhile(t *testing.T) {
	outcomes := map[string]int{}
	for n := 1; ; n++ {
		r := newRace(t)
		r.others.Do(r.others.begun("k"))
		r.others.Do(&op.Delete{Key: "k"})
		came := r.atCall(n, func() {
			r.others.Do(&op.JournalErase{Key: "k"})
			r.others.collect()
		})
		if reply, err := r.slow.Try(&op.Revert{Key: "k"}); err == nil {
			outcomes[fmt.Sprint(len(reply.(*op.Reverted).Reverted), " reverted")]++
		}
		r.audit("k")
		if !came() {
			break
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the reverts ended as %v, so one side always won", outcomes)
	}
}

func TestTheCollectorSparesWhatIsCommittedOrRevertedMeanwhile(t *testing.T) {
	for name, prepare := range map[string]func(front) (act func()){
		"a commit": func(f front) func() {
			put := f.begun("k")
			return func() { f.Do(put) }
		},
		"a revert, whose source is then erased": func(f front) func() {
			f.Do(f.begun("k"))
			f.Do(&op.Delete{Key: "k"})
			return func() {
				f.Do(&op.Revert{Key: "k"})
				f.Do(&op.JournalErase{Key: "k"})
			}
		},
	} {
		for n, came := 1, true; came; n++ {
			r := newRace(t)
			r.others.Advance(25 * time.Hour) // so that a pass is due
			interrupted := r.atCall(n, prepare(r.others))
			r.slow.Settle()
			if came = interrupted(); came {
				r.others.collect()
				site.Same(r.others.Site, fmt.Sprintf("the objects that are needed after %s at call %d", name, n), len(r.audit("k")), 1)
			}
		}
	}
}

func TestTheCollectorRemovesAllThatIsUnusedAndNothingElse(t *testing.T) {
	keys := []string{"a", "b"}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, random := newRace(t), rand.New(rand.NewPCG(seed, 0))
			f := r.others
			var pending []*op.Put
			r.engine.before = func() {
				switch key := keys[random.IntN(len(keys))]; random.IntN(24) {
				case 0, 1:
					pending = append(pending, f.begun(key))
				case 2, 3:
					if len(pending) > 0 {
						f.Do(pending[0])
						pending = pending[1:]
					}
				case 4:
					f.Do(&op.Delete{Key: key})
				case 5, 6:
					if err := f.Err(&op.Revert{Key: key}); err != nil && !strings.Contains(err.Error(), "none to undo") {
						t.Error(err)
					}
				case 7:
					f.Do(&op.JournalErase{Key: key})
				}
			}
			for range 4 {
				pending = nil // they expire now
				f.Advance(25 * time.Hour)
				r.slow.Settle()
				r.audit(keys...)
			}
			f.collect()
			site.Same(f.Site, "the objects that are left", len(r.bucket.sizes), len(r.audit(keys...)))
		})
	}
}
