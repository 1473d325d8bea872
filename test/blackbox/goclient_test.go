package blackbox

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	goclient "github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// testGoClient is told none of the front's quirks: the package must get past them by itself.
func testGoClient(t *testing.T, c client) {
	kv := c.goClient()
	t.Run("Keys", func(t *testing.T) { testGoKeys(t, kv, c.in(t)) })
	t.Run("LargeValues", func(t *testing.T) { testGoLargeValues(t, kv) })
	t.Run("Iterators", func(t *testing.T) { testGoIterators(t, kv) })
	t.Run("Update", func(t *testing.T) { testGoUpdate(t, kv) })
	t.Run("Errors", func(t *testing.T) { testGoErrors(t, kv, c.as("wrong").goClient()) })
}

func (c client) goClient() *goclient.Client {
	c.t.Helper()
	kv, err := goclient.New(c.server.URL, goclient.Options{Token: c.token, HTTPClient: c.http})
	if err != nil {
		c.t.Fatal(err)
	}
	return kv
}

// succeeds lets a test write succeeds(kv.Get(...))(t).
func succeeds[T any](reply T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
}

func errorOf[T any](_ T, err error) error { return err }

func testGoKeys(t *testing.T, kv *goclient.Client, c client) {
	ctx := t.Context()
	for _, key := range []string{
		"/go", "go//a", "go/", "go?a#b", "go%41", "go+ a", "..", "go/../a", "用户:go", "_/ring",
		"go\x00\n", "go\xff", "go\ufffd", "go" + everyByte(), strings.Repeat("\xfd", op.MaxKey),
	} {
		stored := succeeds(kv.Put(ctx, op.Put{Key: key, Value: key}))(t)
		c.get(b64Path(key)).is(200)
		// A read that allows an age spells the key in its path, and the other in its body.
		for _, age := range []time.Duration{0, time.Second} {
			got := succeeds(kv.Get(ctx, op.Get{Key: key, MaxAge: age}))(t)
			if got.Key != key || got.Value != key || got.Version != stored.Version {
				t.Errorf("%q at version %s, with a MaxAge of %v, came back as %+v", key, stored.Version, age, got)
			}
		}
		succeeds(kv.Delete(ctx, op.Delete{Key: key}))(t)
		c.lacks(key)
	}
}

func testGoLargeValues(t *testing.T, kv *goclient.Client) {
	random := make([]byte, op.MaxValue)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // It cannot fail.
	const meta = `{"by":"Zoë <&>","n":12345678901234567890.10}`
	for name, put := range map[string]op.Put{
		"random": {Value: string(random), Type: "image/png", Meta: []byte(meta), TTL: op.TTL(time.Hour)},
		"zeros":  {Value: strings.Repeat("\x00", op.MaxValue)},
		"quotes": {Value: strings.Repeat(`"`, op.MaxValue), Type: `text/plain; charset="utf-8"`, Meta: []byte(meta), TTL: op.TTL(48 * time.Hour)},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			put.Key, put.If = "go:large//\xff"+name, op.IfAbsent()
			stored := succeeds(kv.Put(ctx, put))(t)
			if err := errorOf(kv.Put(ctx, put)); !errors.Is(err, op.ErrConditionFailed) {
				t.Errorf("a second put if absent gave %v", err)
			}
			got := succeeds(kv.Get(ctx, op.Get{Key: put.Key}))(t)
			if got.Value != put.Value {
				t.Errorf("the value changed, and has %d bytes", len(got.Value))
			}
			if got.Key != put.Key || got.Version != stored.Version || got.Type != put.Type || string(got.Meta) != string(put.Meta) {
				t.Errorf("key %q, version %s, type %q, meta %s; want %q, %s, %q, %s",
					got.Key, got.Version, got.Type, got.Meta, put.Key, stored.Version, put.Type, put.Meta)
			}
			var life time.Duration
			if !got.Expires.IsZero() {
				life = got.Expires.Sub(got.Modified).Round(time.Minute)
			}
			if life != time.Duration(put.TTL) {
				t.Errorf("it lives for %v, want %v", life, time.Duration(put.TTL))
			}
			succeeds(kv.Delete(ctx, op.Delete{Key: put.Key, If: op.IfVersion(stored.Version)}))(t)
		})
	}
}

