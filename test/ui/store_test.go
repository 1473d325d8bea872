//go:build ui

package ui

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

const adminToken = "the-admin-token-of-these-tests"

// guarded is the setting under which a store asks for a token.
var guarded = fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))

// A store is a front, and a client by which a test prepares and checks it without the console.
type store struct {
	*rig.Server
	t      *testing.T
	client *client.Client
}

// serve starts a store of three nodes, in memory unless the settings say otherwise.
func serve(t *testing.T, settings ...string) *store {
	t.Helper()
	server := rig.Serve(t, append([]string{"KV_STORE=memory", "KV_NODES=node-a,node-b,node-c"}, settings...)...)
	if slices.Contains(settings, guarded) {
		return storeAt(t, server, adminToken)
	}
	return storeAt(t, server, "")
}

func storeAt(t *testing.T, server *rig.Server, token string) *store {
	t.Helper()
	c, err := client.New(server.URL, client.Options{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	return &store{server, t, c}
}

func (s *store) must(_ any, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *store) put(puts ...op.Put) {
	s.t.Helper()
	for _, put := range puts {
		s.must(s.client.Put(s.t.Context(), put))
	}
}

// putMany stores the records that record makes of 0 to n-1.
func (s *store) putMany(n int, record func(i int) op.Put) {
	s.t.Helper()
	var batch op.Batch
	for i := range n {
		if batch.Ops = append(batch.Ops, new(record(i))); len(batch.Ops) < op.MaxMembers && i < n-1 {
			continue
		}
		outcomes, err := s.client.Batch(s.t.Context(), batch)
		s.must(nil, err)
		if at := slices.IndexFunc(outcomes, func(o op.Outcome) bool { return o.Err != nil }); at >= 0 {
			s.t.Fatal(outcomes[at].Err)
		}
		batch.Ops = nil
	}
}

// holds fails the test unless the key has the value, and returns its entry.
func (s *store) holds(key, value string) *op.Result {
	s.t.Helper()
	entry, err := s.client.Get(s.t.Context(), op.Get{Key: key})
	s.must(nil, err)
	if entry.Value != value {
		s.t.Errorf("%q holds %.100q, want %.100q", key, entry.Value, value)
	}
	return entry
}

func (s *store) token(o op.TokenCreate) string {
	s.t.Helper()
	token, err := s.client.CreateToken(s.t.Context(), o)
	s.must(nil, err)
	return token.Token
}

func (s *store) ring(o op.Ring) *op.RingState {
	s.t.Helper()
	state, err := s.client.Ring(s.t.Context(), o)
	s.must(nil, err)
	return state
}

// do runs an operation as the admin, and returns its data.
func do[T any](s *store, o op.Op) T {
	s.t.Helper()
	body, err := op.Marshal(o)
	s.must(nil, err)
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/_/"+o.Kind(), bytes.NewReader(body))
	s.must(nil, err)
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	s.must(nil, err)
	defer response.Body.Close()
	var reply struct {
		Data  T
		Error string
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != "" {
		s.t.Fatalf("%s: %s, %v", body, reply.Error, err)
	}
	return reply.Data
}

// lacks fails the test if the key exists.
func (s *store) lacks(key string) {
	s.t.Helper()
	if _, err := s.client.Get(s.t.Context(), op.Get{Key: key}); !errors.Is(err, op.ErrNotFound) {
		s.t.Errorf("%q should be missing, but a get gives the error %v", key, err)
	}
}

// touch gives a key a new time to live, and returns its expiry.
func (s *store) touch(key string, ttl time.Duration) time.Time {
	s.t.Helper()
	entry, err := s.client.Touch(s.t.Context(), op.Touch{Key: key, TTL: op.TTL(ttl)})
	s.must(nil, err)
	return entry.Expires
}

// has fails the test unless so many keys start with the prefix.
func (s *store) has(prefix string, want int) {
	s.t.Helper()
	if got := do[struct{ Keys int }](s, &op.Count{Prefix: prefix}).Keys; got != want {
		s.t.Errorf("%d keys start with %q, want %d", got, prefix, want)
	}
}
