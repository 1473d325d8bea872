package op

import "cmp"

var updateOps = []Op{&Incr{}, &Touch{}}

// Incr adds to a count: a 64-bit integer in plain decimal, which starts from 0.
type Incr struct {
	Key string `op:"key,bytes,required"`
	// By is 1 by default.
	By *int64 `op:"by"`
	// Min and Max bound the result. Past either, the count stays as it is.
	Min *int64 `op:"min"`
	Max *int64 `op:"max"`
	// TTL applies only if the key is created.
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

func (*Incr) describe() description {
	return description{reply: counterView, access: AccessWrite, writes: true}
}

// Touch changes a live key's expiry, and nothing else: its version stays.
type Touch struct {
	Key            string    `op:"key,bytes,required"`
	TTL            TTL       `op:"ttl,required"`
	If             Condition `op:"if,notnull"`
	IdempotencyKey string    `op:"idempotency_key,notempty,notinmember"`
	// Values, if false, leaves the value out of the reply. A value above 4 MiB needs that.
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

func (*Touch) describe() description {
	return description{reply: summaryView, access: AccessWrite, writes: true, largeReply: true}
}
