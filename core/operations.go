package core

import (
	"context"
	"reflect"
	"slices"

	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
)

// operations returns the row of every operation. One that has none is refused.
// A row only names the function that runs it: op.Describe tells what it needs and does.
func operations() table {
	rows := []anyRow{
		member(getMember).alone(pipelined((*Request).get)),
		member(putMember),
		member(deleteMember),
		member(incrMember),
		member(touchMember),
		member(patchMember),
		member(checkMember),
		request((*Manager).upload),
		request((*Manager).txn),
		request((*Manager).batch),
		request((*Manager).list),
		request((*Manager).count),
		request((*Manager).purge).logged("purge", purgeSubject),
		request((*Manager).query),
		request((*Manager).history),
		pipelined((*Request).changes),
		request((*Manager).revert),
		request((*Manager).ring),
		request((*Manager).maintain).logged(adminWrite, func(*op.Maintain) string { return "" }).forSchedule(),
	}
	return newTable(slices.Concat(rows, indexRows(), journalRows(), tokenRows(), trustRows())...)
}

const adminWrite = "admin write"

// A table holds rows by the exact type of their operation.
type table map[reflect.Type]*row

func newTable(rows ...anyRow) table {
	t := table{}
	for _, r := range rows {
		t[r.untyped().of] = r.untyped()
	}
	return t
}

func (t table) rowOf(o op.Op) *row { return t[reflect.TypeOf(o)] }

func (t table) memberOf(o op.Member) write.Member { return t.rowOf(o).member(o) }

// A row is how core runs one kind of operation.
type row struct {
	of  reflect.Type
	run func(*Request, context.Context, op.Op) (any, error)
	// member is set for an operation on one key.
	member func(op.Member) write.Member
	// logAs, if set, is the message of the line that tells who did it, to what subject.
	logAs   string
	subject func(op.Op) string
	// scheduled lets an invocation without a token run it, also in a message.
	scheduled bool
}

// An anyRow is a rowFor of any operation.
type anyRow interface{ untyped() *row }

// A rowFor builds the row of the operation O, and has the compiler check the row's functions against it.
type rowFor[O op.Op] struct{ *row }

func (r rowFor[O]) untyped() *row { return r.row }

// request returns the row of the operation that a method of Manager runs.
func request[O op.Op, Reply any](run func(*Manager, context.Context, Caller, O) (Reply, error)) rowFor[O] {
	return pipelined(func(r *Request, ctx context.Context, o O) (Reply, error) {
		return run(r.manager, ctx, r.caller, o)
	})
}

// pipelined returns the row of an operation that needs more of its request than the caller.
func pipelined[O op.Op, Reply any](run func(*Request, context.Context, O) (Reply, error)) rowFor[O] {
	untyped := func(r *Request, ctx context.Context, o op.Op) (any, error) { return run(r, ctx, o.(O)) }
	return rowFor[O]{&row{of: reflect.TypeFor[O](), run: untyped}}
}

// member returns the row of an operation on one key. By itself it runs as a transaction of one.
func member[O op.Member](memberOf func(O) write.Member) rowFor[O] {
	built := request(func(m *Manager, ctx context.Context, caller Caller, o O) (*op.Result, error) {
		return m.single(ctx, caller, o)
	})
	built.member = func(o op.Member) write.Member { return memberOf(o.(O)) }
	return built
}

// alone gives a member another way to run when it is not in a txn or batch.
func (r rowFor[O]) alone(other rowFor[O]) rowFor[O] {
	r.run = other.run
	return r
}

func (r rowFor[O]) logged(message string, subject func(O) string) rowFor[O] {
	r.logAs, r.subject = message, func(o op.Op) string { return subject(o.(O)) }
	return r
}

func (r rowFor[O]) forSchedule() rowFor[O] {
	r.scheduled = true
	return r
}
