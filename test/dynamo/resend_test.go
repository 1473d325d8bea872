package dynamo

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

func at(key string) store.Address {
	return store.Address{Shard: store.Shard{Space: "data", Node: "a"}, Key: key}
}

func put(key, version string, c store.Condition) store.Write {
	return store.Write{Address: at(key), Action: store.Put, Entry: &store.Entry{Value: "x", Size: 1, Version: version}, If: c}
}

// commit's clock moves at each reading, so that a request built twice differs from itself.
func commitOf(s *site.Site, writes ...store.Write) store.Commit {
	return store.Commit{Writes: writes, Now: func() int64 { return s.Advance(time.Millisecond).UnixMilli() }}
}

func versionOf(s *site.Site, key string) string {
	s.Helper()
	found, err := s.Direct.Get(s.Context(), store.Read{Addresses: []store.Address{at(key)}})
	s.Must(err)
	if found[0] == nil {
		return ""
	}
	return found[0].Version
}

func sentWrites(s *site.Site) []faults.Call {
	return slices.DeleteFunc(s.Proxy.Calls(), func(c faults.Call) bool { return !c.Writes() })
}

// A write is sent again only where it cannot apply twice.
func TestSendingAWriteAgain(t *testing.T) {
	t.Parallel()
	type writes = []store.Write
	type script = []faults.Fault
	var (
		emulator = rig.StartEmulator(t)
		always   = store.Condition{}
		isOld    = store.Condition{Kind: store.Present, Versions: []string{"old"}}

		plain     = writes{put("k", "mine", always)}
		create    = writes{put("new", "mine", store.Condition{Kind: store.Absent})}
		ifPresent = writes{put("k", "mine", store.Condition{Kind: store.Present})}
		ifEither  = writes{put("k", "mine", store.Condition{Kind: store.Present, Versions: []string{"old", "mine"}})}
		swap      = writes{put("k", "mine", isOld)}
		remove    = writes{{Address: at("k"), Action: store.Delete}}
		removeOld = writes{{Address: at("k"), Action: store.Delete, If: isOld}}
		touch     = writes{put("k", "old", store.StillIs(&store.Entry{Version: "old"}))}
		pair      = writes{put("k", "mine", isOld), put("other", "mine", always)}
		unknown   = store.ErrOutcomeUnknown
	)
	touch[0].Kept = true
	// Key k starts at version "old". A rival writes the first key while the first send is under way.
	for name, c := range map[string]struct {
		writes writes
		script script
		rival  bool
		sends  int
		err    error
		leaves string
	}{
		"put, throttled":            {plain, script{faults.Throttle, faults.Throttle}, false, 3, nil, "mine"},
		"put, in conflict":          {plain, script{faults.Conflict}, false, 2, nil, "mine"},
		"put, request lost":         {plain, script{faults.LoseRequest}, false, 1, unknown, "old"},
		"put, 500":                  {plain, script{faults.ServerError}, false, 1, unknown, "old"},
		"put, 500 once applied":     {plain, script{faults.ErrorAfterApply}, false, 1, nil, "mine"},
		"put, reply lost":           {plain, script{faults.LoseReply}, false, 1, nil, "mine"},
		"put, reply lost, rival":    {plain, script{faults.LoseReply}, true, 1, unknown, "rival"},
		"put, refused, then lost":   {plain, script{faults.Throttle, faults.LoseRequest}, false, 2, unknown, "old"},
		"create, in conflict":       {create, script{faults.Conflict}, false, 2, nil, "mine"},
		"create, request lost":      {create, script{faults.LoseRequest}, false, 1, unknown, ""},
		"create, reply lost":        {create, script{faults.LoseReply}, false, 1, nil, "mine"},
		"create, reply lost, rival": {create, script{faults.LoseReply}, true, 1, unknown, "rival"},
		"present, lost, rival":      {ifPresent, script{faults.LoseReply}, true, 1, unknown, "rival"},
		"two versions, lost":        {ifEither, script{faults.LoseRequest}, false, 1, unknown, "old"},
		"swap, request lost":        {swap, script{faults.LoseRequest}, false, 2, nil, "mine"},
		"swap, reply lost":          {swap, script{faults.LoseReply}, false, 2, nil, "mine"},
		"swap, reply lost, rival":   {swap, script{faults.LoseReply}, true, 2, unknown, "rival"},
		"swap, lost, then refused":  {swap, script{faults.LoseReply, faults.Throttle}, true, 3, unknown, "rival"},
		"delete, throttled":         {remove, script{faults.Throttle}, false, 2, nil, ""},
		"delete, reply lost, rival": {remove, script{faults.LoseReply}, true, 1, unknown, "rival"},
		"delete one, request lost":  {removeOld, script{faults.LoseRequest}, false, 2, nil, ""},
		"delete one, reply lost":    {removeOld, script{faults.LoseReply}, false, 2, unknown, ""},
		"touch, request lost":       {touch, script{faults.LoseRequest}, false, 1, unknown, "old"},
		"pair, refused":             {pair, script{faults.Conflict, faults.Throttle, faults.Throttle}, false, 4, nil, "mine"},
		"pair, request lost":        {pair, script{faults.LoseRequest}, false, 2, nil, "mine"},
		"pair, reply lost, rival":   {pair, script{faults.LoseReply}, true, 2, nil, "rival"},
		"pair, lost, then refused":  {pair, script{faults.LoseReply, faults.Conflict}, true, 3, nil, "rival"},
	} {
		t.Run(name, func(t *testing.T) {
			s, key := site.OnTable(t, emulator), c.writes[0].Key
			s.Must(s.Direct.Commit(t.Context(), commitOf(s, put("k", "old", always))))
			for i, fault := range c.script {
				rule := faults.Rule{Match: faults.Call.Writes, Fault: fault}
				if c.rival && i == 0 {
					rule.After = func() {
						if err := s.Direct.Commit(t.Context(), commitOf(s, put(key, "rival", always))); err != nil {
							t.Error(err)
						}
					}
				}
				s.Proxy.Script(rule)
			}
			err := s.Engine.Commit(t.Context(), commitOf(s, c.writes...))
			if _, failed := errors.AsType[*store.ConditionError](err); failed || !errors.Is(err, c.err) {
				t.Errorf("got %v, want %v", err, c.err)
			}
			sends := sentWrites(s)
			if got := versionOf(s, key); len(sends) != c.sends || got != c.leaves {
				t.Errorf("%d sends left %q, want %d and %q", len(sends), got, c.sends, c.leaves)
			}
			// DynamoDB honours a token only on the very same request.
			if first := sends[0]; first.Op == "TransactWriteItems" && (first.Fault == faults.LoseRequest || first.Fault == faults.LoseReply) {
				for _, later := range sends[1:] {
					var was, is any // The SDK spells a map in any order.
					s.Must(errors.Join(json.Unmarshal(first.Request, &was), json.Unmarshal(later.Request, &is)))
					if diff := cmp.Diff(was, is); diff != "" {
						t.Errorf("the resend differs (-first +later):\n%s", diff)
					}
				}
			}
		})
	}
}

