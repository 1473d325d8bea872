package faults

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Fault is what goes wrong with one call. The zero value is nothing.
type Fault string

// The faults. A call never gets one that AWS does not give to its operation.
const (
	LoseRequest     Fault = "lose request"      // not applied; the connection closes
	LoseReply       Fault = "lose reply"        // applied; the connection closes
	Hang            Fault = "hang"              // not applied; no reply until the caller leaves
	ServerError     Fault = "server error"      // not applied; status 500
	ErrorAfterApply Fault = "error after apply" // applied; status 500
	Throttle        Fault = "throttle"          // refused
	Conflict        Fault = "conflict"          // refused: single writes and both transactions
	Unprocessed     Fault = "unprocessed"       // half of a batch is handed back; a batch of one is throttled
	EmptyPage       Fault = "empty page"        // a Query gets no items, and a cursor
	ItemByItem      Fault = "item by item"      // a transaction is applied, but plain reads can see a part of it
)

func (f Fault) suits(c Call) bool {
	switch f {
	case Conflict:
		return c.Op == "TransactGetItems" || c.Writes() && c.Op != "BatchWriteItem"
	case Unprocessed:
		return strings.HasPrefix(c.Op, "Batch")
	case EmptyPage:
		return c.Op == "Query"
	case ItemByItem:
		return c.Op == "TransactWriteItems"
	}
	return true
}

// Rates are the chances, from 0 to 1, that a call which a fault suits gets it. They are tried in
// this order, and a call gets one fault at most.
type Rates struct{ LoseRequest, LoseReply, Throttle, Conflict, Unprocessed, EmptyPage, ItemByItem float64 }

// Refusals returns rates that leave every outcome known, so that a test can count winners exactly.
// They leave out ItemByItem, whose conflicts last as long as the machine is slow.
func Refusals() Rates { return Rates{Throttle: 0.05, Conflict: 0.05} }

// Losses returns rates with every kind of fault.
func Losses() Rates {
	return Rates{LoseRequest: 0.03, LoseReply: 0.04, Throttle: 0.05, Conflict: 0.05, Unprocessed: 0.2, EmptyPage: 0.2, ItemByItem: 1}
}

// SetRates applies to every call that no rule takes. Calls in the same order meet the same faults
// under the same seed.
func (p *Proxy) SetRates(seed uint64, rates Rates) {
	p.t.Logf("faults: seed %d, %+v", seed, rates)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rates, p.random = rates, rand.New(rand.NewPCG(seed, 0))
}

// SetDelay holds up every call, as a network does.
func (p *Proxy) SetDelay(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = d
}

// Always, as a rule's Times, keeps it until Heal.
const Always = -1

// A Rule scripts what happens to the next matching call.
type Rule struct {
	// Op and Match narrow the calls, where set. Match must not call the proxy.
	Op    string
	Match func(Call) bool
	// Times is how many calls the rule takes. Zero means one.
	Times int
	Fault Fault
	// Delay passes, and then Before runs, before the call is applied.
	Delay  time.Duration
	Before func()
	// After runs between the applying of the call and its reply, lost or not.
	After func()
	// First and Midway are for ItemByItem. First picks the items to apply first, by the JSON of
	// their keys. Midway then runs in a goroutine of its own, and the other items wait until it
	// has returned or has met a conflict with them.
	First  func(key string) bool
	Midway func()
}

// Script adds rules. A call is taken by the earliest that matches it.
func (p *Proxy) Script(rules ...Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, rule := range rules {
		p.rules = append(p.rules, &rule)
	}
}

// Heal removes all rules, rates and delay.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules, p.rates, p.delay = nil, Rates{}, 0
}

// choose needs p.mu.
func (p *Proxy) choose(c Call) Rule {
	for i, rule := range p.rules {
		if rule.Op != "" && rule.Op != c.Op || !rule.Fault.suits(c) || rule.Match != nil && !rule.Match(c) {
			continue
		}
		if rule.Times > 1 {
			rule.Times--
		} else if rule.Times != Always {
			p.rules = slices.Delete(p.rules, i, i+1)
		}
		return *rule
	}
	for _, chance := range []struct {
		fault Fault
		rate  float64
	}{
		{LoseRequest, p.rates.LoseRequest}, {LoseReply, p.rates.LoseReply}, {Throttle, p.rates.Throttle},
		{Conflict, p.rates.Conflict}, {Unprocessed, p.rates.Unprocessed}, {EmptyPage, p.rates.EmptyPage},
		{ItemByItem, p.rates.ItemByItem},
	} {
		if chance.fault.suits(c) && p.random.Float64() < chance.rate {
			return Rule{Fault: chance.fault}
		}
	}
	return Rule{}
}

// pick returns a seeded number from 0 up to n.
func (p *Proxy) pick(n int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.random.IntN(n)
}
