package dynamo

import (
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/internal/base/itemkey"
	"github.com/ringkv/ringkv/store"
)

type item = map[string]types.AttributeValue

const (
	format = 1
	// largeFormat is that of an item whose value is large, which an earlier release would try to load.
	largeFormat = 2
)

// An item's attributes. It has exactly one of value, count and object. None is
// a reserved word but ttl, so expressions can name the others as they are.
const (
	attrFormat        = "fmt"
	attrVersion       = "ver"
	attrModified      = "mtime"
	attrExpires       = "xtime"
	attrTTL           = "ttl"
	attrValue         = "val"
	attrCount         = "num"
	attrObject        = "obj"
	attrObjectVersion = "objver"
	attrSize          = "bytelen"
	attrType          = "ctype"
	attrMeta          = "umeta"
	attrNote          = "note"
)

// allButValue projects an item without its bytes.
const allButValue = itemkey.PartitionName + "," + itemkey.SortName + "," + attrFormat + "," + attrVersion + "," + attrModified + "," +
	attrExpires + "," + attrCount + "," + attrObject + "," + attrObjectVersion + "," + attrSize + "," + attrType + "," + attrMeta + "," + attrNote

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func binary(s string) types.AttributeValue { return &types.AttributeValueMemberB{Value: []byte(s)} }

func keyOf(a store.Address) item {
	return item{itemkey.PartitionName: text(itemkey.Partition(a.Shard)), itemkey.SortName: text(itemkey.Sort(a.Key))}
}

// removalTime is when DynamoDB may remove an item: its expiry rounded up, plus
// a minute for readers whose clocks are slow. An item that is written already
// expired counts from its writing, since DynamoDB ignores a time five years past.
func removalTime(expires, written int64) types.AttributeValue {
	const minute = 60
	seconds := (max(expires, written) + 999) / 1000
	return number(seconds + minute)
}

// encode stores a count as a Number, so that an Update can add to it.
func encode(a store.Address, e *store.Entry) item {
	it := keyOf(a)
	it[attrFormat] = number(format)
	if e.IsLarge() {
		it[attrFormat] = number(largeFormat)
	}
	it[attrVersion] = text(e.Version)
	it[attrModified] = number(e.Modified)
	if e.Expires != 0 {
		it[attrExpires] = number(e.Expires)
		it[attrTTL] = removalTime(e.Expires, e.Modified)
	}
	count, isCount := store.ParseCount(e.Value)
	switch {
	case e.Object.Name != "":
		it[attrObject] = text(e.Object.Name)
		it[attrSize] = number(int64(e.Size))
	case isCount:
		it[attrCount] = number(count)
	default:
		it[attrValue] = binary(e.Value)
		it[attrSize] = number(int64(len(e.Value)))
	}
	for name, value := range map[string]string{attrObjectVersion: e.Object.Version, attrType: e.Type, attrMeta: e.Meta} {
		if value != "" {
			it[name] = text(value)
		}
	}
	if e.Note != "" {
		it[attrNote] = binary(e.Note)
	}
	return it
}

// stringAt returns a string, number or binary attribute, or "" if there is none.
func stringAt(it item, name string) string {
	switch v := it[name].(type) {
	case *types.AttributeValueMemberS:
		return v.Value
	case *types.AttributeValueMemberN:
		return v.Value
	case *types.AttributeValueMemberB:
		return string(v.Value)
	}
	return ""
}

func numberAt(it item, name string) int64 {
	text := stringAt(it, name)
	if text == "" {
		return 0
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func addressOf(it item) store.Address {
	return itemkey.Parse(stringAt(it, itemkey.PartitionName), stringAt(it, itemkey.SortName))
}

// decode returns nil for no item.
func decode(it item) (*store.Entry, error) {
	if len(it) == 0 {
		return nil, nil
	}
	found := numberAt(it, attrFormat)
	if found > largeFormat {
		return nil, fmt.Errorf("an item has format %d: %w", found, store.ErrNewerFormat)
	}
	if found < format {
		return nil, fmt.Errorf("%w: its item has no %q attribute, so ringkv did not write it", store.ErrDamaged, attrFormat)
	}
	e := &store.Entry{
		Key:      addressOf(it).Key,
		Value:    stringAt(it, attrValue),
		Size:     int(numberAt(it, attrSize)),
		Version:  stringAt(it, attrVersion),
		Modified: numberAt(it, attrModified),
		Expires:  numberAt(it, attrExpires),
		Type:     stringAt(it, attrType),
		Meta:     stringAt(it, attrMeta),
		Note:     stringAt(it, attrNote),
		Object:   store.Object{Name: stringAt(it, attrObject), Version: stringAt(it, attrObjectVersion)},
	}
	if count := stringAt(it, attrCount); count != "" {
		e.Value = count
		e.Size = len(count)
	}
	return e, nil
}
