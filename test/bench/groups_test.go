package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

const usersInAGroup = 20

// BenchmarkGroups reads all of one group of an index by pattern, in a store of 10,000 groups and in
// one of 100, on disk, in turn. Each round draws another group, so that the large store has no one hot group.
func BenchmarkGroups(b *testing.B) {
	const manyGroups, fewGroups = 10_000, 100
	large := folderOfGroups(b, manyGroups)
	small := folderOfGroups(b, fewGroups)
	random := rand.New(rand.NewPCG(1, 0))
	query := func(f *folder, groups int) {
		group := groupNumbered(random.IntN(groups))
		page := f.do(&op.Query{Index: "email", Within: group}).(*op.Page)
		if len(page.Entries) != usersInAGroup || !strings.HasPrefix(page.Entries[0].Key, group) {
			b.Fatalf("the group %s has %v", group, page.Entries)
		}
	}
	ours := figure{unit: "µs"}
	theirs := figure{name: "of 100", unit: "µs"}
	for range 2000 {
		ours.timed(time.Microsecond, func() { query(large, manyGroups) })
		theirs.timed(time.Microsecond, func() { query(small, fewGroups) })
	}
	compare(b, "A query in one of 10,000 groups", ours, theirs)
}

func groupNumbered(n int) string { return fmt.Sprintf("t:%d:user:", n) }

// folderOfGroups returns a store in which every group has users of the same addresses.
func folderOfGroups(b *testing.B, groups int) *folder {
	f := newFolder(b)
	for group := range groups {
		batch := &op.Batch{}
		for user := range usersInAGroup {
			batch.Ops = append(batch.Ops, &op.Put{
				Key:   fmt.Sprint(groupNumbered(group), user),
				Value: fmt.Sprintf(`{"email":"user-%d@example.com"}`, user),
			})
		}
		f.do(batch) // the queries find out if a put has failed
	}
	f.do(&op.IndexCreate{Name: "email", Pattern: "t:{tenant}:user:", Field: "email", Unique: true})
	f.maintain()
	return f
}
