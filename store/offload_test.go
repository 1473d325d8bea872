package store_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/disk"
	"github.com/ringkv/ringkv/store/memory"
)

// An offloader is the least engine that keeps values in an object store. Its entries are in memory.
type offloader struct {
	store.Store
	store.Offloading
	// objects is the object of each version that has one.
	objects map[string]store.Object
}

func (*offloader) Traits() store.Traits { return store.Traits{Name: "offloader", MaxInline: 1000} }

func (o *offloader) Commit(ctx context.Context, c store.Commit) error {
	for _, w := range c.Writes {
		if w.Action == store.Put {
			o.objects[w.Entry.Version] = w.Entry.Object
		}
	}
	return o.Store.Commit(ctx, c)
}

func (o *offloader) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	entries, err := o.Store.Get(ctx, read)
	for _, e := range entries {
		if e != nil && o.objects[e.Version].Name != "" {
			e.Object = o.objects[e.Version]
			e.Value = ""
		}
	}
	return entries, err
}

// test/dynamo shows the same for the bucket.
func TestOneCollectorServesEveryObjectStore(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder, err := disk.Open(disk.Options{Dir: t.TempDir()})
	must(err)
	defer folder.Close()
	for name, objects := range map[string]store.ObjectStore{"memory": memory.NewObjectStore(), "folder": folder.Storage()} {
		ctx := t.Context()
		now := time.Now()
		engine := &offloader{memory.New(memory.Options{}), store.Offloading{ObjectStore: objects, Root: "kv"}, map[string]store.Object{}}
		m, err := core.NewManager(nil, core.WithStore(engine), core.WithClock(func() time.Time { return now }))
		must(err)
		kept := strings.Repeat("kept", 1000)
		must(m.Put(ctx, "k", strings.Repeat("old", 1000)))
		must(m.Put(ctx, "k", kept))
		_, err = objects.Create(ctx, store.NewObject{Name: "kv/a stranger's"}, strings.NewReader(""))
		must(err)

		for day, want := range []int{3, 2} {
			_, err = m.Do(ctx, core.Owner(), &op.Maintain{})
			must(err)
			if left, err := objects.List(ctx, "", ""); len(left) != want {
				t.Errorf("%s, day %d: got %v, %v; want %d objects", name, day, left, err, want)
			}
			now = now.Add(25 * time.Hour)
		}
		if got, err := m.Get(ctx, "k"); got != kept {
			t.Errorf("%s: the key has %d bytes, %v", name, len(got), err)
		}
	}
}
