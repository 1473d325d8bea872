package op

import (
	"cmp"
	"encoding/hex"
	"time"
)

var uploadOps = []Op{&Upload{}}

// Upload begins a put of a large value, which is one above 4 MiB. Its bytes then go by PUT to a signed URL, and a
// put with the upload's id commits them. Its reply is an *UploadTarget.
//
// At the limit of unfinished uploads, a new one replaces the oldest if that is over an hour old. Otherwise it gets
// rate_limited.
type Upload struct {
	Key string `op:"key,bytes,required"`
	// Size is the value's exact length in bytes.
	Size int64 `op:"size,required"`
	// SHA256, in hex, makes the URL take only bytes with this hash.
	SHA256 string `op:"sha256,notnull,notempty" jsonschema:"pattern=^[0-9a-fA-F]{64}$"`
}

// Kind implements Op.
func (*Upload) Kind() string { return "upload" }

// Validate implements Op.
func (o *Upload) Validate() error {
	if o.Size <= MaxValue {
		return Errorf(ErrInvalid, `"size" must be above %d; send a smaller value in the put itself`, MaxValue)
	}
	if hash, err := hex.DecodeString(o.SHA256); err != nil || len(hash) != 0 && len(hash) != 32 {
		return Errorf(ErrInvalid, `"sha256" must be 64 hex digits`)
	}
	return cmp.Or(validateKey(o.Key), within("the value", int(o.Size), MaxLargeValue))
}

func (*Upload) describe() description {
	// A repeat only begins another upload, and maintenance removes the one that is never committed.
	return description{reply: UploadTarget{}, access: AccessWrite, writes: true, repeatable: true}
}

// An UploadTarget is where a large value's bytes go.
type UploadTarget struct {
	// Upload is the id for the put. It serves only this key and this caller, once, within 12 hours.
	Upload string `json:"upload"`
	// URL takes the bytes by PUT, once, with no token. One that starts with a slash is under the store's own URL.
	URL string `json:"url"`
	// Headers must be sent with the bytes.
	Headers map[string]string `json:"headers"`
	// Expires is when the URL stops working.
	Expires time.Time `json:"expires"`
}
