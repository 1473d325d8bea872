//go:build derive

package op

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// This file shows the descriptions to internal/generate. Nothing else is built with its tag,
// so these names are no part of the package's API.

// An Operation is all that is declared of one kind of operation.
type Operation struct {
	Name   string
	Family string
	// Type is the operation's struct.
	Type    reflect.Type
	Request Shape
	Reply   Shape
}

// A Shape is a JSON object.
type Shape struct {
	// Name is that of a view, or else of the Go type.
	Name string
	// Type is the struct whose comment describes it.
	Type   reflect.Type
	Fields []Field
}

// A Field is one field of a Shape.
type Field struct {
	Name string
	// Declared is the Go field, which stands in the struct Owner.
	Declared reflect.StructField
	Owner    reflect.Type
	// These are its traits.
	Required, Bytes, NotInMember, Choice, InSeconds bool
}

// Operations returns every operation, in the manual's order.
func Operations() (all []Operation) {
	for _, family := range families {
		for _, o := range family.ops {
			t := reflect.TypeOf(o).Elem()
			all = append(all, Operation{
				Name:    o.Kind(),
				Family:  family.name,
				Type:    t,
				Request: RequestShape(t),
				Reply:   replyShape(o.describe().reply),
			})
		}
	}
	return all
}

// Statuses returns the HTTP status of every code.
func Statuses() map[Code]int { return maps.Clone(statuses) }

// RequestShape returns the shape of a struct in a request.
func RequestShape(t reflect.Type) Shape { return shapeOf(t, inRequest) }

// ReplyShape returns the shape of a struct in a reply.
func ReplyShape(t reflect.Type) Shape { return replyShape(reflect.Zero(t).Interface()) }

func replyShape(reply any) Shape {
	switch reply := reply.(type) {
	case *view:
		return reply.shape()
	case Entry:
		return summaryView.shape()
	case Result:
		return resultView.shape()
	case Token:
		return tokenView.shape()
	case Index:
		shape := shapeOf(reflect.TypeFor[listedIndex](), inReply)
		return Shape{Name: "Index", Type: reflect.TypeOf(reply), Fields: shape.Fields}
	}
	return shapeOf(reflect.TypeOf(reply), inReply)
}

func shapeOf(t reflect.Type, in direction) Shape {
	shape := Shape{Name: t.Name(), Type: t}
	for _, d := range declarations(t, in) {
		// resultJSON declares key64 right after key.
		if last := len(shape.Fields) - 1; last >= 0 && strings.TrimSuffix(d.name, "64") == shape.Fields[last].Name {
			shape.Fields[last].Bytes = true
			continue
		}
		owner := t
		if embedded := d.index[:len(d.index)-1]; len(embedded) > 0 {
			owner = t.FieldByIndex(embedded).Type
		}
		shape.Fields = append(shape.Fields, Field{
			Name:        d.name,
			Declared:    t.FieldByIndex(d.index),
			Owner:       owner,
			Required:    d.is(required),
			Bytes:       d.is(anyBytes),
			NotInMember: d.is(notInMember),
			Choice:      d.is(choice),
			InSeconds:   d.is(inSeconds),
		})
	}
	return shape
}

func (v *view) shape() Shape {
	whole := shapeOf(reflect.TypeOf(v.of), inReply)
	if v.or != nil {
		whole.Fields = either(whole.Fields, shapeOf(reflect.TypeOf(v.or), inReply).Fields)
	}
	for _, name := range slices.Concat(v.always, v.only, v.never) {
		if !hasField(whole.Fields, name) {
			panic("op: the view " + v.name + " names the unknown field " + name)
		}
	}
	shape := Shape{Name: v.name, Type: whole.Type}
	for _, f := range whole.Fields {
		if slices.Contains(v.never, f.Name) || v.only != nil && !slices.Contains(v.only, f.Name) {
			continue
		}
		f.Required = f.Required || slices.Contains(v.always, f.Name)
		shape.Fields = append(shape.Fields, f)
	}
	return shape
}

// either returns the fields of two replies, which their required fields tell apart.
func either(first, second []Field) (fields []Field) {
	for _, f := range slices.Concat(first, second) {
		if !hasField(fields, f.Name) {
			f.Choice = f.Required
			f.Required = false
			fields = append(fields, f)
		}
	}
	return fields
}

func hasField(fields []Field, name string) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Name == name })
}
