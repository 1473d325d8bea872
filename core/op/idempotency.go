package op

import "unicode/utf8"

const idempotencyField = "idempotency_key"

// IdempotencyKey returns a pointer to o's idempotency key, or nil if o takes none.
//
// The key makes a write apply once: a repeat within 24 hours gets the first answer.
func IdempotencyKey(o Op) *string {
	if !isListed(o) {
		return nil
	}
	return o.describe().idempotencyKey
}

func validateIdempotencyKey(key string) error {
	if !utf8.ValidString(key) {
		return Errorf(ErrInvalid, `"idempotency_key" (Idempotency-Key) must be UTF-8`)
	}
	return within(`"idempotency_key"`, len(key), MaxIdempotencyKey)
}
