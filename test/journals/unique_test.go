package journals

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// withUniqueFields returns a site in memory with a journal on "u:", and a unique index on each field.
func withUniqueFields(t *testing.T, fields ...string) *site.Site {
	s := site.New(t, site.Watch(engines.Memory(t)))
	for _, field := range fields {
		s.Do(&op.IndexCreate{Name: field, Field: field, Unique: true})
	}
	start(s, "u:", 0)
	return s
}

// undoes makes a change, and checks that one revert restores what was before. It returns how many
// entries that revert read, and how many scans it made.
func undoes(s *site.Site, change func()) (uses int) {
	s.Helper()
	want := restorable(contents(s, "u:"))
	to := op.AtRevision(listed(s, "u:").Revision)
	change()
	before := s.Uses("")
	sum := revertAll(s, op.Revert{Prefix: new("u:"), To: to})
	after := s.Uses("")
	site.Same(s, "the keys refused", sum.Refused, nil)
	site.Same(s, "the keys reverted, each once", sum.Reverted, slices.Compact(slices.Clone(sum.Reverted)))
	if got := restorable(contents(s, "u:")); !slices.EqualFunc(got, want, sameKeyAndValue) {
		s.Errorf("%d keys are left of %d, or their values differ", len(got), len(want))
	}
	return after.Reads + after.Scans - before.Reads - before.Scans
}

func sameKeyAndValue(a, b op.Entry) bool { return a.Key == b.Key && a.Value == b.Value }

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

// forEach runs a member for each number, in their order.
func forEach(s *site.Site, numbers []int, member func(int) op.Member) {
	var members []op.Member
	for _, i := range numbers {
		members = append(members, member(i))
	}
	s.DoAll(members)
}

func withID(key string, i, id int) op.Member {
	return put(fmt.Sprint(key, i), fmt.Sprintf(`{"id":%d}`, id))
}

func TestARevertGivesUniqueValuesBackToDeletedKeys(t *testing.T) {
	s := withUniqueFields(t, "id")
	users := upTo(1200) // more than one call takes
	forEach(s, users, func(i int) op.Member { return withID("u:old", i, i) })
	undoes(s, func() {
		forEach(s, users, func(i int) op.Member { return put(fmt.Sprint("u:old", i), "{}") })
		forEach(s, users, func(i int) op.Member { return withID("u:new", i, i) })
		forEach(s, users, func(i int) op.Member { return &op.Delete{Key: fmt.Sprint("u:old", i)} })
	})
}

// Each key takes its neighbour's position, so the keys can be restored in one order only.
func TestARevertOfShiftedPositionsIsLinear(t *testing.T) {
	if testing.Short() {
		t.Skip("it reverts three chains of 2,500 keys")
	}
	for name, reorder := range map[string]func([]int){
		"ascending":  func([]int) {},
		"descending": slices.Reverse[[]int],
		"shuffled": func(keys []int) {
			rand.New(rand.NewPCG(1, 0)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		},
	} {
		t.Run(name, func(t *testing.T) {
			usesPerKey := func(n int) int {
				s := withUniqueFields(t, "id")
				keys := upTo(n)
				forEach(s, keys, func(i int) op.Member { return withID("u:", i, i) })
				reorder(keys)
				return undoes(s, func() {
					forEach(s, keys, func(i int) op.Member { return put(fmt.Sprint("u:", i), "{}") })
					forEach(s, keys, func(i int) op.Member { return withID("u:", i, i+1) })
				}) / n
			}
			// The longer chain is more than one call follows.
			if few, many := usesPerKey(100), usesPerKey(2500); many > 2*few {
				t.Errorf("%d reads and scans for each of 100 keys, but %d for each of 2,500", few, many)
			}
		})
	}
}

// Under each of two indexes a key takes the value of some key before it, so it can block two others.
func TestARevertRestoresAnyStateWithoutACycle(t *testing.T) {
	const n = 120
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := withUniqueFields(t, "a", "b")
		record := func(i, a, b int) op.Member { return put(fmt.Sprint("u:", i), fmt.Sprintf(`{"a":%d,"b":%d}`, a, b)) }
		forEach(s, upTo(n), func(i int) op.Member { return record(i, i, i) })
		stepA, stepB := 1+random.IntN(5), 1+random.IntN(20)
		t.Log("seed", seed)
		undoes(s, func() {
			forEach(s, random.Perm(n), func(i int) op.Member { return &op.Delete{Key: fmt.Sprint("u:", i)} })
			forEach(s, random.Perm(n), func(i int) op.Member { return record(i, i-stepA, i-stepB) })
		})
	}
}

func TestARevertRestoresAShortCycleAndRefusesALongOne(t *testing.T) {
	rotate := func(s *site.Site, keys []int) {
		forEach(s, keys, func(i int) op.Member { return put(fmt.Sprint("u:", i), "{}") })
		for _, i := range keys {
			s.Do(withID("u:", i, (i+1)%len(keys)))
			s.DoAll(puts(fmt.Sprint("u:between", i), 10, ""))
		}
	}
	s, keys := withUniqueFields(t, "id"), upTo(9)
	forEach(s, keys, func(i int) op.Member { return withID("u:", i, i) })
	undoes(s, func() { rotate(s, keys) })

	s, keys = withUniqueFields(t, "id"), upTo(150)
	forEach(s, keys, func(i int) op.Member { return withID("u:", i, i) })
	to := op.AtRevision(listed(s, "u:").Revision)
	rotate(s, keys)
	sum := revertAll(s, op.Revert{Prefix: new("u:"), To: to})
	site.Same(s, "the keys reverted and refused", []int{len(sum.Reverted), len(sum.Refused)}, []int{1500, 150})
	s.Holds("u:0", `{"id":1}`)
}

func TestARevertTakesNoUniqueValueFromOutsideItsPrefix(t *testing.T) {
	s := withUniqueFields(t, "id")
	s.Fill("u:in:a", `{"id":1}`, "u:in:a", "{}", "u:out", `{"id":1}`)
	reverts(s, op.Revert{Prefix: new("u:in:"), To: op.AtRevision(1)}, nil, op.Refused{Key: "u:in:a", Code: op.ErrDuplicate})
	reverts(s, op.Revert{Key: "u:in:a"}, nil, op.Refused{Key: "u:in:a", Code: op.ErrDuplicate})
	s.Holds("u:out", `{"id":1}`)
}
