package op

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

var groupOps = []Op{&Check{}, &Txn{}, &Batch{}}

// Check demands a condition of a key and changes nothing. It is for use in a txn.
type Check struct {
	Key string    `op:"key,bytes,required"`
	If  Condition `op:"if,required"`
}

// Kind implements Op.
func (*Check) Kind() string { return "check" }

// Target implements Member.
func (o *Check) Target() string { return o.Key }

// Validate implements Op.
func (o *Check) Validate() error {
	if o.If.IsZero() {
		return Errorf(ErrInvalid, `check needs "if"`)
	}
	return cmp.Or(validateKey(o.Key), o.If.validate())
}

func (*Check) describe() description {
	return description{reply: keyedView, access: AccessRead}
}

// Txn runs its members in order, all or none, as if alone. Each member sees the earlier ones. If the reply would
// be too large, it gets too_large and nothing is written. Its reply is a *Results.
//
// Its size is limited, and keys under an index or a journal count more. The manual's page of limits has the rule.
type Txn struct {
	Ops            []Member `op:"ops,required" jsonschema:"maxItems=1000"`
	IdempotencyKey string   `op:"idempotency_key,notempty,notinmember"`
}

// Kind implements Op.
func (*Txn) Kind() string { return "txn" }

// Validate implements Op.
func (o *Txn) Validate() error {
	return cmp.Or(validateMembers(o.Ops), validateIdempotencyKey(o.IdempotencyKey))
}

func (o *Txn) describe() description {
	return description{reply: Results{}, access: AccessRead, writes: anyWrites(o.Ops), largeReply: true, idempotencyKey: &o.IdempotencyKey}
}

// Batch runs its members independently, in order per key. Its reply is an *Outcomes.
//
// A malformed or oversized member refuses the whole request, and nothing runs. A member whose result does not fit
// the reply gets too_large. A member gets unavailable if time runs out before it starts, or if an earlier member
// on its key has failed with a 5xx, so that both can be sent again in order.
type Batch struct {
	Ops []Member `op:"ops,required" jsonschema:"maxItems=1000"`
	// IdempotencyKey covers each member by its place. To retry, send the whole batch again: only the members without
	// an answer run.
	IdempotencyKey string `op:"idempotency_key,notempty,notinmember"`
}

// Kind implements Op.
func (*Batch) Kind() string { return "batch" }

// Validate implements Op.
func (o *Batch) Validate() error {
	return cmp.Or(validateMembers(o.Ops), validateIdempotencyKey(o.IdempotencyKey))
}

func (o *Batch) describe() description {
	return description{reply: Outcomes{}, access: AccessRead, writes: anyWrites(o.Ops), largeReply: true, idempotencyKey: &o.IdempotencyKey}
}

func anyWrites(ops []Member) bool {
	return slices.ContainsFunc(ops, func(m Member) bool { return Describe(m).Writes })
}

// At returns err as the fault of the member at the given place.
func At(place int, err error) *Error {
	e := *AsError(err)
	e.Member = &place
	e.Message = fmt.Sprintf("member %d: %s", place, e.Message)
	return &e
}

func tooManyMembers() error {
	return Errorf(ErrTooLarge, `"ops" holds more than the limit of %d operations`, MaxMembers)
}

func validateMembers(ops []Member) error {
	if len(ops) > MaxMembers {
		return tooManyMembers()
	}
	for i, member := range ops {
		if err := validateMember(member); err != nil {
			return At(i, err)
		}
	}
	return nil
}

func validateMember(member Member) error {
	if member == nil {
		return Errorf(ErrInvalid, "it is nil")
	}
	if !isListed(member) {
		return Errorf(ErrInvalid, "%T is not an operation of package op", member)
	}
	request := reflect.ValueOf(member).Elem()
	for _, d := range declarations(request.Type(), inRequest) {
		if !d.is(notInMember) || request.FieldByIndex(d.index).IsZero() {
			continue
		}
		if d.name == idempotencyField {
			return Errorf(ErrInvalid, `%q belongs beside "ops", not in a member`, d.name)
		}
		return Errorf(ErrInvalid, `a %s with %q cannot be a member; send it by itself`, member.Kind(), d.name)
	}
	return member.Validate()
}

// members is the field "ops".
type members []Member

func (ms *members) appendTo(b []byte) (_ []byte, err error) {
	b = append(b, '[')
	for i, member := range *ms {
		if i > 0 {
			b = append(b, ',')
		}
		b, err = appendOp(b, member)
		if err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

// decode takes members one by one, so that a million of them cost no memory.
func (ms *members) decode(data []byte) error {
	list := newDecoder(data)
	if start, err := list.ReadToken(); err != nil || start.Kind() != '[' {
		return errors.New("must be a list of operations")
	}
	form := Form{}
	for i := 0; list.PeekKind() != ']'; i++ {
		if i == MaxMembers {
			return tooManyMembers()
		}
		if err := form.readNext(list, data); err != nil {
			return At(i, err)
		}
		member, err := form.member()
		if err != nil {
			return At(i, err)
		}
		*ms = append(*ms, member)
	}
	return nil
}

// member decodes the form as a member of a txn or a batch.
func (form Form) member() (Member, error) {
	o, err := form.blank()
	if err != nil {
		return nil, err
	}
	member, ok := o.(Member)
	if !ok {
		return nil, Errorf(ErrInvalid, `%s cannot be a member of "ops"; get, put, delete, incr, touch, patch and check can`, o.Kind())
	}
	return member, form.Fill(member)
}
