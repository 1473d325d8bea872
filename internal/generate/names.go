//go:build derive

package main

import (
	"cmp"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// The names in the OpenAPI file become those of classes and methods in the clients that users
// generate, so they must stay. A new operation needs no row here.

// operationIDs holds the ids that differ from what operationID would make of the name.
var operationIDs = map[string]string{
	"get":           "getEntry",
	"put":           "putEntry",
	"delete":        "deleteEntry",
	"incr":          "incrEntry",
	"touch":         "touchEntry",
	"patch":         "patchEntry",
	"check":         "checkEntry",
	"upload":        "beginUpload",
	"txn":           "runTxn",
	"batch":         "runBatch",
	"list":          "listEntries",
	"count":         "countEntries",
	"purge":         "purgeEntries",
	"query":         "queryIndex",
	"index.list":    "listIndexes",
	"history":       "readHistory",
	"changes":       "readChanges",
	"revert":        "revertChanges",
	"journal.list":  "listJournals",
	"journal.erase": "eraseHistory",
	"token.list":    "listTokens",
	"trust.list":    "listTrustRules",
	"ring":          "showRing",
}

// schemaNames holds the schemas that are not named after their Go types.
// Types that share a name must have the same fields.
var schemaNames = map[string]string{
	"TxnRequest":           "GroupRequest",
	"BatchRequest":         "GroupRequest",
	"IndexCreateRequest":   "IndexDefinition",
	"IndexDropRequest":     "Named",
	"JournalCreateRequest": "JournalDefinition",
	"JournalDropRequest":   "Named",
	"JournalEraseRequest":  "KeyedCursor",
	"TokenCreateRequest":   "TokenRequest",
	"TokenRotateRequest":   "RotateRequest",
	"TokenRevokeRequest":   "Named",
	"TrustDropRequest":     "Named",

	"Change":      "NodeChange",
	"ChangesPage": "Changes",
	"Erased":      "KeyedCursor",
	"HistoryPage": "History",
	"KeyChange":   "Change",
	"Point":       "Moment",
	"Progress":    "Maintenance",
	"RawMessage":  "JsonObject",
	"Refused":     "Refusal",
	"RingState":   "Ring",
	"Totals":      "Count",
}

// schemaOfField holds the schemas of the fields that mean the same wherever they stand.
var schemaOfField = map[string]string{
	"cursor":          "Cursor",
	"idempotency_key": "IdempotencyKey",
	"limit":           "Limit",
	"revision":        "Revision",
}

// operationID makes rotateToken of token.rotate.
func operationID(o op.Operation) string {
	id := o.Name
	if noun, verb, ok := strings.Cut(o.Name, "."); ok {
		id = verb + capitalized(noun)
	}
	return cmp.Or(operationIDs[o.Name], id)
}

func schemaName(goName string) string { return cmp.Or(schemaNames[goName], goName) }
