// Package newbucket names the one case in which a missing object is not lost: for some minutes
// after a bucket's versioning is switched on, as in a first deploy, S3 may deny having an object
// that it has just stored.
package newbucket

import (
	"errors"
	"time"
)

// SettlingTime is how long that can last, by AWS's guide.
const SettlingTime = 15 * time.Minute

// ErrNotVisible means that an object is missing, and younger than SettlingTime. Callers get its
// text with a 503, and ringkv check knows it by that.
var ErrNotVisible = errors.New("S3 does not show the value's object yet, as happens in a new bucket's first 15 minutes")
