package dynamo

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// TestAKeyReadWithItsToken covers the GET that reads the catalog, its token and its key in one call.
// Each case gets the admin's site, and a front that has just accepted the token "app".
// The key is neither shown nor cached unless the token passes. A slow reply does not lengthen the trust in
// either the token or the catalog.
func TestAKeyReadWithItsToken(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	for name, test := range map[string]func(*site.Site, front){
		"is not shown to a revoked token": func(s *site.Site, f front) {
			s.Do(&op.TokenRevoke{Name: "app"})
			learnsNothing(s, f)
		},
		"is not shown to a token that has expired": func(s *site.Site, f front) {
			s.Advance(time.Hour)
			learnsNothing(s, f)
		},
		"is not shown to the former holder of a name": func(s *site.Site, f front) {
			s.Do(&op.TokenRevoke{Name: "app"})
			scoped(s)
			learnsNothing(s, f)
		},
		"is not fetched from the bucket for a revoked token": func(s *site.Site, f front) {
			s.Fill("k", largeValue(1)[:64<<10])
			s.Do(&op.TokenRevoke{Name: "app"})
			learnsNothing(s, f)
		},
		"lies inside the token's prefix":     outsideThePrefix,
		"extends no trust by a slow reply":   slowReply,
		"is read again after it has moved":   afterAMove,
		"is not shown while the table fails": whileTheTableFails,
		"is not shown once it has expired": func(s *site.Site, f front) {
			s.Do(&op.Touch{Key: "k", TTL: op.TTL(idle)})
			s.Advance(idle)
			makes(s, "the GET", func() { f.send(404, "GET", "/k", "") }, "BatchGetItem")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := site.OnTable(t, emulator)
			s.Fill("k", "the secret", "other", "the secret")
			f := newFront(s.As(op.TokenCreate{Name: "app", Access: op.AccessRead, Prefix: "k", TTL: op.TTL(time.Hour)}))
			f.shows("the secret", "GET", "/k", "")
			test(s, f)
		})
	}
}

// A new container reads the key along with the first token that it is given, whoever sends that.
func TestAContainersFirstCallerSeesOnlyWhatItMay(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Fill("k", "the secret")
	s.As(op.TokenCreate{Name: "app", Access: op.AccessRead})
	for caller, c := range map[string]struct {
		token  string
		status int
	}{
		"an unknown token":       {"rkv_nobody." + strings.Repeat("a", 43), 401},
		"a wrong secret":         {"rkv_app." + strings.Repeat("a", 43), 401},
		"a token of another key": {s.As(op.TokenCreate{Name: "narrow", Access: op.AccessRead, Prefix: "other"}).Token, 403},
	} {
		f := newFront(s)
		get := func() string { return fmt.Sprint(f.send(c.status, "GET", "/k", "", "Authorization: Bearer "+c.token)) }
		var first string
		makes(s, "the first GET by "+caller, func() { first = get() }, "BatchGetItem")
		s.Advance(idle)
		s.Proxy.Reset()
		site.Same(s, "the refusal of "+caller, first, get())
		if slices.ContainsFunc(s.Proxy.Calls(), onRecords) {
			s.Errorf("the key was read again for %s", caller)
		}
	}
}

func TestAFirstCallersRefusalDoesNotDependOnTheKey(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Fill("k", "the secret")
	f := newFront(s)
	s.Proxy.Script(faults.Rule{Match: onRecords, Fault: faults.ServerError, Times: faults.Always})
	f.send(401, "GET", "/k", "", "Authorization: Bearer rkv_nobody."+strings.Repeat("a", 43))
}

func TestAnUnknownMintedTokenReadsNoKey(t *testing.T) {
	s := site.OnOwnEmulator(t)
	f := newFront(s)
	s.Proxy.Reset()
	f.send(401, "GET", "/k", "", "Authorization: Bearer rkv_"+strings.Repeat("a", 43))
	if slices.ContainsFunc(s.Proxy.Calls(), onRecords) {
		s.Error("the key was read")
	}
}

// learnsNothing checks that the key is read for a token that is no longer valid, and neither shown nor kept.
func learnsNothing(s *site.Site, f front) {
	s.Advance(idle)
	var first, second reply
	makes(s, "the first refusal", func() { first = f.send(401, "GET", "/k", "") }, "BatchGetItem")
	if !slices.ContainsFunc(s.Proxy.Calls(), onRecords) {
		s.Error("the key was not read with the token, so nothing was shown")
	}
	makes(s, "the second refusal", func() { second = f.send(401, "GET", "/k", "") }, "GetItem")
	if slices.ContainsFunc(s.Proxy.Calls(), onRecords) {
		s.Error("the key was read for a token that is known to be refused")
	}
	site.Same(s, "the refusal after the key was read", fmt.Sprint(first), fmt.Sprint(second))
	s.Fill("k", "replaced")
	f.shows("replaced", "GET", "/k", "", "Cache-Control: max-age=600", "Authorization: Bearer "+adminToken)
}

func outsideThePrefix(s *site.Site, f front) {
	s.Advance(idle)
	s.Proxy.Reset()
	f.send(403, "GET", "/other", "")
	s.Advance(idle)
	f.send(403, "POST", "/_/get", `{"key":"other"}`)
	if slices.ContainsFunc(s.Proxy.Calls(), onRecords) {
		s.Errorf("a key outside the prefix was read: %v", s.Proxy.Ops())
	}
}

// slowReply checks that the lease and the trust in a token both run from before the send.
func slowReply(s *site.Site, f front) {
	s.Advance(idle)
	s.Proxy.Script(faults.Rule{Op: "BatchGetItem", After: func() { s.Advance(idle - time.Second) }})
	makes(s, "the slow GET", func() { f.shows("the secret", "GET", "/k", "") }, "BatchGetItem")
	s.Do(&op.TokenRevoke{Name: "app"})
	s.Advance(time.Second)
	makes(s, "a GET 10 s after that send", func() { f.send(401, "GET", "/k", "") }, "BatchGetItem")
}

// afterAMove leaves neither the token nor the key where the front last saw them.
func afterAMove(s *site.Site, f front) {
	moved := s.Via(s.NewManager([]string{"x", "y"}))
	moved.Settle()
	moved.Fill("k", "written after the move")
	makes(s, "the GET", func() { f.shows("written after the move", "GET", "/k", "") }, "BatchGetItem", "BatchGetItem")
}

func whileTheTableFails(s *site.Site, f front) {
	s.Advance(idle)
	s.Proxy.Script(faults.Rule{Match: readsCatalog, Fault: faults.ServerError, Times: faults.Always})
	if got := f.send(503, "GET", "/k", ""); strings.Contains(fmt.Sprint(got), "the secret") {
		s.Errorf("got %v", got)
	}
	s.Proxy.Heal()
	s.Proxy.Script(faults.Rule{Fault: faults.Unprocessed})
	f.shows("the secret", "GET", "/k", "")
}