func TestAWriteThatNeverLeftIsNotInDoubt(t *testing.T) {
	s, gone := site.OnOwnEmulator(t), httptest.NewServer(nil)
	engine := dynamo.New(s.Table.Options(gone.URL))
	gone.Close()
	if err := engine.Commit(t.Context(), commitOf(s, put("k", "mine", store.Condition{}))); err == nil || errors.Is(err, store.ErrOutcomeUnknown) {
		t.Errorf("got %v, want a plain failure", err)
	}
}

func TestTheGateIsAskedBeforeEachResend(t *testing.T) {
	s, closed := site.OnOwnEmulator(t), errors.New("closed")
	for fault, want := range map[faults.Fault]error{faults.Throttle: closed, faults.LoseRequest: store.ErrOutcomeUnknown} {
		s.Proxy.Reset()
		s.Proxy.Script(faults.Rule{Fault: fault})
		commit := commitOf(s, put("k", "mine", store.Condition{}), put("other", "mine", store.Condition{}))
		commit.Gate = func(context.Context) error {
			if len(s.Proxy.Calls()) > 0 {
				return closed
			}
			return nil
		}
		if err := s.Engine.Commit(t.Context(), commit); !errors.Is(err, want) || len(s.Proxy.Calls()) != 1 {
			t.Errorf("%s: got %v after %v, want %v after one call", fault, err, s.Proxy.Ops(), want)
		}
	}
}
