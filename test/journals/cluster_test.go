package journals

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/site"
)

var seed = flag.Uint64("seed", 1, "chooses the writes, the kills and the faults of the cluster")

// A mortal engine is that of a container which is killed after some calls. Of the last, it gets no answer.
type mortal struct {
	*dynamo.Store
	calls atomic.Int64
}

var errKilled = fmt.Errorf("killed: %w", store.ErrOutcomeUnknown)

func (m *mortal) isDead() bool { return m.calls.Load() <= 0 }

func (m *mortal) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	if m.calls.Add(-1) <= 0 {
		return nil, errKilled
	}
	return m.Store.Get(ctx, read)
}

func (m *mortal) Commit(ctx context.Context, c store.Commit) (err error) {
	left := m.calls.Add(-1)
	if left >= 0 {
		err = m.Store.Commit(ctx, c)
	}
	if left <= 0 {
		return errKilled
	}
	return err
}

// A client is one caller, whose container is replaced whenever it has been killed.
type client struct {
	*site.Site
	random *rand.Rand
	engine *mortal
	kills  int
	sent   int
}

func newClient(s *site.Site, number uint64) *client {
	c := &client{Site: s.As(op.TokenCreate{Name: fmt.Sprint("client-", number), Access: op.AccessWrite}), random: rand.New(rand.NewPCG(*seed, number))}
	c.replaceContainer()
	return c
}

func (c *client) replaceContainer() {
	c.engine = &mortal{Store: c.Engine.(*dynamo.Store)}
	c.engine.calls.Store(4 + c.random.Int64N(20))
	c.Manager = c.NewManager(nil, core.WithStore(c.engine))
}

func (c *client) send(o op.Op) (any, error) {
	if c.engine.isDead() {
		c.kills++
		c.replaceContainer()
	}
	return c.Try(o)
}

// write sends some write on a few keys, and notes what became of it.
func (c *client) write(l *ledger) {
	var members []op.Member
	for _, key := range c.random.Perm(6)[:3] {
		c.sent++
		members = append(members, put(fmt.Sprint("f:", key), fmt.Sprint(c.Caller.Name(), "/", c.sent)))
	}
	first := members[0].(*op.Put)
	var o op.Op = first
	switch c.random.IntN(5) {
	case 0:
		first.If, members = op.IfAbsent(), members[:1]
	case 1:
		first.IdempotencyKey, members = first.Value, members[:1]
	case 2:
		members[2] = &op.Delete{Key: members[2].Target()}
		o = txn(members...)
	case 3:
		first.If, o = op.IfAbsent(), &op.Batch{Ops: members}
	default:
		members = members[:1]
	}
	reply, err := c.send(o)
	for try := 0; first.IdempotencyKey != "" && (try == 0 || err != nil) && try < 50; try++ {
		reply, err = c.send(o)
	}
	for i, member := range members {
		if outcomes, ok := reply.(*op.Outcomes); ok && outcomes.Results[i].Err != nil {
			l.note(member, outcomes.Results[i].Err)
		} else {
			l.note(member, err)
		}
	}
}

// A watcher keeps its cursor with the changes that it has, and nothing else outlives a kill.
type watcher struct {
	*client
	request op.Changes
	heard   []op.KeyChange
}

func (w *watcher) poll() (caughtUp bool) {
	reply, err := w.send(&w.request)
	if err != nil {
		if op.AsError(err).Code.Status() < 500 {
			w.Errorf("the watcher got %v", err)
		}
		return false
	}
	p := reply.(*op.ChangesPage)
	w.heard, w.request.Cursor, w.request.After = append(w.heard, p.Changes...), p.Cursor, op.Point{}
	return !p.More
}

// With lost replies, throttling, conflicts, kills and a change of nodes, revisions have no gap. Each
// acknowledged write is there once, no refused one is, and a killed watcher misses nothing.
// The clock moves between rounds alone, since a write that lingers for a whole step is beyond the store's promise.
func TestEveryWriteIsRecordedOnceUnderFaults(t *testing.T) {
	const rounds, writesPerRound = 10, 3
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	l, writers := &ledger{answers: map[string]error{}}, []*client{newClient(s, 1), newClient(s, 2), newClient(s, 3)}
	w := &watcher{client: newClient(s, 4), request: op.Changes{Prefix: new("f:"), After: op.AtRevision(0), Values: true, Limit: 3}}
	mover := s.Via(s.NewManager([]string{"a", "x", "y"}))
	s.Proxy.SetRates(*seed, faults.Losses())
	moved := false
	for round := 0; round < rounds || !moved; round++ {
		if round > 5*rounds {
			t.Fatal("the change of nodes never ends")
		}
		s.Advance(time.Minute)
		var all sync.WaitGroup
		for _, c := range writers {
			all.Go(func() {
				for range writesPerRound {
					c.write(l)
				}
			})
		}
		all.Go(func() {
			for range writesPerRound {
				w.poll()
			}
		})
		progress, err := mover.Try(&op.Maintain{})
		moved = err == nil && progress.(*op.Progress).Done
		all.Wait()
	}
	for _, fault := range []faults.Fault{faults.LoseReply, faults.Throttle, faults.Conflict} {
		if s.Proxy.Count(fault) == 0 {
			t.Errorf("no call met the fault %q", fault)
		}
	}
	s.Proxy.Heal()
	for try := 0; !w.poll(); try++ {
		if try > 1000 {
			t.Fatal("the watcher never catches up")
		}
	}

	changes := since(s, "f:", 0)
	s.Must(errors.Join(replay(changes, contents(s, "f:")), l.audit(changes)))
	site.Same(s, "what the watcher heard", w.heard, changes)
	site.Same(s, "the last node", s.Do(&op.Ring{}).(*op.RingState).Nodes[2].Name, "y")
	if len(changes) < rounds*writesPerRound || w.kills == 0 || writers[0].kills == 0 {
		t.Errorf("%d changes, %d kills of the watcher and %d of a writer show too little", len(changes), w.kills, writers[0].kills)
	}
}
