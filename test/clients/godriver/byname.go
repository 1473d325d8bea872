package main

import (
	"context"
	"reflect"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// methodName returns, in lower case, the name that the protocol's rule gives an operation's method.
func methodName(kind string) string {
	noun, verb, _ := strings.Cut(kind, ".")
	switch {
	case verb != "list":
		return verb + noun
	case strings.HasSuffix(noun, "x"):
		return noun + "es"
	}
	return noun + "s"
}

// callByName calls the client's method for an operation. It takes the operation, its first field, or neither.
func (d *driver) callByName(ctx context.Context, o op.Op) (any, error) {
	name := methodName(o.Kind())
	for method, bound := range reflect.ValueOf(d.kv).Methods() {
		if !strings.EqualFold(method.Name, name) {
			continue
		}
		arguments := []reflect.Value{reflect.ValueOf(ctx)}
		if bound.Type().NumIn() > 1 {
			argument := reflect.ValueOf(o).Elem()
			if bound.Type().In(1) != argument.Type() {
				argument = argument.Field(0)
			}
			arguments = append(arguments, argument)
		}
		results := bound.Call(arguments)
		err, _ := results[1].Interface().(error)
		if results[0].Kind() == reflect.Slice {
			return object{name: results[0].Interface()}, err
		}
		return results[0].Interface(), err
	}
	return nil, op.Errorf(op.ErrInternal, "the client has no method for %s", o.Kind())
}
