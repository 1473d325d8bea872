//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

func connectedDriver(t *testing.T, language, url string) *driver {
	t.Helper()
	d := startDriver(t, language)
	d.must(t, object{"op": "connect", "url": url, "token": adminToken, "attempts": 6, "timeout": 30})
	return d
}

// lock waits for the lock "job", and returns its fence. Unlike must, it suits any goroutine.
func (d *driver) lock(seconds int) (int64, error) {
	reply, err := d.call(object{"op": "lock", "key": "job", "ttl": seconds})
	data, _ := reply["data"].(object)
	fence, ok := data["fence"].(json.Number)
	if err != nil || !ok {
		return 0, fmt.Errorf("lock: %v, %v", reply, err)
	}
	return fence.Int64()
}

func TestAllClientsContendForOneLock(t *testing.T) {
	const rounds = 4
	store := rig.Serve(t, storeSettings()...)
	drivers := map[string]*driver{}
	for language := range languages {
		p := startProxy(t, store.URL)
		drivers[language] = connectedDriver(t, language, p.URL)
		// Every other reply is lost, at first that to taking the lock.
		p.inject(slices.Repeat([]fault{{Applied: true}, {Pass: true}}, 5)...)
	}
	var holders, lastFence atomic.Int64
	var group sync.WaitGroup
	for language, d := range drivers {
		group.Go(func() {
			for range rounds {
				fence, err := d.lock(30)
				if err != nil {
					t.Errorf("%s: %v", language, err)
					return
				}
				if n, before := holders.Add(1), lastFence.Swap(fence); n != 1 || fence != before+1 {
					t.Errorf("%s is one of %d holders, with fence %d after %d", language, n, fence, before)
				}
				time.Sleep(100 * time.Millisecond) // for a second holder to show
				holders.Add(-1)
				if reply, err := d.call(object{"op": "unlock"}); err != nil || reply["data"] == nil {
					t.Errorf("%s: unlock: %v, %v", language, reply, err)
				}
			}
		})
	}
	if group.Wait(); lastFence.Load() != int64(rounds*len(drivers)) {
		t.Errorf("the last fence is %d, after %d rounds of %d clients", lastFence.Load(), rounds, len(drivers))
	}
}

// The processes share no fake clock, so this takes two leases of real time.
func TestAHolderThatIsCutOffIsToldWhileItStillHolds(t *testing.T) {
	const leaseSeconds = 5
	all := slices.Sorted(maps.Keys(languages))
	var group sync.WaitGroup // t.Parallel would queue them for a processor that they do not use
	for i, language := range all {
		group.Go(func() {
			t.Run(language, func(t *testing.T) {
				store := rig.Serve(t, storeSettings()...)
				p := startProxy(t, store.URL)
				holder, rival, witness := connectedDriver(t, language, p.URL), connectedDriver(t, all[(i+1)%len(all)], store.URL), connectedDriver(t, "go", store.URL)
				fence, err := holder.lock(leaseSeconds)
				if err != nil {
					t.Fatal(err)
				}
				stillHeld := object{"op": "check", "key": "job", "if": witness.must(t, object{"op": "get", "key": "job"})["version"]}
				succeeded := make(chan error, 1)
				go func() {
					next, err := rival.lock(leaseSeconds)
					if err == nil && next != fence+1 {
						err = fmt.Errorf("fence %d follows %d", next, fence)
					}
					succeeded <- err
				}()

				time.Sleep(leaseSeconds * time.Second)
				witness.must(t, stillHeld) // so it was renewed
				p.inject(slices.Repeat([]fault{{Hang: true}}, 1000)...)
				holder.must(t, object{"op": "await_lost"})
				witness.must(t, stillHeld)

				if err := <-succeeded; err != nil {
					t.Fatal(err)
				}
				p.inject()
				if reply, err := holder.call(object{"op": "unlock"}); err != nil || reply["error"] == nil {
					t.Errorf("unlocking a lost lock: %v, %v", reply, err)
				}
				rival.must(t, object{"op": "unlock"}) // so the old holder left its successor alone
			})
		})
	}
	group.Wait()
}

// Load can only make the news later. That it comes before the lease ends is the test above.
func TestAHolderKeepsItsLockUntilAFifthOfTheLeaseIsLeft(t *testing.T) {
	const leaseSeconds = 5
	var group sync.WaitGroup
	for language := range languages {
		group.Go(func() {
			t.Run(language, func(t *testing.T) {
				p := startProxy(t, rig.Serve(t, storeSettings()...).URL)
				holder := connectedDriver(t, language, p.URL)
				began := time.Now()
				if _, err := holder.lock(leaseSeconds); err != nil {
					t.Fatal(err)
				}
				p.inject(slices.Repeat([]fault{{Hang: true}}, 1000)...)
				holder.must(t, object{"op": "await_lost"})
				const timerSlack = 20 * time.Millisecond
				if held := time.Since(began); held < leaseSeconds*time.Second*4/5-timerSlack {
					t.Errorf("a lease of %d s was given up after %s", leaseSeconds, held)
				}
			})
		})
	}
	group.Wait()
}
