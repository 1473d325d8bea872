package faults

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
)

// DynamoDB checks all of a transaction's conditions, and then applies its items one by one. Until
// an item has been applied, a plain read sees its old state, and a write or a transactional read of
// it meets a conflict. The emulator applies all at once, so the fault ItemByItem plays this out:
// it sends the conditions as one transaction of checks, and then each write by itself.

// longestMidway bounds how long a rule's Midway holds up a transaction.
const longestMidway = 2 * time.Second

// transactions is the state of those that are applied item by item. It knows only the calls
// that pass this proxy, so nobody may write the same items around it meanwhile.
type transactions struct {
	// deciding is held while one has its conditions checked, and for reading by any other call that could conflict.
	deciding sync.RWMutex

	mu sync.Mutex
	// holders has the transaction of each item that is still to be applied.
	holders map[string]*transaction
	// byToken has every token that was forwarded: with nil, unless this proxy applies its transaction.
	byToken map[string]*transaction
}

type transaction struct {
	// conflicted gets a value when another call has met one of its items.
	conflicted chan struct{}
	finished   bool
}

// An action is what a call does to one item.
type action struct {
	// kind is "Put", "Delete", "ConditionCheck" or "Get" in a transaction, and otherwise empty.
	kind string
	body object
}

func (a action) key() object {
	attributes, isPut := a.body["Item"].(object)
	if !isPut {
		attributes, _ = a.body["Key"].(object)
	}
	return object{"pk": attributes["pk"], "sk": attributes["sk"]}
}

func (a action) item() string { return string(encode(a.key())) }

// check returns the action's condition alone.
func (a action) check() object {
	check := maps.Clone(a.body)
	delete(check, "Item")
	check["Key"] = a.key()
	if check["ConditionExpression"] == nil {
		check["ConditionExpression"] = "attribute_exists(pk) OR attribute_not_exists(pk)"
	}
	return object{"ConditionCheck": check}
}

// actionsOf returns the actions of a write or a transaction.
func actionsOf(request object) (actions []action) {
	unwrap := func(list any) {
		wrappers, _ := list.([]any)
		for _, wrapper := range wrappers {
			for kind, body := range wrapper.(object) {
				actions = append(actions, action{kind, body.(object)})
			}
		}
	}
	unwrap(request["TransactItems"])
	tables, _ := request["RequestItems"].(object)
	for _, requests := range tables {
		unwrap(requests)
	}
	if actions == nil {
		return []action{{body: request}}
	}
	return actions
}

// pass forwards a call, unless it meets a transaction that is being applied item by item.
func (p *Proxy) pass(r *http.Request, c Call, body []byte) *reply {
	if !c.Writes() && c.Op != "TransactGetItems" {
		return p.forward(r, body)
	}
	p.transactions.deciding.RLock()
	defer p.transactions.deciding.RUnlock()
	request := decode(body)
	if answer := p.meet(c, request); answer != nil {
		return answer
	}
	p.transactions.remember(request, nil)
	return p.forward(r, body)
}

// meet returns the answer to a call that repeats such a transaction or conflicts with one, or else nil.
func (p *Proxy) meet(c Call, request object) *reply {
	all := &p.transactions
	all.mu.Lock()
	defer all.mu.Unlock()
	switch earlier := all.byToken[tokenOf(request)]; {
	case earlier != nil && earlier.finished:
		return dynamoReply(http.StatusOK, object{})
	case earlier != nil:
		return dynamoError(http.StatusBadRequest, "TransactionInProgressException", "The transaction with the given request token is already in progress")
	}
	for _, a := range actionsOf(request) {
		holder := all.holders[a.item()]
		if holder == nil {
			continue
		}
		select {
		case holder.conflicted <- struct{}{}:
		default:
		}
		if c.Op == "BatchWriteItem" {
			return p.refuse(c, Throttle)
		}
		return p.refuse(c, Conflict)
	}
	return nil
}

func tokenOf(request object) string {
	token, _ := request["ClientRequestToken"].(string)
	return token
}

// remember notes a request's token. If t is not nil, it also takes the request's items.
func (all *transactions) remember(request object, t *transaction) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if token := tokenOf(request); token != "" {
		all.byToken[token] = t
	}
	if t != nil {
		for _, a := range actionsOf(request) {
			all.holders[a.item()] = t
		}
	}
}

func (all *transactions) hasSeen(request object) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	_, seen := all.byToken[tokenOf(request)]
	return seen
}

// applyItemByItem is the fault ItemByItem.
func (p *Proxy) applyItemByItem(r *http.Request, c Call, rule Rule) *reply {
	request := decode(c.Request)
	if p.transactions.hasSeen(request) { // it may have been applied, and must not be again
		return p.pass(r, c, c.Request)
	}
	t := &transaction{conflicted: make(chan struct{}, 1)}
	answer := p.decide(r, c, request, t)
	if answer == nil || answer.status != http.StatusOK {
		return answer
	}
	var first, rest []action
	for _, a := range actionsOf(request) {
		if rule.First != nil && rule.First(a.item()) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	p.applyEach(r, first)
	if rule.Midway != nil {
		t.waitFor(rule.Midway)
	}
	p.applyEach(r, rest)
	p.transactions.mu.Lock()
	defer p.transactions.mu.Unlock()
	t.finished = true
	return answer
}

// decide checks the transaction's conditions, and takes its items if they all hold.
func (p *Proxy) decide(r *http.Request, c Call, request object, t *transaction) *reply {
	p.transactions.deciding.Lock()
	defer p.transactions.deciding.Unlock()
	if answer := p.meet(c, request); answer != nil {
		return answer
	}
	var checks []object
	for _, a := range actionsOf(request) {
		checks = append(checks, a.check())
	}
	answer := p.forward(r, encode(object{"TransactItems": checks}))
	if answer != nil && answer.status == http.StatusOK {
		p.transactions.remember(request, t)
	}
	return answer
}

// applyEach applies actions in a seeded order, and lets each item go.
func (p *Proxy) applyEach(r *http.Request, actions []action) {
	for len(actions) > 0 {
		i := p.pick(len(actions))
		a := actions[i]
		actions = slices.Delete(actions, i, i+1)
		if a.kind != "ConditionCheck" {
			write := maps.Clone(a.body)
			delete(write, "ConditionExpression")
			delete(write, "ExpressionAttributeValues")
			answer := p.forward(r, encode(object{"TransactItems": []object{{a.kind: write}}}))
			if answer != nil && answer.status != http.StatusOK {
				p.t.Errorf("faults: an item of a transaction was refused: %s", answer.body)
			}
		}
		p.transactions.mu.Lock()
		delete(p.transactions.holders, a.item())
		p.transactions.mu.Unlock()
	}
}

// waitFor starts midway, and returns once that has ended or is itself waiting for the transaction.
func (t *transaction) waitFor(midway func()) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		midway()
	}()
	select {
	case <-ended:
	case <-t.conflicted:
	case <-time.After(longestMidway):
	}
}
