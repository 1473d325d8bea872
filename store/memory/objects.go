package memory

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/checked"
	"github.com/ringkv/ringkv/store/internal/signer"
)

// NewObjectStore returns an empty store.ObjectStore in memory, which is also a store.Redeemer.
// It has no cap, and is meant for tests.
func NewObjectStore() store.ObjectStore { return &objects{Signer: signer.New()} }

type objects struct {
	signer.Signer
	mu     sync.Mutex
	byName btree.Map[string, object]
}

type object struct {
	info    store.ObjectInfo
	content []byte
}

func (o *objects) Create(ctx context.Context, announced store.NewObject, body io.Reader) (store.Object, error) {
	content, err := io.ReadAll(checked.NewBody(ctx, announced, body))
	if err != nil {
		return store.Object{}, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, taken := o.byName.Get(announced.Name); taken {
		return store.Object{}, store.ErrExists
	}
	info := store.ObjectInfo{Object: store.Object{Name: announced.Name}, Size: int64(len(content)), Written: time.Now().UnixMilli()}
	o.byName.Set(announced.Name, object{info: info, content: content})
	return info.Object, nil
}

func (o *objects) find(name string) (object, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, ok := o.byName.Get(name)
	if !ok {
		return object{}, store.ErrGone
	}
	return found, nil
}

func (o *objects) Open(_ context.Context, wanted store.Object, offset, length int64) (io.ReadCloser, error) {
	found, err := o.find(wanted.Name)
	if err != nil {
		return nil, err
	}
	if length == store.ToEnd {
		length = found.info.Size
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(found.content), offset, length)), nil
}

func (o *objects) Stat(_ context.Context, name string) (store.ObjectInfo, error) {
	found, err := o.find(name)
	return found.info, err
}

func (o *objects) List(_ context.Context, prefix, after string) ([]store.ObjectInfo, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var page []store.ObjectInfo
	o.byName.Ascend(max(prefix, after+"\x00"), func(name string, found object) bool {
		if !strings.HasPrefix(name, prefix) {
			return false
		}
		page = append(page, found.info)
		return len(page) < store.MaxListed
	})
	return page, nil
}

func (o *objects) Remove(_ context.Context, name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.byName.Delete(name)
	return nil
}
