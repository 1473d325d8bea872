package events

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

// A message applies once, though it reaches several containers and transactions conflict.
func TestAThousandRepeatedMessagesCountAThousand(t *testing.T) {
	t.Parallel()
	t.Run("twenty keys", func(t *testing.T) { countThousand(t, 20, faults.Rates{}) })
	t.Run("one key, with conflicts", func(t *testing.T) { countThousand(t, 1, faults.Rates{Conflict: 0.1, LoseReply: 0.01}) })
}

func countThousand(t *testing.T, keys int, rates faults.Rates) {
	const total, seed = 1000, 7
	t.Parallel()
	s := site.OnTable(t, rig.StartEmulator(t))
	containers := []container{newContainer(s), newContainer(s), newContainer(s)}
	// The containers take their shares in the same order, so the copies of a message race.
	shares, random := make([][]Message, len(containers)), rand.New(rand.NewPCG(seed, 0))
	for i := range total {
		for _, to := range random.Perm(len(containers))[:2+random.IntN(2)] {
			shares[to] = append(shares[to], Numbered(i, incr(fmt.Sprint("n", i%keys)))...)
		}
	}
	s.Proxy.SetRates(seed, rates)
	var running sync.WaitGroup
	for i, c := range containers {
		running.Go(func() { c.drain(shares[i]) })
	}
	running.Wait()
	s.Proxy.Heal()
	if rates.Conflict > 0 && s.Proxy.Count(faults.Conflict) == 0 {
		t.Error("no transaction met a conflict")
	}
	for i := range keys {
		containers[0].holds(fmt.Sprint("n", i), strconv.Itoa(total/keys))
	}
}

// drain plays a standard queue: batches of ten, and a failed message comes five times at most.
func (c container) drain(messages []Message) {
	for range 5 {
		var again []Message
		for batch := range slices.Chunk(messages, 10) {
			failed, err := c.failures(SQS(batch...))
			if err != nil {
				c.Error(err)
				return
			}
			again = append(again, slices.DeleteFunc(slices.Clone(batch), func(m Message) bool { return !slices.Contains(failed, m.ID) })...)
		}
		messages = again
	}
	if len(messages) > 0 {
		c.Errorf("%v would end in the dead-letter queue", ids(messages...))
	}
}

func TestARedeliveryUndoesNothing(t *testing.T) {
	t.Parallel()
	s := site.OnTable(t, rig.StartEmulator(t))
	first, second := newContainer(s), newContainer(s)
	for i, r := range routes() {
		here, there, key := &sender{first, r, 100 * i}, &sender{container: second, route: r}, r.name
		earlier := []Message{
			here.send(put(key, "old")),
			// Refused now, it would pass once the key is gone.
			here.send(with(put(key, "refused"), "if", "absent")),
			here.send(encode(object{"op": "delete", "key": key})),
		}
		there.deliver(earlier[1])
		there.holds(key, absent)
		here.send(put(key, "new"))
		for _, m := range earlier {
			there.deliver(m)
			there.holds(key, "new")
		}
	}
}

