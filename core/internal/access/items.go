package access

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/internal/base/keyspace"
)

// These name the entries in keyspace.Access, and are part of the stored format.

// trustItem holds a storedTrust.
func trustItem() catalog.Item { return catalog.Item{Space: keyspace.Access, Key: "trust"} }

// mintedItem holds a storedMint, until its token expires.
func mintedItem(secret Hash) catalog.Item { return hashedItem("minted/", secret) }

// endItem holds nothing. Each token.end of a subject gives it a new version.
func endItem(identity string) catalog.Item {
	return hashedItem("ended/", sha256.Sum256([]byte(identity)))
}

// rateItem holds the count of an identity's writes in one minute since 1970.
func rateItem(identity string, minute int64) catalog.Item {
	item := hashedItem("rate/", sha256.Sum256([]byte(identity)))
	item.Key += "/" + strconv.FormatInt(minute, 10)
	return item
}

func hashedItem(kind string, hash Hash) catalog.Item {
	return catalog.Item{Space: keyspace.Access, Key: kind + hex.EncodeToString(hash[:])}
}
