package dynamo

import (
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ringkv/ringkv/store"
)

// The parts of which conditions are made.
const (
	exists       = "attribute_exists(" + attrVersion + ")"
	neverExpires = "attribute_not_exists(" + attrExpires + ")"
	notExpired   = "(" + neverExpires + " OR " + attrExpires + " > :now)"
	absent       = "attribute_not_exists(" + attrVersion + ") OR " + attrExpires + " <= :now"
	sameExpiry   = attrExpires + " = :expires AND " + attrExpires + " > :now"
)

// expression returns a condition in DynamoDB's language, or nil if it always holds. Users'
// text goes only into the values, and DynamoDB refuses a value that is not used.
func expression(c store.Condition, now int64) (condition *string, values item) {
	switch c.Kind {
	case store.Always:
		return nil, nil
	case store.Absent:
		return aws.String(absent), item{":now": number(now)}
	}
	version, values := versionExpression(c.Versions)
	var expiry string
	switch {
	case c.Kind == store.Present:
		expiry = notExpired
		values[":now"] = number(now)
	case c.Expires == 0:
		expiry = neverExpires
	default:
		expiry = sameExpiry
		values[":now"] = number(now)
		values[":expires"] = number(c.Expires)
	}
	return aws.String(version + " AND " + expiry), values
}

// versionExpression demands one of the versions, or any if there are none.
func versionExpression(versions []string) (condition string, values item) {
	values = item{}
	if len(versions) == 0 {
		return exists, values
	}
	names := make([]string, len(versions))
	for i, version := range versions {
		names[i] = ":v" + strconv.Itoa(i)
		values[names[i]] = text(version)
	}
	return attrVersion + " IN (" + strings.Join(names, ", ") + ")", values
}
