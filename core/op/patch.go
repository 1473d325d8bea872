package op

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/wire"
)

var patchOps = []Op{&Patch{}}

// Patch changes part of a value that is a JSON object, atomically. Any other value gets not_an_object. The key
// keeps its type and meta. Fields that do not change keep their order, digits and white space, and new fields go
// last. Its reply is that of a Get.
type Patch struct {
	Key string `op:"key,bytes,required"`
	// Merge is a JSON merge patch (RFC 7396), and must be an object. In it, null removes a field, an object is merged
	// into an object, and anything else replaces the field, including an array.
	Merge json.RawMessage `op:"merge,notnull"`
	// Add applies after Merge. A field that is not an integer, even 1.0 or null, gets not_a_number. So do two likely
	// mistakes: `a.b` where a field is named "a.b" (use Escapes), and `l[0]` where "l" is an array (no path reaches
	// into an array). If you do mean a new field, create it with Merge.
	Add Additions `op:"add,notnull"`
	// Upsert starts a missing key as {}, of type application/json, with TTL or the token's default. Without it, a
	// missing key gets not_found.
	Upsert bool `op:"upsert"`
	// TTL, if set, replaces the key's expiry. Otherwise the key keeps its expiry.
	TTL            TTL       `op:"ttl,notnull"`
	If             Condition `op:"if,notnull"`
	IdempotencyKey string    `op:"idempotency_key,notempty,notinmember"`
	// Escapes makes `\.` in a path of Add a dot in a name, and `\\` a backslash. Any other backslash is then refused.
	Escapes bool `op:"escapes"`
	// Values, if false, leaves the value out of the reply.
	Values *bool `op:"values"`
}

// Additions maps dotted paths to what to add to the integers there. A missing field counts from 0.
type Additions map[string]int64

// Kind implements Op.
func (*Patch) Kind() string { return "patch" }

// Target implements Member.
func (o *Patch) Target() string { return o.Key }

// Validate implements Op.
func (o *Patch) Validate() error {
	if err := within(`"merge"`, len(o.Merge), MaxValue); err != nil {
		return err
	}
	switch {
	case len(o.Merge) == 0 && len(o.Add) == 0:
		return Errorf(ErrInvalid, `patch needs "merge" or "add"`)
	case len(o.Merge) > 0 && (!strings.HasPrefix(wire.Compact(o.Merge), "{") || !utf8.Valid(o.Merge)):
		if wire.IsTooDeep(wire.Unmarshal(o.Merge, new(json.RawMessage))) {
			return Errorf(ErrTooLarge, `"merge" (the body of a PATCH) is nested more than 10,000 deep`)
		}
		return Errorf(ErrInvalid, `"merge" (the body of a PATCH) must be a JSON object, such as {"name":"Ada","old":null}`)
	}
	return cmp.Or(
		validateKey(o.Key),
		o.Add.validate(o.Escapes),
		o.TTL.validate("ttl", true),
		o.If.validate(),
		validateIdempotencyKey(o.IdempotencyKey),
	)
}

func (o *Patch) describe() description {
	return description{reply: summaryView, access: AccessWrite, writes: true, largeReply: true, idempotencyKey: &o.IdempotencyKey}
}

func (a Additions) validate(escapes bool) error {
	if len(a) > MaxMembers {
		return Errorf(ErrTooLarge, `"add" holds more than the limit of %d paths`, MaxMembers)
	}
	for _, path := range slices.Sorted(maps.Keys(a)) {
		if err := validatePath(`each name in "add"`, path, escapes); err != nil {
			return err
		}
		for i := range len(path) {
			if _, both := a[path[:i]]; both && path[i] == '.' {
				return Errorf(ErrInvalid, `"add" has both %q and %q, and a number has no fields`, path[:i], path)
			}
		}
	}
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Additions) UnmarshalJSON(raw []byte) (err error) {
	malformed := errors.New(`must map dotted paths to whole numbers that fit 64 bits, such as {"stats.wins":1}`)
	var given map[string]json.RawMessage
	if wire.Unmarshal(raw, &given) != nil {
		return malformed
	}
	*a = make(Additions, len(given))
	for path, number := range given {
		(*a)[path], err = strconv.ParseInt(string(number), 10, 64)
		if err != nil {
			return malformed
		}
	}
	return nil
}
