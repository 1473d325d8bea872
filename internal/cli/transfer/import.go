// Package transfer moves many entries into a store and out of it, through the client, in
// memory that does not depend on the size of the values.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
)

// Records are a file's, in its order. A *importfile.RecordError is one bad record, and any other
// error ends them.
type Records = iter.Seq2[importfile.Record, error]

// Counts say what became of the records. A record whose write failed with the store, or that an
// import did not reach, is in none of them.
type Counts struct {
	Stored int `json:"stored"`
	// Skipped records had expired, were marked as absent, or met an existing key under IfAbsent.
	Skipped int `json:"skipped"`
	// Refused records were unreadable, or broke a limit or a rule of the store.
	Refused int `json:"refused"`
	// Repeats are the records, among the others, that were let through with the key of an earlier one.
	Repeats int `json:"-"`
	// InDoubt is true if a write had an unknown outcome, so that it may have applied twice, or late.
	InDoubt bool `json:"-"`
}

// An Import serves one call of Store or Rehearse.
type Import struct {
	// StripPrefix is taken off each key, and one that lacks it is refused. Prefix then goes before it.
	StripPrefix, Prefix string
	// IfAbsent leaves alone the keys that the store had before.
	IfAbsent bool
	// KeyFields, if set, names the fields that the keys were made of. They must then tell all records apart.
	KeyFields string
	Now       func() time.Time
	// Settled hears of each counted record, with the cause if it was refused. Calls do not
	// overlap, and are not in the order of the lines.
	Settled func(line int, refusal error)
	// Defining hears what to call each index or journal, before it is created.
	Defining func(title string)
	// Passing, if set, hears how many bytes of a large value have been sent.
	Passing func(done, size int64)

	// keys marks, under IfAbsent, those that this import made: a later record replaces them.
	keys keySet

	mu     sync.Mutex
	counts Counts
}

// Store writes the records, those of one key in their order. It outwaits a busy store. When ctx
// ends or the store fails it sends no more, and waits for the requests in flight so that the counts
// are true. When the file breaks off, what came before is stored. The counts are valid beside any error.
func (im *Import) Store(ctx context.Context, c *client.Client, records Records) (Counts, error) {
	group, running := errgroup.WithContext(ctx)
	all := make([]*lane, lanes)
	for i := range all {
		all[i] = newLane(im, c)
		group.Go(func() error { return all[i].run(running) })
	}
	seed := maphash.MakeSeed()
	definitions := definer{client: c}
	readErr := im.admit(running, records, func(r importfile.Record) error {
		if r.Definition != nil {
			return definitions.create(running, r.Definition)
		}
		if err := definitions.await(running); err != nil {
			return err
		}
		all[maphash.String(seed, r.Put.Key)%lanes].add(running, r)
		return nil
	})
	if readErr == nil {
		readErr = definitions.await(running)
	}
	for _, l := range all {
		l.finish(running)
	}
	err := cmp.Or(group.Wait(), ctx.Err(), readErr)
	return im.counts, err
}

// Rehearse checks the records as far as can be done without a store. It hands each that Store
// would send to show, unless that is nil, and counts it as stored.
func (im *Import) Rehearse(ctx context.Context, records Records, show EntryWriter) (Counts, error) {
	start := im.Now()
	err := im.admit(ctx, records, func(r importfile.Record) error {
		if r.Definition != nil {
			return nil
		}
		e := op.Entry{Key: r.Put.Key, Value: r.Put.Value, Expires: r.Put.Expires, Type: r.Put.Type, Meta: r.Put.Meta}
		if r.Put.TTL > 0 {
			e.Expires = start.Add(time.Duration(r.Put.TTL)).Truncate(time.Millisecond)
		}
		im.count(&im.counts.Stored, r.Line, nil)
		switch {
		case show == nil:
			return nil
		case r.Large != nil:
			e.Size = int(r.Large.Size())
			return show.WriteLarge(e, r.Large)
		}
		return show.Write(e)
	})
	return im.counts, cmp.Or(ctx.Err(), err)
}

// admit passes the definitions and the valid, live records to take, and counts the rest. One
// invalid member would have the store refuse its whole batch.
func (im *Import) admit(ctx context.Context, records Records, take func(importfile.Record) error) error {
	for r, err := range records {
		if ctx.Err() != nil { // an interruption may have cut this record short
			return ctx.Err()
		}
		if bad, ok := errors.AsType[*importfile.RecordError](err); ok {
			im.count(&im.counts.Refused, bad.Line, bad.Err)
			continue
		}
		if err != nil {
			return err
		}
		if r.Definition != nil {
			title, err := im.moveDefinition(r.Definition)
			if errors.Is(err, errOutside) {
				im.count(&im.counts.Refused, r.Line, err)
				continue
			}
			if err != nil {
				return fmt.Errorf("line %d: %w; the records after it are not stored", r.Line, err)
			}
			im.Defining(title)
			if err := take(r); err != nil {
				return fmt.Errorf("line %d: cannot create %s, so the records after it are not stored: %w", r.Line, title, err)
			}
			continue
		}
		if r.Absent {
			im.count(&im.counts.Skipped, r.Line, nil)
			continue
		}
		r.Put.Key, err = im.moveKey(r.Put.Key)
		if err == nil {
			err = im.noteKey(r)
		}
		if err != nil {
			im.count(&im.counts.Refused, r.Line, err)
			continue
		}
		if err := r.Put.Validate(); err != nil {
			im.count(&im.counts.Refused, r.Line, err)
		} else if !r.Put.Expires.IsZero() && !r.Put.Expires.After(im.Now()) {
			im.count(&im.counts.Skipped, r.Line, nil)
		} else if err := take(r); err != nil {
			return err
		}
	}
	return nil
}

// moveKey returns the key under which a record is stored.
func (im *Import) moveKey(key string) (string, error) {
	rest, found := strings.CutPrefix(key, im.StripPrefix)
	switch {
	case !found:
		return "", fmt.Errorf("the key %.64q does not start with --strip-prefix %.64q", key, im.StripPrefix)
	case im.Prefix+rest == "":
		return "", fmt.Errorf("nothing is left of the key %.64q after --strip-prefix", key)
	}
	return im.Prefix + rest, nil
}

// noteKey counts a repeated key, or refuses it where the two records are different things.
func (im *Import) noteKey(r importfile.Record) error {
	switch {
	case im.keys.add(r.Put.Key):
	case im.KeyFields != "":
		return fmt.Errorf(
			"an earlier record has the key %.64q, and this one would replace it; add the column or field that tells them apart, as in --key %s,SECOND", r.Put.Key, im.KeyFields)
	case r.LaterDatabase:
		return fmt.Errorf("an earlier database has the key %.64q, and this one would replace it; dump each database by itself, and import it with its own --prefix", r.Put.Key)
	default:
		im.counts.Repeats++
	}
	return nil
}

func (im *Import) count(counter *int, line int, refusal error) {
	im.mu.Lock()
	defer im.mu.Unlock()
	*counter++
	im.Settled(line, refusal)
}

func (im *Import) noteDoubt(err error) {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.counts.InDoubt = im.counts.InDoubt || errors.Is(err, op.ErrOutcomeUnknown)
}