func testGoIterators(t *testing.T, kv *goclient.Client) {
	const prefix = "go:list\xff/"
	var keys []string
	var batch op.Batch
	for _, name := range []string{"\x00", " ", "%", "a", "a/b", "é", "\xff"} {
		keys = append(keys, prefix+name)
		batch.Ops = append(batch.Ops, &op.Put{Key: prefix + name, Value: name})
	}
	succeeds(kv.Batch(t.Context(), batch))(t)
	for _, reverse := range []bool{false, true} {
		var got []string
		for e, err := range kv.Entries(t.Context(), op.List{Prefix: prefix, Limit: 2, Reverse: reverse, Values: true}) {
			if err != nil || prefix+e.Value != e.Key {
				t.Fatalf("the listing gave %+v, %v", e, err)
			}
			got = append(got, e.Key)
		}
		if !slices.Equal(got, keys) {
			t.Errorf("listed %q, want %q", got, keys)
		}
		slices.Reverse(keys)
	}
	var errs []error
	for _, err := range kv.Matches(t.Context(), op.Query{Index: "go-missing"}) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], op.ErrNotFound) {
		t.Errorf("a query of a missing index yielded %v", errs)
	}
}

func testGoUpdate(t *testing.T, kv *goclient.Client) {
	const key, writers, rounds = "go:update", 4, 3
	var read, done sync.WaitGroup
	read.Add(writers)
	for n := range writers {
		done.Go(func() {
			// No writer goes on until all have read, so that all but one lose the first round.
			meet := sync.OnceFunc(func() { read.Done(); read.Wait() })
			defer meet()
			for range rounds {
				_, err := kv.Update(t.Context(), key, func(current *op.Entry) (string, error) {
					meet()
					if current == nil {
						return strconv.Itoa(n), nil
					}
					return current.Value + strconv.Itoa(n), nil
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	done.Wait()
	got := succeeds(kv.Get(t.Context(), op.Get{Key: key}))(t).Value
	for n := range writers {
		if strings.Count(got, strconv.Itoa(n)) != rounds {
			t.Errorf("%q does not hold %d marks of writer %d", got, rounds, n)
		}
	}
}

func testGoErrors(t *testing.T, kv, stranger *goclient.Client) {
	ctx := t.Context()
	const key = "go:errors"
	succeeds(kv.Put(ctx, op.Put{Key: key, Value: "text", IdempotencyKey: key}))(t)
	refused := errorOf(kv.Txn(ctx, op.Txn{Ops: []op.Member{&op.Delete{Key: key}, &op.Check{Key: key, If: op.IfPresent()}}}))
	if e, ok := errors.AsType[*op.Error](refused); !ok || e.Member == nil || *e.Member != 1 {
		t.Errorf("the txn gave %#v, want an error that names member 1", refused)
	}
	for want, err := range map[op.Code]error{
		op.ErrConditionFailed:     refused,
		op.ErrNotFound:            errorOf(kv.Touch(ctx, op.Touch{Key: "go:missing", TTL: op.Never})),
		op.ErrNotANumber:          errorOf(kv.Incr(ctx, op.Incr{Key: key})),
		op.ErrOutOfRange:          errorOf(kv.Incr(ctx, op.Incr{Key: "go:count", Max: new(int64(0))})),
		op.ErrIdempotencyMismatch: errorOf(kv.Put(ctx, op.Put{Key: key, Value: "other", IdempotencyKey: key})),
		op.ErrInvalid:             errorOf(kv.List(ctx, op.List{Cursor: "damaged"})),
		op.ErrTooLarge:            errorOf(kv.Put(ctx, op.Put{Key: strings.Repeat("x", op.MaxKey+1)})),
		op.ErrUnauthorized:        errorOf(stranger.Get(ctx, op.Get{Key: key})),
	} {
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
