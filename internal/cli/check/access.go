package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/loopback"
)

func (s *session) health(ctx context.Context) (string, error) {
	health, err := s.client.Health(ctx)
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("ringkv %s on %s", health.Version, health.Store)
	s.mayRaiseFormat = s.mayRaiseFormat || health.Store == "memory" // no other release will open it
	s.scratch = health.Warning != ""
	if s.scratch {
		return "", note(detail + "; " + health.Warning)
	}
	return detail, nil
}

// token also settles where the keys go, which is inside the token's own prefix.
func (s *session) token(ctx context.Context) (string, error) {
	self, err := s.client.WhoAmI(ctx)
	if err != nil {
		return "", err
	}
	if self.Access == op.AccessRead {
		return "", fmt.Errorf("the token %s may only read", self.Name)
	}
	s.self = *self
	s.prefix = writablePrefix(self) + newPrefix()
	return fmt.Sprintf("%s; the keys go under %q", self.Name, s.prefix), nil
}

// writablePrefix returns where a token may write, and if it can, where that may be values of the usual size.
func writablePrefix(self *op.Token) string {
	prefix := self.Prefix // an earlier release tells of no grants
	for _, g := range self.Grants.All() {
		if g.Access != op.AccessWrite {
			continue
		}
		prefix = g.Prefix
		if g.MaxSize == 0 || g.MaxSize >= op.MaxValue {
			break
		}
	}
	return prefix
}

func (s *session) noToken(ctx context.Context) (string, error) {
	if err := s.plant(ctx, "private"); err != nil {
		return "", err
	}
	read := request{method: http.MethodGet, path: s.path("private")}
	// A read with the token comes first, so that a cache in between has something to give away.
	// Whether it works is the next probe's matter.
	_, _ = s.front.send(ctx, read)
	stranger := s.front
	read.want = http.StatusUnauthorized
	for _, stranger.token = range []string{"", "not-the-token"} {
		got, err := stranger.send(ctx, read)
		switch base, _ := url.Parse(s.front.base); { // the client has parsed it already
		case got.status == http.StatusOK && loopback.IsLocal(base.Host):
			return "", note("the store needs none, which suits only a loopback address like this one")
		case got.status == http.StatusOK:
			return "", errors.New("a key was read without the token")
		case err != nil && got.status != http.StatusForbidden: // a front may refuse by itself
			return "", err
		}
	}
	return "", nil
}

func (s *session) removeKeys(ctx context.Context) (string, error) {
	for purge := (op.Purge{Prefix: s.prefix}); ; {
		purged, err := s.client.Purge(ctx, purge)
		if err != nil {
			return "", err
		}
		if purge.Cursor = purged.Cursor; purge.Cursor == "" {
			break
		}
	}
	for e, err := range s.client.Entries(ctx, op.List{Prefix: s.prefix}) {
		if err == nil {
			err = fmt.Errorf("%q is still there", e.Key)
		}
		return "", err
	}
	return "", nil
}
