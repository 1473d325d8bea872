package check

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// routes writes by path only once a read has shown that the path leads to the right key.
func (s *session) routes(ctx context.Context) (string, error) {
	const name, value = "plain", "hello world"
	if _, err := spellings(name)(s, ctx); err != nil {
		return "", err
	}
	if _, err := s.front.send(ctx, s.put(name, value, nil)); err != nil {
		return "", err
	}
	read := request{method: http.MethodGet, path: s.path(name)}
	got, err := data[op.Result](ctx, s.front, read)
	if err != nil {
		return "", err
	}
	if got.Value != value {
		return "", fmt.Errorf("GET gave %.40q after a PUT of %q", got.Value, value)
	}
	if _, err := s.front.send(ctx, request{method: http.MethodDelete, path: read.path}); err != nil {
		return "", err
	}
	read.want = http.StatusNotFound
	_, err = s.front.send(ctx, read)
	return "", err
}

// spellings returns the probe that asks for each name by its path. It only reads that way,
// so a front that takes a path for another key cannot make it write there.
func spellings(names ...string) func(*session, context.Context) (string, error) {
	return func(s *session, ctx context.Context) (string, error) { return "", s.reach(ctx, names, s.path) }
}

func (s *session) base64Keys(ctx context.Context) (string, error) {
	longest := strings.Repeat("\xfb\xff", op.MaxKey)[:max(0, op.MaxKey-len(s.prefix))]
	return "", s.reach(ctx, []string{"\x00\n\xff", "a//b?c%41", longest}, func(name string) string {
		return "/_/b64/" + base64.RawURLEncoding.EncodeToString([]byte(s.prefix+name))
	})
}

// reach returns an error that lists the names which their paths do not lead to.
func (s *session) reach(ctx context.Context, names []string, path func(name string) string) error {
	if err := s.plant(ctx, names...); err != nil {
		return err
	}
	var lost []string
	for _, name := range names {
		got, err := data[op.Result](ctx, s.front, request{method: http.MethodGet, path: path(name)})
		refusal, refused := errors.AsType[*wrongStatus](err)
		switch {
		case refused && frontAnswered(err):
			lost = append(lost, fmt.Sprintf("%.20q got %d", name, refusal.status))
		case err != nil:
			return err
		case got.Key != s.prefix+name || got.Value != name:
			lost = append(lost, fmt.Sprintf("%.20q reached %.20q", name, strings.TrimPrefix(got.Key, s.prefix)))
		}
	}
	if lost != nil {
		return errors.New(strings.Join(lost, ", "))
	}
	return nil
}

func (s *session) listing(ctx context.Context) (string, error) {
	names := []string{"list/1", "list/2", "list/3"}
	return "", s.lists(ctx, "list/", names, "lisu")
}

// escapedQuery settles what AWS's documentation leaves open: whether %25 arrives decoded.
func (s *session) escapedQuery(ctx context.Context) (string, error) {
	return "", s.lists(ctx, "query/%41+ ", []string{"query/%41+ 1"}, "query/A  1", "query/%2541%2B+1")
}

// lists plants the wanted names and the decoys, and demands that GET / finds just the former, in order.
func (s *session) lists(ctx context.Context, prefix string, want []string, decoys ...string) error {
	if err := s.plant(ctx, slices.Concat(want, decoys)...); err != nil {
		return err
	}
	var got []string
	query := url.Values{"prefix": {s.prefix + prefix}, "limit": {"2"}}
	// A page may be empty, but a front that drops the cursor must not keep this going.
	for range 2 * len(want) {
		page, err := data[op.Page](ctx, s.front, request{method: http.MethodGet, path: "/?" + query.Encode()})
		if err != nil {
			return err
		}
		for _, e := range page.Entries {
			name, ours := strings.CutPrefix(e.Key, s.prefix)
			if !ours {
				return errors.New("the listing has keys from outside its prefix")
			}
			got = append(got, name)
		}
		if query.Set("cursor", page.Cursor); page.Cursor == "" {
			break
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the prefix %q listed %q, not %q", prefix, got, want)
	}
	return nil
}