func TestWhatMakesTwoDeliveriesOneMessage(t *testing.T) {
	c := inMemory(t)
	inSQS := func(id, body string) string { return SQS(Message{id, body}) }
	twice := func(event string) [2]string { return [2]string{event, event} }
	for name, pair := range map[string]struct {
		count  string
		events func(m Message) [2]string
	}{
		"a topic sends twice to a queue": {"1", func(m Message) [2]string {
			return [2]string{inSQS("a", topicEnvelope(m)), inSQS("b", topicEnvelope(m))}
		}},
		"a bus sends twice to a queue":  {"1", func(m Message) [2]string { return [2]string{inSQS("a", EventBridge(m)), inSQS("b", EventBridge(m))} }},
		"a topic, also through a queue": {"1", func(m Message) [2]string { return [2]string{SNS(m), inSQS("a", topicEnvelope(m))} }},
		"a bus, also through a queue":   {"1", func(m Message) [2]string { return [2]string{EventBridge(m), inSQS("a", EventBridge(m))} }},
		"a topic's envelope with no id": {"1", func(m Message) [2]string { return twice(inSQS("g", topicEnvelope(Message{Body: m.Body}))) }},
		"a bus's envelope with no id":   {"1", func(m Message) [2]string { return twice(inSQS("h", EventBridge(Message{Body: m.Body}))) }},
		"no id, in a stream":            {"1", func(m Message) [2]string { return twice(Kinesis(Message{"i", EventBridge(Message{Body: m.Body})})) }},
		"no id, in a topic that sends twice": {"1", func(m Message) [2]string {
			body := topicEnvelope(Message{"j", EventBridge(Message{Body: m.Body})})
			return [2]string{inSQS("k", body), inSQS("l", body)}
		}},
		"no id, in two messages": {"2", func(m Message) [2]string {
			body := topicEnvelope(Message{Body: m.Body})
			return [2]string{inSQS("m", body), inSQS("n", body)}
		}},
		"the sender's own key": {"1", func(m Message) [2]string {
			body := with(m.Body, "idempotency_key", "order-1")
			return [2]string{inSQS("c", body), SNS(Message{"d", body})}
		}},
		"equal bodies":          {"2", func(m Message) [2]string { return [2]string{inSQS("e", m.Body), inSQS("f", m.Body)} }},
		"one id in two sources": {"2", func(m Message) [2]string { return [2]string{SQS(m), SNS(m)} }},
		"one id in two shards":  {"2", func(m Message) [2]string { return [2]string{shard(0, []Message{m}), shard(1, []Message{m})} }},
		"two invocations":       {"2", func(m Message) [2]string { return [2]string{m.Body, m.Body} }},
	} {
		for _, event := range pair.events(Message{name, incr(name)}) {
			c.invoke(event)
		}
		c.holds(name, pair.count)
	}
}

func TestAMessageIsRememberedForFourteenDays(t *testing.T) {
	const day = 24 * time.Hour
	t.Parallel()
	s := site.OnTable(t, rig.StartEmulator(t))
	c := newContainer(s)
	keyed := func(key string) string { return with(incr(key), "idempotency_key", key) }
	c.reports(SQS(Message{"1", keyed("message")}))
	c.invoke(keyed("invocation"))
	// The built function's clock cannot be moved, so a manager on the same table repeats them.
	for _, step := range []struct {
		after     time.Duration
		key, want string
	}{{day + time.Hour, "invocation", "2"}, {14*day - time.Hour, "message", "1"}, {14*day + time.Hour, "message", "2"}} {
		m, err := core.NewManager([]string{"a", "b", "c"}, core.WithStore(dynamo.New(s.Table.Options(s.Proxy.URL))),
			core.WithClock(func() time.Time { return time.Now().Add(step.after) }))
		if err != nil {
			t.Fatal(err)
		}
		form, err := op.ParseForm([]byte(keyed(step.key)))
		if err != nil {
			t.Fatal(err)
		}
		repeat, err := form.Op()
		if err == nil {
			_, err = m.Do(t.Context(), core.Invoker(), repeat)
		}
		if got := c.value(step.key); err != nil || got != step.want {
			t.Errorf("the %s, repeated after %v, counts %s (%v), want %s", step.key, step.after, got, err, step.want)
		}
	}

	s.Proxy.Reset()
	before := time.Now()
	c.reports(SQS(Message{"2", incr("no key of its own")}))
	expiry := writtenExpiry(s)
	if expiry.Before(before.Add(14*day-time.Second)) || expiry.After(time.Now().Add(14*day)) {
		t.Errorf("the receipt of a message sent at %v expires at %v", before, expiry)
	}
}

// writtenExpiry returns the first expiry that the table was sent since the proxy's last Reset.
func writtenExpiry(s *site.Site) time.Time {
	s.Helper()
	pattern := regexp.MustCompile(`"xtime":\{"N":"(\d+)"\}`)
	for _, call := range s.Proxy.Calls() {
		if match := pattern.FindSubmatch(call.Request); match != nil {
			millis, _ := strconv.ParseInt(string(match[1]), 10, 64)
			return time.UnixMilli(millis)
		}
	}
	s.Fatal("nothing that expires was written")
	return time.Time{}
}
