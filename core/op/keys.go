package op

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/wire"
)

var keyOps = []Op{&Get{}, &Put{}, &Delete{}}

// Get reads a key's entry.
type Get struct {
	Key string `op:"key,bytes,required"`
	// MaxAge allows an answer that old, on a get of its own. Over HTTP it is
	// Cache-Control: max-age, and the JSON form does not have it.
	MaxAge time.Duration
	// Revision asks a journal for the entry as it was just after that revision, at any size. If there was none, or its
	// expiry has passed, the answer is not_found. A member of a txn or batch cannot have it.
	Revision *int64 `op:"revision,notnull,notinmember"`
	// URLs gives a value above 4 MiB as a url. Without it, such a value gets large_value.
	URLs bool `op:"urls"`
}

// Kind implements Op.
func (*Get) Kind() string { return "get" }

// Target implements Member.
func (o *Get) Target() string { return o.Key }

// Validate implements Op.
func (o *Get) Validate() error {
	return cmp.Or(validateKey(o.Key), Point{Revision: o.Revision}.validate("revision"))
}

func (o *Get) describe() description {
	return description{reply: entryView, access: AccessRead, history: o.Revision != nil}
}

// Put stores a value, with a new version.
type Put struct {
	Key string `op:"key,bytes,required"`
	// Type is the value's media type. It defaults to application/json if the request gives the value as an object,
	// array, number or boolean.
	Type  string `op:"type" jsonschema:"maxLength=256"`
	Value string `op:"value,bytes,json,required,choice" schema:"JsonValue"`
	// TTL and Expires exclude each other. With neither, the token's default applies. Where the token has none, the key
	// does not expire, even if it had an expiry before.
	TTL     TTL       `op:"ttl,notnull"`
	Expires time.Time `op:"expires,notnull"`
	// Meta is a JSON object of the caller's own. It is stored without its white space.
	Meta           json.RawMessage `op:"meta"`
	If             Condition       `op:"if,notnull"`
	IdempotencyKey string          `op:"idempotency_key,notempty,notinmember"`
	// Upload, in place of Value, is the id of an upload whose bytes have been sent. The put gets invalid if they are
	// missing, or have another size or hash than was announced. It may be repeated after condition_failed, or once the
	// bytes have come. A repeat under an idempotency key must have the same id.
	Upload string `op:"upload,notnull,notempty,choice"`
}

// Kind implements Op.
func (*Put) Kind() string { return "put" }

// Target implements Member.
func (o *Put) Target() string { return o.Key }

// Validate implements Op.
func (o *Put) Validate() error {
	switch {
	case o.Upload != "" && o.Value != "":
		return Errorf(ErrInvalid, `give "value" or "upload", not both`)
	case len(o.Upload) > MaxIdempotencyKey:
		return Errorf(ErrInvalid, `"upload" must be the id that the operation upload has returned`)
	case o.TTL != 0 && !o.Expires.IsZero():
		return Errorf(ErrInvalid, `give "ttl" or "expires", not both`)
	case !o.Expires.IsZero() && o.Expires.UTC().Year() > 9999:
		return Errorf(ErrInvalid, `"expires" must be before the year 10000`)
	case strings.ContainsFunc(o.Type, func(r rune) bool { return r < ' ' || r > '~' }):
		return Errorf(ErrInvalid, `"type" is sent as Content-Type, so it must be printable ASCII`)
	}
	meta := wire.Compact(o.Meta)
	if len(o.Meta) > 0 && (!strings.HasPrefix(meta, "{") || !utf8.ValidString(meta)) {
		return Errorf(ErrInvalid, `"meta" (KV-Meta) must be a JSON object`)
	}
	return cmp.Or(
		validateKey(o.Key),
		within("the value", len(o.Value), MaxValue),
		within(`"type"`, len(o.Type), MaxType),
		within(`"meta"`, len(meta), MaxMeta),
		o.TTL.validate("ttl", true),
		o.If.validate(),
		validateIdempotencyKey(o.IdempotencyKey),
	)
}

func (o *Put) describe() description {
	return description{reply: storedView, access: AccessWrite, writes: true, idempotencyKey: &o.IdempotencyKey}
}

// Delete removes a key, whether or not it exists.
type Delete struct {
	Key            string    `op:"key,bytes,required"`
	If             Condition `op:"if,notnull"`
	IdempotencyKey string    `op:"idempotency_key,notempty,notinmember"`
}

// Kind implements Op.
func (*Delete) Kind() string { return "delete" }

// Target implements Member.
func (o *Delete) Target() string { return o.Key }

// Validate implements Op.
func (o *Delete) Validate() error {
	return cmp.Or(validateKey(o.Key), o.If.validate(), validateIdempotencyKey(o.IdempotencyKey))
}

func (o *Delete) describe() description {
	return description{reply: deletedView, access: AccessWrite, writes: true, idempotencyKey: &o.IdempotencyKey}
}
