package dynamo

import (
	"context"
	"errors"
	"math/big"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/store"
)

// Update implements store.Updater. It is never sent twice.
func (s *Store) Update(ctx context.Context, u store.Update) (*store.Entry, error) {
	var updated item
	err := send(ctx, u.Call, never, func(ctx context.Context) error {
		out, err := s.db.UpdateItem(ctx, s.updateInput(u))
		if err == nil {
			updated = out.Attributes
		}
		return err
	})
	if errors.Is(err, store.ErrOutcomeUnknown) && u.Add != nil {
		// As for a commit, finding the new version proves that it applied.
		found, _ := s.Get(ctx, store.Read{Call: u.Call, Addresses: []store.Address{u.Address}})
		if len(found) > 0 && found[0] != nil && found[0].Version == u.Add.Version {
			return found[0], nil
		}
	}
	if err != nil {
		return nil, conditionError(err)
	}
	return decode(updated)
}

func (s *Store) updateInput(u store.Update) *dynamodb.UpdateItemInput {
	now := u.Now()
	condition, values := expression(u.If, now)
	// The caller must see an item of a higher format before anything is written to it.
	*condition += " AND " + attrFormat + " = :format"
	values[":format"] = number(format)
	var update string
	var names map[string]string
	switch {
	case u.Add != nil:
		update = "SET " + attrCount + " = " + attrCount + " + :by, " + attrVersion + " = :version, " + attrModified + " = :now"
		values[":by"] = number(u.Add.By)
		values[":version"] = text(u.Add.Version)
		// A condition cannot add, so the bounds on the sum become bounds on the old count.
		*condition += " AND " + attrCount + " BETWEEN :low AND :high"
		values[":low"] = difference(u.Add.Min, u.Add.By)
		values[":high"] = difference(u.Add.Max, u.Add.By)
	case u.Expires == 0:
		update = "REMOVE " + attrExpires + ", #ttl"
		names = map[string]string{"#ttl": attrTTL}
	default:
		update = "SET " + attrExpires + " = :expires, #ttl = :ttl"
		names = map[string]string{"#ttl": attrTTL}
		values[":expires"] = number(u.Expires)
		values[":ttl"] = removalTime(u.Expires, now)
	}
	return &dynamodb.UpdateItemInput{
		TableName:                           s.table,
		Key:                                 keyOf(u.Address),
		UpdateExpression:                    &update,
		ConditionExpression:                 condition,
		ExpressionAttributeNames:            names,
		ExpressionAttributeValues:           values,
		ReturnValues:                        types.ReturnValueAllNew,
		ReturnValuesOnConditionCheckFailure: allOld,
	}
}

// difference may pass 64 bits, which a DynamoDB number holds.
func difference(a, b int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: new(big.Int).Sub(big.NewInt(a), big.NewInt(b)).String()}
}
