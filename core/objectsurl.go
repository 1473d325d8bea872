package core

import (
	"context"
	"strings"
	"time"

	"github.com/ringkv/ringkv/store"
)

// ObjectsURL returns what every signed URL starts with, up to a slash, so that a page's policy can allow them.
// It is empty if the engine signs none, or if they lead to the store itself.
func (m *Manager) ObjectsURL(ctx context.Context) (string, error) {
	objects, ok := m.store.Streamer()
	if !ok {
		return "", nil
	}
	// Only the signer knows how the region, the endpoint and the bucket's name make an address.
	const name = "no-such-object"
	signed, err := objects.Storage().Sign(ctx, store.Permit{Object: store.Object{Name: name}, Lifetime: time.Second})
	if err != nil || strings.HasPrefix(signed.URL, "/") {
		return "", err
	}
	address, _, _ := strings.Cut(signed.URL, "?")
	return strings.TrimSuffix(address, name), nil
}
