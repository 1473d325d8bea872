package op_test

import (
	"reflect"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

// An operation that took the field but did not describe it would be applied twice.
func TestEveryIdempotencyKeyIsFound(t *testing.T) {
	for _, kind := range op.Kinds() {
		o, err := op.New(kind)
		if err != nil {
			t.Fatal(err)
		}
		var want *string
		if field := reflect.ValueOf(o).Elem().FieldByName("IdempotencyKey"); field.IsValid() {
			want = field.Addr().Interface().(*string)
		}
		if op.IdempotencyKey(o) != want {
			t.Errorf("the description of %s does not point to its idempotency key", kind)
		}
	}
}
