package transactions

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

const openingBalance = 100

// A bank is accounts, two on each node.
type bank struct {
	*cluster
	accounts []string
}

func openBank(t *testing.T, c *cluster) bank {
	b, held := bank{cluster: c}, map[string]int{}
	for i := 0; len(b.accounts) < 2*len(site.Nodes()); i++ {
		key := fmt.Sprint("account:", i)
		reply, err := c.do(0, &op.Ring{Key: key})
		if err != nil || i > 1000 {
			t.Fatalf("found accounts on %v: %v", held, err)
		}
		if owner := reply.(*op.RingState).Owner; held[owner] < 2 {
			held[owner]++
			b.accounts = append(b.accounts, key)
			c.must(&op.Put{Key: key, Value: strconv.Itoa(openingBalance)})
		}
	}
	return b
}

func (b bank) balance(r *op.Result) int {
	if r == nil {
		b.Error("an account is missing")
		return 0
	}
	n, err := strconv.Atoi(r.Value)
	if err != nil || n < 0 {
		b.Errorf("%s holds %q", r.Key, r.Value)
	}
	return n
}

// audit reads all accounts in one txn, demands the total, and returns the balances.
func (b bank) audit(client int) (balances []int) {
	var gets []op.Member
	for _, key := range b.accounts {
		gets = append(gets, &op.Get{Key: key})
	}
	total := 0
	for _, r := range b.txn(client, gets) {
		balances = append(balances, b.balance(r))
		total += balances[len(balances)-1]
	}
	if total != openingBalance*len(b.accounts) {
		b.Errorf("the balances %v add up to %d", balances, total)
	}
	return balances
}

// transfer moves money by two increments or by two conditional puts, and reports a known success.
func (b bank) transfer(client int, random *rand.Rand) bool {
	pair, amount := random.Perm(len(b.accounts)), 1+random.Int64N(60)
	from, to := b.accounts[pair[0]], b.accounts[pair[1]]
	// The credit comes first, so that a refused debit has something to undo.
	ops := []op.Member{&op.Incr{Key: to, By: &amount}, &op.Incr{Key: from, By: new(-amount), Min: new(int64(0))}}
	if random.IntN(2) == 0 {
		read := b.txn(client, []op.Member{&op.Get{Key: to}, &op.Get{Key: from}})
		if read == nil || b.balance(read[1]) < int(amount) {
			return false
		}
		for i, change := range []int{int(amount), -int(amount)} {
			ops[i] = &op.Put{Key: read[i].Key, Value: strconv.Itoa(b.balance(read[i]) + change), If: op.IfVersion(read[i].Version)}
		}
	}
	return b.txn(client, ops, op.ErrOutOfRange, op.ErrConditionFailed, op.ErrOutcomeUnknown) != nil
}

// A txn is all or nothing across nodes, and one that only reads sees one moment.
func transfersKeepTheTotal(t *testing.T, c *cluster) {
	b := openBank(t, c)
	moved := race(6, func(client int) (moved int) {
		random := rand.New(rand.NewPCG(seed, uint64(client)))
		for range 30 {
			if b.transfer(client, random) {
				moved++
			}
			b.audit(client + 1)
		}
		return moved
	})
	if balances := b.audit(0); t.Failed() || slices.Max(moved) == 0 || slices.Max(balances) == openingBalance {
		t.Errorf("seed %d: the clients made %v transfers, and left %v", seed, moved, balances)
	}
}

// Two doctors each see the other on call, and each then asks to leave if that still holds.
func writeSkewIsImpossible(t *testing.T, c *cluster) {
	for round := range 30 {
		doctors := []string{fmt.Sprint("day:", round), fmt.Sprint("night:", round)}
		seen := []*op.Result{c.must(&op.Put{Key: doctors[0], Value: "on"}), c.must(&op.Put{Key: doctors[1], Value: "on"})}
		left := race(2, func(me int) bool {
			ops := []op.Member{&op.Check{Key: doctors[1-me], If: op.IfVersion(seen[1-me].Version)}, &op.Put{Key: doctors[me], Value: "off"}}
			if round%2 == 0 { // A get makes the manager read first, rather than leave the check to the engine.
				ops = append(ops, &op.Get{Key: doctors[1-me]})
			}
			return c.txn(me, ops, op.ErrConditionFailed) != nil
		})
		if left[0] == left[1] {
			t.Fatalf("round %d: who left: %v", round, left)
		}
		for i, doctor := range doctors {
			if got := c.must(&op.Get{Key: doctor}).Value; (got == "off") != left[i] {
				t.Fatalf("round %d: %s is %s, and was told %v", round, doctor, got, left[i])
			}
		}
	}
}

func membersOnOneKeySeeEachOtherAndNobodyElse(t *testing.T, c *cluster) {
	const clients, rounds = 6, 8
	race(clients, func(client int) bool {
		for range rounds {
			r := c.txn(client, []op.Member{
				&op.Incr{Key: "n"}, &op.Incr{Key: "n"}, &op.Get{Key: "n"},
				&op.Put{Key: "scratch", Value: "mine", If: op.IfAbsent()}, &op.Get{Key: "scratch"},
				&op.Delete{Key: "scratch", If: op.IfPresent()}, &op.Get{Key: "scratch"},
			})
			if r == nil {
				return false
			}
			if *r[0].Count%2 != 1 || *r[1].Count != *r[0].Count+1 || r[2].Value != r[1].Value || r[4].Value != "mine" || r[6] != nil {
				t.Errorf("counted %d and %d, then read %v, %v and %v", *r[0].Count, *r[1].Count, r[2], r[4], r[6])
			}
		}
		return true
	})
	if got := c.must(&op.Get{Key: "n"}).Value; got != strconv.Itoa(2*clients*rounds) {
		t.Errorf("the count is %s, want %d", got, 2*clients*rounds)
	}
}
