//go:build release

package release_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// A feature is the first use of something that a stored format brought.
type feature struct {
	name   string
	format int
	use    func(context.Context, *client.Client) error
}

var features = []feature{
	{"a list of journals", 1, func(ctx context.Context, c *client.Client) error { return errorOf(c.Journals(ctx)) }},
	{"an index", 1, creates(op.IndexCreate{Name: "name", Field: "name"})},
	{"a token", 1, issues(op.TokenCreate{Name: "app", Access: "write", Prefix: "user:"})},

	{"a journal", 2, func(ctx context.Context, c *client.Client) error {
		return errorOf(c.CreateJournal(ctx, op.JournalCreate{Name: "users", Prefix: "user:"}))
	}},
	{"an index with fields", 2, creates(op.IndexCreate{Name: "pair", Fields: op.FieldList{"name", "age"}})},
	{"an index with each", 2, creates(op.IndexCreate{Name: "tags", Field: "tags", Each: true})},

	{"an index with escapes", 3, creates(op.IndexCreate{Name: "dotted", Field: `a\.b`, Escapes: true})},
	{"a token with a rate", 3, issues(op.TokenCreate{Name: "slow", Access: "write", Rate: 60})},
	{"a token with grants", 3, issues(op.TokenCreate{Name: "both", Grants: &op.Grants{{Prefix: "a:", Access: "read"}, {Prefix: "b:", Access: "write"}}})},
}

func creates(o op.IndexCreate) func(context.Context, *client.Client) error {
	return func(ctx context.Context, c *client.Client) error { return errorOf(c.CreateIndex(ctx, o)) }
}

func issues(o op.TokenCreate) func(context.Context, *client.Client) error {
	return func(ctx context.Context, c *client.Client) error { return errorOf(c.CreateToken(ctx, o)) }
}

func errorOf(_ any, err error) error { return err }

// session calls a server, and then stops it.
func session(t *testing.T, server *rig.Server, use func(context.Context, *client.Client) error) {
	t.Helper()
	err := use(t.Context(), connect(t, server.URL, site.AdminToken))
	if err := errors.Join(err, server.Stop()); err != nil {
		t.Fatal(err)
	}
}

func saves(key, value string) func(context.Context, *client.Client) error {
	return func(ctx context.Context, c *client.Client) error {
		return errorOf(c.Put(ctx, op.Put{Key: key, Value: value}))
	}
}

func holds(key, want string) func(context.Context, *client.Client) error {
	return func(ctx context.Context, c *client.Client) error {
		entry, err := c.Get(ctx, op.Get{Key: key})
		if err == nil && entry.Value != want {
			return fmt.Errorf("%s holds %s, want %s", key, entry.Value, want)
		}
		return err
	}
}

func TestAnUpgradeCanBeRolledBackUntilANewerFormatIsUsed(t *testing.T) {
	const before, after = `{"name":"Bob"}`, `{"name":"Bob","age":36}`
	for format, release := range map[int]rig.Release{1: rig.ReleaseOfFormat1, 2: rig.ReleaseOfFormat2} {
		for _, f := range features {
			t.Run(fmt.Sprintf("format %d/%s", format, f.name), func(t *testing.T) {
				settings := []string{"KV_DIR=" + t.TempDir(), fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(site.AdminToken)))}
				session(t, release.Serve(t, settings...), saves("user:bob", before))
				session(t, rig.Serve(t, settings...), func(ctx context.Context, c *client.Client) error {
					return errors.Join(holds("user:bob", before)(ctx, c), patchesAge(ctx, c), f.use(ctx, c))
				})

				if f.format <= format {
					session(t, release.Serve(t, settings...), holds("user:bob", after))
				} else {
					refuses(t, release.StartServe(t, settings...), f.format)
				}
				session(t, rig.Serve(t, settings...), holds("user:bob", after))
			})
		}
	}
}

func patchesAge(ctx context.Context, c *client.Client) error {
	return errorOf(c.Patch(ctx, op.Patch{Key: "user:bob", Merge: []byte(`{"age":36}`), IdempotencyKey: "once"}))
}

func refuses(t *testing.T, released *rig.Process, format int) {
	t.Helper()
	released.AwaitLog(t, fmt.Sprintf(`format %d.*upgrade ringkv`, format))
	if err := released.Wait(); err == nil || strings.Contains(released.Log(), "listening") {
		t.Errorf("the released build ended with %v: %s", err, released.Log())
	}
}
