package faults

import (
	"bytes"
	"maps"
	"net/http"
)

// leaveUnprocessed forwards the later half of a batch and hands the rest back. DynamoDB throttles
// a batch of which it can process nothing.
func (p *Proxy) leaveUnprocessed(r *http.Request, c Call) *reply {
	request, left, field := decode(c.Request), object{}, "UnprocessedItems"
	tables, _ := request["RequestItems"].(object)
	for name, asked := range tables {
		switch asked := asked.(type) {
		case []any:
			if half := len(asked) / 2; half > 0 {
				left[name], tables[name] = asked[:half], asked[half:]
			}
		case object:
			keys, _ := asked["Keys"].([]any)
			if half := len(keys) / 2; half > 0 {
				rest := maps.Clone(asked)
				rest["Keys"], asked["Keys"] = keys[:half], keys[half:]
				left[name], field = rest, "UnprocessedKeys"
			}
		}
	}
	if len(left) == 0 {
		return p.refuse(c, Throttle)
	}
	answer := p.pass(r, c, encode(request))
	if answer == nil || answer.status != http.StatusOK {
		return answer
	}
	body := decode(answer.body)
	body[field] = left
	return dynamoReply(http.StatusOK, body)
}

// madeUp is the partition key of an empty page's cursor. Its sort key holds the cursor that the
// query came with, as JSON.
const madeUp = "faults: empty page"

func emptyPage(c Call) *reply {
	start := encode(decode(withRealCursor(c))["ExclusiveStartKey"])
	return dynamoReply(http.StatusOK, object{
		"Items": []any{}, "Count": 0, "ScannedCount": 0,
		"LastEvaluatedKey": object{"pk": object{"S": madeUp}, "sk": object{"S": string(start)}},
	})
}

// withRealCursor returns the call's body, with a made-up cursor replaced by the one that it holds.
func withRealCursor(c Call) []byte {
	if c.Op != "Query" || !bytes.Contains(c.Request, []byte(madeUp)) {
		return c.Request
	}
	request := decode(c.Request)
	cursor, _ := request["ExclusiveStartKey"].(object)
	sortKey, _ := cursor["sk"].(object)
	held, _ := sortKey["S"].(string)
	delete(request, "ExclusiveStartKey")
	if start := decode([]byte(held)); len(start) > 0 {
		request["ExclusiveStartKey"] = start
	}
	return encode(request)
}
