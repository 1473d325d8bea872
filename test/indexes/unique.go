package indexes

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
)

// Uniqueness are the cases of unique indexes.
var Uniqueness = site.Cases{
	"TwentyWriters":   twentyWriters,
	"OneWinner":       oneWinner,
	"Refusal":         refusal,
	"Freeing":         freeing,
	"ExpiredClaimant": expiredClaimant,
	"IgnoreCase":      ignoreCase,
}

// race runs twenty writers at once, over several managers if the store is shared.
func race(s *site.Site, write func(writer int, do func(op.Op) error)) {
	var writers sync.WaitGroup
	m := s.Manager
	for writer := range 20 {
		if s.Engine.Traits().Shared && writer%5 == 0 {
			m = s.NewManager(site.Nodes())
		}
		own := m
		writers.Go(func() {
			write(writer, func(o op.Op) error {
				_, err := own.Do(s.Context(), core.Owner(), o)
				if err != nil && !errors.Is(err, op.ErrDuplicate) {
					s.Errorf("writer %d: %v", writer, err)
				}
				return err
			})
		})
	}
	writers.Wait()
}

// Each edit is one request, which is never repeated: it applies or it is a duplicate.
// Afterwards the indexes must equal a recomputation.
func twentyWriters(s *site.Site) {
	build(s, userIndexes...)
	var applied, refused atomic.Int64
	race(s, func(writer int, do func(op.Op) error) {
		random := rand.New(rand.NewPCG(1, uint64(writer)))
		for range 10 {
			key := fmt.Sprint("user:", random.IntN(15))
			var edit op.Op = put(key, user(fmt.Sprint(random.IntN(20), "@x"), fmt.Sprint("role-", random.IntN(3))))
			if random.IntN(8) == 0 {
				edit = &op.Delete{Key: key}
			}
			if do(edit) == nil {
				applied.Add(1)
			} else {
				refused.Add(1)
			}
		}
	})
	if applied.Load() < 20 || refused.Load() == 0 {
		s.Errorf("%d edits applied and %d were refused, which shows too little", applied.Load(), refused.Load())
	}
	agrees(s)
}

// Of concurrent writers of a unique value, one wins.
func oneWinner(s *site.Site) {
	build(s, userIndexes...)
	var winners atomic.Int64
	race(s, func(writer int, do func(op.Op) error) {
		if do(put(fmt.Sprint("user:", writer), user("wanted@x", "dev"))) == nil {
			winners.Add(1)
		}
	})
	site.Same(s, "winners", winners.Load(), 1)
	agrees(s)
}

func refusal(s *site.Site) {
	build(s, userIndexes...)
	s.Fill("user:holder", user("a@x", "dev"), "user:other", user("b@x", "dev"))
	for _, key := range []string{"user:other", "user:new"} {
		err := s.Refuses(put(key, user("a@x", "ops")), op.ErrDuplicate)
		if err.Index != "email" || strings.Contains(err.Message, "user:holder") {
			s.Errorf("got %+v, want the index's name and not the holder's key", err)
		}
	}
	finds(s, byEmail("b@x"), "user:other")
	finds(s, op.Query{Index: "role", Eq: "ops"})
	s.Fill("user:holder", user("a@x", "ops"), "guest:1", user("a@x", "dev"))
	agrees(s)
}

// Deleting, expiring or changing a record frees its unique value.
func freeing(s *site.Site) {
	build(s, userIndexes...)
	for _, way := range []struct {
		name string
		free func(key string)
	}{
		{"deleted", func(key string) { s.Do(&op.Delete{Key: key}) }},
		{"changed", func(key string) { s.Fill(key, user("elsewhere@x", "dev")) }},
		{"without-the-field", func(key string) { s.Fill(key, `{"role":"dev"}`) }},
		{"not-json", func(key string) { s.Fill(key, "text") }},
		{"purged", func(key string) { s.Do(&op.Purge{Prefix: key}) }},
		{"expired", func(string) { s.Advance(time.Minute) }},
	} {
		email, first, second := way.name+"@x", "user:first:"+way.name, "user:second:"+way.name
		s.Do(&op.Put{Key: first, Value: user(email, "dev"), TTL: minute})
		s.Refuses(put(second, user(email, "dev")), op.ErrDuplicate)
		way.free(first)
		finds(s, byEmail(email))
		s.Fill(second, user(email, "dev"))
		finds(s, byEmail(email), second)
	}
}

// A record never frees a value that another has since claimed.
// A record that has expired still holds its old email in the store, but no longer the claim.
func expiredClaimant(s *site.Site) {
	build(s, userIndexes...)
	for i, later := range []op.Op{&op.Delete{Key: "user:old"}, put("user:old", user("fresh@x", "dev")), &op.Purge{Prefix: "user:old"}} {
		email, heir := fmt.Sprint(i, "@x"), fmt.Sprint("user:heir:", i)
		s.Do(&op.Put{Key: "user:old", Value: user(email, "dev"), TTL: minute})
		s.Advance(time.Minute)
		s.Fill(heir, user(email, "dev"))
		s.Refuses(put("user:old", user(email, "dev")), op.ErrDuplicate)
		s.Do(later)
		s.Refuses(put("user:third", user(email, "dev")), op.ErrDuplicate)
		finds(s, byEmail(email), heir)
	}
}

func ignoreCase(s *site.Site) {
	build(s,
		op.IndexCreate{Name: "email", Field: "email", Unique: true, IgnoreCase: true},
		op.IndexCreate{Name: "role", Field: "role", Unique: true},
	)
	s.Fill("a", user("Éva@X", "dev"), "b", user("bob@x", "Dev"), "c", user("CAT@x", "DEV"))
	s.Refuses(put("d", user("éVA@x", "ops")), op.ErrDuplicate)
	finds(s, byEmail("ÉVA@x"), "a")
	finds(s, op.Query{Index: "email"}, "b", "c", "a")
	finds(s, op.Query{Index: "email", Prefix: new("BO")}, "b")
	finds(s, op.Query{Index: "email", Start: "C", End: "d"}, "c")
	finds(s, op.Query{Index: "role", Eq: "Dev"}, "b")
	s.Fill("c", user("Cat@X", "DEV"))
	site.Same(s, "the value", follow(s, byEmail("cat@x"))[0].Value, user("Cat@X", "DEV"))
}
