package dynamo

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/store"
)

const allOld = types.ReturnValuesOnConditionCheckFailureAllOld

// Commit implements store.Store. One put or delete is one plain call, a loose
// commit is batch calls, and anything else one transaction.
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	writes, err := s.offload(ctx, c)
	if err != nil {
		return err
	}
	c.Writes = writes
	switch {
	case len(writes) == 0:
		return nil
	case len(writes) > 1 && c.Loose:
		return s.writeLoosely(ctx, c)
	case len(writes) == 1 && writes[0].Action != store.Check:
		err = s.writeOne(ctx, c)
	default:
		err = s.transact(ctx, c)
	}
	if errors.Is(err, store.ErrOutcomeUnknown) && s.hasApplied(ctx, c) {
		return nil
	}
	return conditionError(err)
}

// replacesOneVersion reports whether w can apply only once.
func replacesOneVersion(w store.Write) bool {
	return len(w.If.Versions) == 1 && (w.Action == store.Delete || w.Entry.Version != w.If.Versions[0])
}

func (s *Store) writeOne(ctx context.Context, c store.Commit) error {
	w := c.Writes[0]
	again := never
	if replacesOneVersion(w) {
		again = identical
	}
	return send(ctx, c.Call, again, func(ctx context.Context) (err error) {
		condition, values := expression(w.If, c.Now())
		if w.Action == store.Put {
			_, err = s.db.PutItem(ctx, &dynamodb.PutItemInput{
				TableName: s.table, Item: encode(w.Address, w.Entry),
				ConditionExpression: condition, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: allOld,
			})
		} else {
			_, err = s.db.DeleteItem(ctx, &dynamodb.DeleteItemInput{
				TableName: s.table, Key: keyOf(w.Address),
				ConditionExpression: condition, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: allOld,
			})
		}
		return err
	})
}

// transact repeats the very same request while a send is in doubt, so that its token makes it
// apply once. After a mere refusal the conditions get the present time, and so a new token.
func (s *Store) transact(ctx context.Context, c store.Commit) error {
	var input *dynamodb.TransactWriteItemsInput
	inDoubt := false
	return send(ctx, c.Call, identical, func(ctx context.Context) error {
		if !inDoubt {
			input = s.transaction(c)
		}
		_, err := s.db.TransactWriteItems(ctx, input)
		if err != nil && outcomeOf(err) == unknown {
			inDoubt = true
		}
		return err
	})
}

func (s *Store) transaction(c store.Commit) *dynamodb.TransactWriteItemsInput {
	input := &dynamodb.TransactWriteItemsInput{ClientRequestToken: aws.String(rand.Text())}
	now := c.Now()
	for _, w := range c.Writes {
		var action types.TransactWriteItem
		condition, values := expression(w.If, now)
		switch w.Action {
		case store.Put:
			action.Put = &types.Put{
				TableName: s.table, Item: encode(w.Address, w.Entry),
				ConditionExpression: condition, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: allOld,
			}
		case store.Delete:
			action.Delete = &types.Delete{
				TableName: s.table, Key: keyOf(w.Address),
				ConditionExpression: condition, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: allOld,
			}
		default:
			if condition == nil { // DynamoDB wants one
				condition = aws.String(exists + " OR NOT " + exists)
			}
			action.ConditionCheck = &types.ConditionCheck{
				TableName: s.table, Key: keyOf(w.Address),
				ConditionExpression: condition, ExpressionAttributeValues: values, ReturnValuesOnConditionCheckFailure: allOld,
			}
		}
		input.TransactItems = append(input.TransactItems, action)
	}
	return input
}

// conditionError translates DynamoDB's two ways of failing a condition, and passes other errors on.
func conditionError(err error) error {
	met := map[int]item{}
	if plain, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		met[0] = plain.Item
	}
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok && outcomeOf(err) == rejected {
		for i, reason := range cancelled.CancellationReasons {
			if aws.ToString(reason.Code) == "ConditionalCheckFailed" {
				met[i] = reason.Item
			}
		}
	}
	if len(met) == 0 {
		return err
	}
	failure := &store.ConditionError{Failed: map[int]*store.Entry{}}
	for i, it := range met {
		e, err := decode(it)
		if err != nil {
			return err
		}
		failure.Failed[i] = e
	}
	return failure
}
