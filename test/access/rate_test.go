package access

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

const threeAMinute = `{"name":"slow","access":"write","rate":3}`

func puts(n int) string {
	var members []string
	for i := range n {
		members = append(members, fmt.Sprintf(`{"op":"put","key":"k%d","value":"v"}`, i))
	}
	return `"ops":[` + strings.Join(members, ",") + "]"
}

func TestARateCountsWritesInAFixedMinuteAcrossContainers(t *testing.T) {
	admin := newStore(t)
	slow := admin.create(threeAMinute)
	admin.Advance(20 * time.Second)
	slow.post(413, "txn", "{"+puts(4)+"}")
	slow.post(200, "txn", "{"+puts(2)+"}")
	slow.post(429, "txn", "{"+puts(2)+"}")
	slow.elsewhere().put(200, "k", "first")
	refusal := slow.send(429, "PUT", "/k", "second")
	site.Same(slow.Site, "Retry-After", refusal.Header().Get("Retry-After"), "40")
	slow.says(slow.get(200, "k"), "first")

	admin.Advance(40 * time.Second)
	site.Same(slow.Site, "the batch", slow.codes(slow.post(200, "batch", "{"+puts(4)+"}")), "ok ok ok rate_limited")
	slow.get(404, "k3")
}

func TestARepeatGetsItsFirstAnswerPastTheRate(t *testing.T) {
	admin := newStore(t)
	slow := admin.create(threeAMinute)
	const incr = `{"key":"n","idempotency_key":"once"}`
	batch := `{"idempotency_key":"five",` + puts(5) + "}"
	first := slow.post(200, "incr", incr)
	for range 2 {
		site.Same(slow.Site, "the batch", slow.codes(slow.post(200, "batch", batch)), "ok ok rate_limited rate_limited rate_limited")
	}
	site.Same(slow.Site, "the repeat", slow.post(200, "incr", incr), first)
	slow.post(422, "batch", `{"idempotency_key":"five",`+puts(2)+"}")
	admin.Advance(time.Minute)
	site.Same(slow.Site, "the batch a minute later", slow.codes(slow.post(200, "batch", batch)), "ok ok ok ok ok")
}

func TestPurgeAndRevertStopAtTheRateWithACursor(t *testing.T) {
	admin := newStore(t)
	admin.journal("k")
	admin.post(200, "txn", "{"+puts(7)+"}")
	slow := admin.create(threeAMinute)
	for _, c := range []struct {
		kind, fields string
		keysAfter    []int
	}{{"purge", `"prefix":"k"`, []int{4, 1, 0}}, {"revert", `"prefix":"k","to":1`, []int{3, 6, 7}}} {
		cursor := ""
		for _, keys := range c.keysAfter {
			admin.Advance(time.Minute)
			request := func() string { return fmt.Sprintf(`{%s,"cursor":%q}`, c.fields, cursor) }
			cursor = dataOf[struct{ Cursor string }](slow, slow.post(200, c.kind, request())).Cursor
			admin.says(admin.post(200, "count", ""), fmt.Sprintf(`"keys":%d`, keys))
			if cursor != "" {
				slow.post(429, c.kind, request())
			}
		}
		site.Same(slow.Site, "the last cursor of "+c.kind, cursor, "")
	}
}

func TestMintingCountsButEndingAndUnlockingAreFree(t *testing.T) {
	admin := newStore(t)
	slow := admin.create(`{"name":"slow","access":"write","rate":2,"mint":"2h"}`)
	slow.mint(user42)
	slow.send(200, "LOCK", "/_/terraform/lock/state", `{"ID":"run"}`)
	slow.post(429, "token.mint", user42)
	slow.send(200, "UNLOCK", "/_/terraform/lock/state", `{"ID":"run"}`)
	slow.post(200, "token.end", `{"subject":"42"}`)
	slow.get(404, "state.lock")
}

func TestRacingContainersTogetherKeepToARate(t *testing.T) {
	admin := adminOf(site.OnOwnEmulator(t))
	token := admin.create(`{"name":"slow","access":"write","rate":10}`).token
	var written atomic.Int64
	var containers sync.WaitGroup
	for i := range 4 {
		m := admin.elsewhere().Manager
		containers.Go(func() {
			for range 5 {
				_, err := m.Begin(core.Bearer(token)).Do(t.Context(), &op.Put{Key: fmt.Sprint("k", i)})
				if err == nil {
					written.Add(1)
				} else if op.AsError(err).Code != op.ErrRateLimited {
					t.Error(err)
				}
			}
		})
	}
	containers.Wait()
	site.Same(admin.Site, "the writes", written.Load(), 10)
}
