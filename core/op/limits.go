package op

import (
	"time"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// The limits, which are the same on every engine. Sizes are in bytes.
const (
	MaxKey      = 512
	MaxValue    = 4 << 20
	MaxMeta     = 1 << 10
	MaxType     = 256
	MaxName     = 64
	MaxNodes    = 64
	MaxIndexes  = 16
	MaxJournals = 16
	// MaxLargeValue bounds a large value, which is one above MaxValue. MaxUploads bounds an identity's unfinished ones.
	MaxLargeValue = 1 << 30
	MaxUploads    = 100
	// MaxGrants bounds the grants of a token or a trust rule, and MaxRules a store's trust rules.
	MaxGrants = 16
	MaxRules  = 32
	// MaxSubject bounds the subject of a minted token or a JWT.
	MaxSubject = 256
	MaxJWT     = 8 << 10
	// MaxKeySet bounds an issuer's JSON Web Key Set, and its discovery document.
	MaxKeySet = 256 << 10
	// MaxField bounds an indexed field, or the sum of an index's fields.
	MaxField = 256
	// MaxElements bounds the distinct elements of an array under an index with Each.
	MaxElements = 16
	// MaxBriefValue is the longest value in an Error's Current, and in the repeat of a reply.
	MaxBriefValue     = 1 << 10
	MaxIdempotencyKey = 256
	// MaxMembers bounds the operations in a batch or txn, and MaxPage the entries on a page.
	MaxMembers = 1000
	MaxPage    = 1000
	// MaxTxn counts one for each distinct key, each journal that is written, and an
	// idempotency key. A written key adds two for a journal and for each index, or 32 for one with Each.
	MaxTxn     = 50
	MaxRequest = MaxValue + 64<<10
	// MaxReply is counted after Lambda has escaped the reply once more.
	MaxReply = wire.MaxReply
	// MaxWait bounds how long Changes holds an empty reply.
	MaxWait = 25 * time.Second
)

func within(what string, size, limit int) error {
	if size > limit {
		return Errorf(ErrTooLarge, "%s is %d bytes, and the limit is %s", what, size, wire.Bytes(limit))
	}
	return nil
}
