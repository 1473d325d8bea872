package op

import "cmp"

var updateOps = []Op{&Incr{}, &Touch{}}

// Incr adds to a count: a 64-bit integer in plain decimal, which starts from 0. Any other value, even 007, gets
// not_a_number. A key that exists keeps its expiry, type and meta.
type Incr struct {
	Key string `op:"key,bytes,required"`
	// By is what to add, 1 by default. It may be negative.
	By *int64 `op:"by"`
	// Min is the lowest result that is allowed. A lower one gets out_of_range, and changes nothing.
	Min *int64 `op:"min"`
	// Max is the highest result that is allowed. A higher one, or an overflow, gets out_of_range, and changes nothing.
	Max *int64 `op:"max"`
	// TTL, or else the token's default, applies only if the key is created.
	TTL            TTL    `op:"ttl,notnull"`
	IdempotencyKey string `op:"idempotency_key,notempty,notinmember"`
}

// Kind implements Op.
func (*Incr) Kind() string { return "incr" }

// Target implements Member.
func (o *Incr) Target() string { return o.Key }

// Validate implements Op.
func (o *Incr) Validate() error {
	if o.Min != nil && o.Max != nil && *o.Min > *o.Max {
		return Errorf(ErrInvalid, `"min" is above "max"`)
	}
	return cmp.Or(validateKey(o.Key), o.TTL.validate("ttl", false), validateIdempotencyKey(o.IdempotencyKey))
}

func (o *Incr) describe() description {
	return description{reply: counterView, access: AccessWrite, writes: true, idempotencyKey: &o.IdempotencyKey}
}

// Touch changes a live key's expiry, and nothing else. Its version and the time of its write stay. A missing key
// gets not_found, or condition_failed if the request has a condition.
type Touch struct {
	Key            string    `op:"key,bytes,required"`
	TTL            TTL       `op:"ttl,required"`
	If             Condition `op:"if,notnull"`
	IdempotencyKey string    `op:"idempotency_key,notempty,notinmember"`
	// Values, if false, leaves the value out of the reply. A value above 4 MiB needs that, or it gets large_value.
	Values *bool `op:"values"`
}

// Kind implements Op.
func (*Touch) Kind() string { return "touch" }

// Target implements Member.
func (o *Touch) Target() string { return o.Key }

// Validate implements Op.
func (o *Touch) Validate() error {
	if o.TTL == 0 {
		return Errorf(ErrInvalid, `touch needs "ttl"`)
	}
	return cmp.Or(validateKey(o.Key), o.TTL.validate("ttl", false), o.If.validate(), validateIdempotencyKey(o.IdempotencyKey))
}

func (o *Touch) describe() description {
	return description{reply: summaryView, access: AccessWrite, writes: true, largeReply: true, idempotencyKey: &o.IdempotencyKey}
}
