package write

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/store"
)

const (
	// receiptLife is how long an idempotency key is remembered.
	receiptLife = 24 * time.Hour
	// messageLife replaces it for a message, which a queue may keep for so long.
	messageLife = 14 * 24 * time.Hour
)

// A receipt is the first answer to a request with an idempotency key. Its JSON
// is part of the stored format.
type receipt struct {
	// Request is the hash of the operation's JSON form.
	Request []byte       `json:"request"`
	Results []*op.Result `json:"results,omitempty"`
	Refusal *op.Error    `json:"refusal,omitempty"`
}

func receiptOf(outcome op.Outcome) receipt {
	if outcome.Err != nil {
		return receipt{Refusal: outcome.Err}
	}
	return receipt{Results: []*op.Result{outcome.Result}}
}

// refusalToKeep returns err if it must leave a receipt, because a repeat could
// otherwise apply after the writes that followed it. For any other error it returns nil.
func refusalToKeep(err error, inBatch bool) *op.Error {
	refusal, ok := errors.AsType[*op.Error](err)
	if !ok {
		return nil
	}
	if refusal.Code.IsAnswer() || inBatch && refusal.Code.Status() == http.StatusRequestEntityTooLarge {
		return refusal
	}
	return nil
}

// replay returns the first answer again. The write stands, so a result that
// no longer fits the reply is shortened rather than refused.
func (r *receipt) replay(budget *reply.Budget) ([]*op.Result, error) {
	if r.Refusal != nil {
		return nil, r.Refusal
	}
	for _, result := range r.Results {
		if result != nil && budget.Take(budget.ResultSize(&result.Entry)) != nil {
			result.Value = ""
			result.ValueOmitted = true
			result.Type = ""
			result.Meta = nil
		}
	}
	return r.Results, nil
}

// A receiptKey is where a request's receipt goes, and the hash by which to know
// the request again. It is nil for a request without an idempotency key.
type receiptKey struct {
	item    catalog.Item
	request []byte
	life    op.TTL
}

func receiptKeyOf(sender Sender, o op.Op) (*receiptKey, error) {
	key := op.IdempotencyKey(o)
	if key == nil || *key == "" {
		return nil, nil
	}
	form, err := op.Marshal(o)
	if err != nil {
		return nil, err
	}
	request := sha256.Sum256(form)
	name := sha256.Sum256([]byte(sender.Name + "\x00" + *key))
	k := &receiptKey{
		item:    catalog.Item{Space: keyspace.Receipts, Key: hex.EncodeToString(name[:])},
		request: request[:],
		life:    op.TTL(receiptLife),
	}
	if sender.InMessage {
		k.life = op.TTL(messageLife)
	}
	return k, nil
}

// forMember returns the key of the receipt of a batch's member.
func (k *receiptKey) forMember(place int) *receiptKey {
	if k == nil {
		return nil
	}
	member := *k
	member.item.Key += "/" + strconv.Itoa(place)
	return &member
}

// addTo adds the receipt to a draft, on condition that there is none yet.
func (k *receiptKey) addTo(d *routed.Draft, r receipt) error {
	r.Request = k.request
	r.Results = withoutLongValues(r.Results)
	text, err := wire.Marshal(r)
	if err != nil {
		return err
	}
	e := d.NewEntry(string(text))
	e.Expires = routed.Expiry(d.Now, k.life)
	c := d.Cell(k.item)
	c.If.Kind = store.Absent
	c.Write(e)
	return nil
}

// withoutLongValues returns a copy of the results, as a receipt keeps them.
func withoutLongValues(results []*op.Result) []*op.Result {
	results = slices.Clone(results)
	for i, result := range results {
		if result != nil && (len(result.Value) > op.MaxBriefValue || result.URL != "") {
			brief := *result
			brief.Value = ""
			brief.URL = ""
			brief.ValueOmitted = true
			results[i] = &brief
		}
	}
	return results
}

// foundBy returns the receipt that made a draft's commit fail, or nil if that is not why.
func (k *receiptKey) foundBy(ctx context.Context, d *routed.Draft, unmet *routed.UnmetError) (*receipt, error) {
	if k == nil {
		return nil, nil
	}
	e, failed := unmet.Found[d.Cell(k.item)]
	if !failed {
		return nil, nil
	}
	if e == nil {
		return nil, routed.ErrRetry
	}
	return k.decode(ctx, d.View, e)
}

// decode returns the receipt in an entry. It refuses one that another request has left.
func (k *receiptKey) decode(ctx context.Context, v *routed.View, e *store.Entry) (*receipt, error) {
	e, err := v.WithValue(ctx, k.item, e)
	if err != nil {
		return nil, err
	}
	var r receipt
	if err := json.Unmarshal([]byte(e.Value), &r); err != nil {
		return nil, &op.Error{Code: op.ErrInternal, Message: "a stored receipt is damaged", Cause: err}
	}
	if !bytes.Equal(r.Request, k.request) {
		return nil, op.Errorf(op.ErrIdempotencyMismatch, "this idempotency key was used for another request; give each request its own")
	}
	return &r, nil
}

// readReceipts returns the receipt, or nil, for each of up to routed.MaxRead keys.
// With an error, it still returns an element for each.
func readReceipts(ctx context.Context, s *routed.Store, keys ...*receiptKey) ([]*receipt, error) {
	items := make([]catalog.Item, len(keys))
	for i, k := range keys {
		items[i] = k.item
	}
	receipts := make([]*receipt, len(keys))
	err := s.View(ctx, func(v *routed.View) error {
		entries, err := v.Read(ctx, store.Read{}, items...)
		if err != nil {
			return err
		}
		for i, e := range entries {
			if e == nil {
				continue
			}
			receipts[i], err = keys[i].decode(ctx, v, e)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return receipts, err
}

// commitAlone stores r in a commit of its own, and returns the receipt that stands: r, or an earlier one.
func (k *receiptKey) commitAlone(ctx context.Context, s *routed.Store, r receipt, frees bool) (standing *receipt, isEarlier bool, err error) {
	var earlier *receipt
	err = s.Write(ctx, func(d *routed.Draft) error {
		d.Frees = frees
		if err := k.addTo(d, r); err != nil {
			return err
		}
		err := d.Commit(ctx)
		if unmet, ok := errors.AsType[*routed.UnmetError](err); ok {
			earlier, err = k.foundBy(ctx, d, unmet)
		}
		return err
	})
	if earlier != nil {
		return earlier, true, err
	}
	return &r, false, err
}

// awaitEarlierSend is for a repeat that has read a receipt, and may have overtaken the commit that left it.
// It waits until that commit shows at the members' keys too, since the answer will acknowledge it.
func (u *unit) awaitEarlierSend(ctx context.Context, k *receiptKey) {
	var records []catalog.Item
	for _, key := range u.writtenKeys() {
		records = append(records, catalog.Record(key))
	}
	// The writes stand, so a failure here must not deny them.
	_ = u.store.View(ctx, func(v *routed.View) error { return v.AwaitCommit(ctx, k.item, records) })
}
