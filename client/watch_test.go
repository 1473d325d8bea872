package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// A feed answers changes alone, with one change a revision and the revision as its cursor.
type feed struct {
	// waits is set for serve, and not for a Lambda.
	waits bool

	mu      sync.Mutex
	newest  int64
	refusal op.Code
}

func (f *feed) set(newest int64, refusal op.Code) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.newest, f.refusal = newest, refusal
}

func (f *feed) state() (int64, op.Code) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.newest, f.refusal
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Cursor      *int64 `json:",string"`
		After, Wait string
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	newest, refusal := f.state()
	after := newest
	if asked.Cursor != nil {
		after = *asked.Cursor
	} else if asked.After != "" {
		after = 0
	}
	wait, _ := time.ParseDuration(asked.Wait)
	for end := time.Now().Add(wait); f.waits && newest == after && refusal == "" && time.Now().Before(end); newest, refusal = f.state() {
		time.Sleep(tick)
	}
	if refusal != "" {
		w.WriteHeader(refusal.Status())
		_ = json.NewEncoder(w).Encode(op.Errorf(refusal, "refused"))
		return
	}
	page := op.ChangesPage{Revision: min(newest, after+3), More: newest > after+3}
	for revision := after + 1; revision <= page.Revision; revision++ {
		page.Changes = append(page.Changes, op.KeyChange{Key: "k", Revision: revision})
	}
	page.Cursor = fmt.Sprint(page.Revision)
	_ = json.NewEncoder(w).Encode(map[string]any{"data": page})
}

const tick = 50 * time.Millisecond

// watch runs a Watch while during does, and returns each revision and each error's code.
func watch(t *testing.T, kv *client.Client, during func()) (seen []string) {
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() {
		for change, err := range kv.Watch(ctx, op.Changes{Key: "k"}) {
			if err == nil {
				seen = append(seen, fmt.Sprint(change.Revision))
			} else if code := string(op.AsError(err).Code); !errors.Is(err, context.Canceled) && !slices.Contains(seen, code) {
				seen = append(seen, code)
			}
		}
	})
	synctest.Wait()
	during()
	cancel()
	group.Wait()
	return seen
}

func TestAWatchMissesAndRepeatsNothingThroughFailures(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			f, random := &feed{waits: seed%2 == 0, newest: 7}, rand.New(rand.NewPCG(seed, 0))
			kv, net := connect(t, f)
			net.fail(func(_ string, n int) fault { return fault{lose: n > 1 && random.IntN(4) > 0} })
			var want []string
			seen := watch(t, kv, func() {
				for revision := int64(8); revision < 40; revision++ {
					f.set(revision, []op.Code{"", op.ErrUnavailable, "", op.ErrInternal, op.ErrThrottled}[revision%5])
					want = append(want, fmt.Sprint(revision))
					time.Sleep(700 * time.Millisecond)
				}
				f.set(39, "")
				time.Sleep(2 * time.Minute)
			})
			if !slices.Equal(seen, want) {
				t.Errorf("seed %d: saw %v", seed, seen)
			}
		})
	}
}

func TestAWatchTellsOfRefusalsAndEndsOnlyAtGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &feed{refusal: op.ErrJournalNotReady}
		kv, _ := connect(t, f)
		seen := watch(t, kv, func() {
			for i, refusal := range []op.Code{"", op.ErrUnauthorized, "", op.ErrGone, ""} {
				f.set(int64(i+1), refusal)
				time.Sleep(time.Minute)
			}
		})
		if want := []string{"1", "unauthorized", "2", "3", "gone"}; !slices.Equal(seen, want) {
			t.Errorf("saw %v, want %v", seen, want)
		}
	})
}

func TestAWatchPollsOnlyAServerThatDoesNotWait(t *testing.T) {
	for _, waits := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			f := &feed{waits: waits}
			kv, net := connect(t, f)
			var idle, busy int
			watch(t, kv, func() {
				time.Sleep(time.Minute + tick)
				idle = net.count("changes")
				for revision := range int64(20) {
					f.set(revision+1, "")
					time.Sleep(10 * tick)
				}
				busy = net.count("changes") - idle
			})
			// The first request only finds the place. Then one waits 25 s or for a change, and a poll 1 s.
			if want := map[bool][2]int{true: {4, 20}, false: {62, 10}}[waits]; [2]int{idle, busy} != want {
				t.Errorf("waits=%t: %d requests in an idle minute and %d in 10 busy seconds, want %v", waits, idle, busy, want)
			}
		})
	}
}

func TestAWatchResumesFromAPagesCursor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &feed{newest: 2}
		kv, _ := connect(t, f)
		firstPage := func(cursor string) *op.ChangesPage {
			for page, err := range kv.WatchPages(t.Context(), op.Changes{Key: "k", Cursor: cursor}) {
				if err != nil {
					t.Fatal(err)
				}
				return page
			}
			return nil
		}
		now := firstPage("")
		if len(now.Changes) != 0 || now.Cursor != "2" {
			t.Fatalf("the first page is %+v, want only the cursor of now", now)
		}
		time.AfterFunc(time.Minute, func() { f.set(3, "") })
		if next := firstPage(now.Cursor); len(next.Changes) != 1 || next.Cursor != "3" {
			t.Errorf("the next page is %+v, want the one change, and no idle poll before it", next)
		}
	})
}
