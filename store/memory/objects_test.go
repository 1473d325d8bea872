package memory_test

import (
	"testing"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
	"github.com/ringkv/ringkv/store/storetest"
)

func TestObjectSuite(t *testing.T) {
	storetest.RunObjects(t, func(*testing.T) store.ObjectStore { return memory.NewObjectStore() })
}
