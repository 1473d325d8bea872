package indexes

import (
	"fmt"
	"strings"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/core/op"
)

// LifeOfAnIndex are the cases of building and dropping an index.
var LifeOfAnIndex = site.Cases{
	"Online": online, "Duplicates": duplicates, "LongStoredField": longStoredField, "Drop": drop, "Sixteen": sixteen,
	"DeepRecord": deepRecord,
}

// A build misses no write made between its steps.
// Three indexes are declared at once, and records change between all steps of their builds.
func online(s *site.Site) {
	var before op.Batch
	for i := range 60 {
		before.Ops = append(before.Ops, put(fmt.Sprint("user:", i), user(fmt.Sprint(i, "@old"), "dev")))
	}
	s.Do(&before)
	for _, x := range userIndexes {
		site.Same(s, "a new index", *s.Do(&x).(*op.Index), op.Index{IndexCreate: x, State: op.IndexBuilding})
		s.Refuses(&op.Query{Index: x.Name}, op.ErrIndexNotReady)
	}
	for i := 0; !s.Step(); i++ {
		if i == 1000 {
			s.Fatal("the builds never finish")
		}
		s.Fill(fmt.Sprint("user:", i*7%70), user(fmt.Sprint(i, "@new"), fmt.Sprint("role-", i%3)))
		s.Do(&op.Delete{Key: fmt.Sprint("user:", i*11%70)})
	}
	agrees(s)
	site.Same(s, "the same definition again", s.Do(&userIndexes[0]).(*op.Index).State, op.IndexReady)
	s.Refuses(&op.IndexCreate{Name: "email", Prefix: "user:", Field: "email"}, op.ErrExists)
}

// failsToBuild checks that the store's first index fails, names the keys, and leaves nothing behind.
func failsToBuild(s *site.Site, x op.IndexCreate, keys ...string) {
	s.Helper()
	s.Do(&x)
	s.Settle()
	failed := listed(s, x.Name)
	site.Same(s, "the state", failed.State, op.IndexFailed)
	for _, key := range keys {
		if !strings.Contains(failed.Error, key) {
			s.Errorf("the error %q does not name %s", failed.Error, key)
		}
	}
	if err := s.Refuses(&op.Query{Index: x.Name}, op.ErrIndexNotReady); strings.Contains(err.Message, keys[0]) {
		s.Errorf("a query, which needs no admin, names a key: %s", err.Message)
	}
	site.Same(s, "the entries of a failed index", stored(s, 1), nil)
}

func duplicates(s *site.Site) {
	for i := range 10 {
		s.Fill(fmt.Sprint("user:", i), user(fmt.Sprint(i, "@x"), "dev"))
	}
	s.Fill("user:twin-a", user("twin@x", "dev"), "user:twin-b", user("twin@x", "dev"))
	failsToBuild(s, userIndexes[0], "user:twin-a", "user:twin-b")
	leavesIndexesAlone(s, "user:twin-c", user("twin@x", "dev"))

	s.Do(&op.Delete{Key: "user:twin-a"})
	s.Do(&op.Touch{Key: "user:twin-c", TTL: minute}) // An expired record is no duplicate.
	build(s, userIndexes[0])
	finds(s, byEmail("twin@x"), "user:twin-b")
}

func longStoredField(s *site.Site) {
	long := user("a@x", strings.Repeat("r", op.MaxField+1))
	s.Fill("user:short", user("b@x", "dev"), "user:long", long)
	failsToBuild(s, userIndexes[1], "user:long")
	leavesIndexesAlone(s, "user:another", long)
	s.Do(&op.IndexDrop{Name: "role"})
	site.Same(s, "a dropped index", listed(s, "role"), op.Index{})
}

// A record too deep to read fails a build or is refused, and is never left out in silence.
func deepRecord(s *site.Site) {
	nested := func(depth int) string {
		return `{"role":"dev","deep":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	s.Fill("user:deep", nested(10_001))
	failsToBuild(s, userIndexes[1], "user:deep")

	s.Fill("user:deep", nested(10_000))
	build(s, userIndexes[1])
	s.Refuses(put("user:deeper", nested(10_001)), op.ErrTooLarge)
	finds(s, op.Query{Index: "role"}, "user:deep")
}

func drop(s *site.Site) {
	s.Fill("user:1", user("a@x", "dev"))
	build(s, userIndexes[0])
	site.Same(s, "the entries", stored(s, 1), []string{"user:1"})
	site.Same(s, "the reply", s.Do(&op.IndexDrop{Name: "email"}).(*op.Index).IndexCreate, userIndexes[0])
	s.Refuses(&op.Query{Index: "email"}, op.ErrNotFound)
	s.Refuses(&op.IndexDrop{Name: "email"}, op.ErrNotFound)

	// The name is free at once, and its next index starts empty.
	build(s, op.IndexCreate{Name: "email", Prefix: "guest:", Field: "email"})
	finds(s, op.Query{Index: "email"})
	site.Same(s, "the entries of a dropped index", stored(s, 1), nil)
	leavesIndexesAlone(s, "user:2", user("a@x", "dev"))
}

// With every index on one key, a lone write is as large as it gets.
func sixteen(s *site.Site) {
	var all []op.IndexCreate
	for i := range op.MaxIndexes {
		all = append(all, op.IndexCreate{Name: fmt.Sprint("x", i), Field: "email", Unique: i%2 == 0, Clustered: i%4 < 2})
	}
	s.Fill("k", user("a@x", "dev"))
	build(s, all...)
	extra := &op.IndexCreate{Name: "extra", Field: "role"}
	s.Refuses(extra, op.ErrTooLarge)
	s.Do(&all[0])
	s.Fill("k", user("b@x", "dev"))
	for _, x := range all {
		finds(s, op.Query{Index: x.Name, Eq: "b@x"}, "k")
	}
	s.Do(&op.IndexDrop{Name: "x0"})
	s.Do(extra)
}
