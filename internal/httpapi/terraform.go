package httpapi

// These routes are the "http" backend of Terraform and OpenTofu. A state is an ordinary key, and
// its lock is the key plus ".lock", whose value is the JSON that its holder sent. A holder is known
// by the ID in that JSON, and each write is conditional on the version of the lock that had it.

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/tflock"
)

const (
	// maxLockJSON is far above what Terraform sends, which is about 250 bytes.
	maxLockJSON = 32 << 10
	// lockAttempts bounds how often a request starts over because the lock changed hands under it.
	lockAttempts = 8
)

// terraform serves /_/terraform/{route}.
func (x *exchange) terraform(route string) error {
	kind, key, _ := strings.Cut(route, "/")
	if kind != "state" && kind != "lock" {
		return op.Errorf(op.ErrNotFound, "no such route: Terraform's are /_/terraform/state/KEY and /_/terraform/lock/KEY")
	}
	switch {
	case key == "":
		return op.Errorf(op.ErrInvalid, "the state's key is missing: write /_/terraform/%s/KEY", kind)
	case tflock.IsKey(key):
		return op.Errorf(op.ErrInvalid, "a state's key may not end in %s, which names its lock; give the same key in all three addresses", tflock.Suffix)
	case len(key+tflock.Suffix) > op.MaxKey:
		return op.Errorf(op.ErrTooLarge, "a state's key is %d bytes, and the limit is %d, which leaves room for %s", len(key), op.MaxKey-len(tflock.Suffix), tflock.Suffix)
	}
	if kind == "lock" {
		return x.stateLock(key + tflock.Suffix)
	}
	return x.state(key)
}

func (x *exchange) state(key string) error {
	if err := x.allow(http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete); err != nil {
		return err
	}
	if x.r.Method == http.MethodGet || x.r.Method == http.MethodHead {
		if err := x.noQuery(); err != nil {
			return err
		}
		return x.get(key, nil, true)
	}
	if x.r.Method == http.MethodDelete {
		x.kind = "terraform.delete"
		if err := cmp.Or(x.noQuery(), x.noGuards()); err != nil {
			return err
		}
		return x.changeState(&op.Delete{Key: key}, "")
	}
	x.kind = "terraform.write"
	id, err := x.lockParameter()
	if err != nil {
		return err
	}
	put := &op.Put{Key: key, Type: x.header("Content-Type"), TTL: op.Never}
	if err := x.receiveState(put); err != nil {
		return err
	}
	return x.changeState(put, id)
}

// receiveState gives a put the request's body as its value, or as its upload if that is large.
func (x *exchange) receiveState(put *op.Put) error {
	if err := x.noGuards(); err != nil {
		return err
	}
	state, err := x.valueInBody("the state")
	if err != nil {
		return err
	}
	hash := md5.New()
	if state.stream == nil {
		put.Value = state.text
		_, err = io.WriteString(hash, state.text)
	} else {
		put.Upload, err = x.request.Receive(x.r.Context(), put.Key, x.r.ContentLength, io.TeeReader(state.stream, hash))
	}
	if err != nil {
		return err
	}
	return x.checkMD5(hash.Sum(nil))
}

// lockParameter returns ?ID=, or "" if there is none.
func (x *exchange) lockParameter() (string, error) {
	query, err := x.query()
	if err != nil {
		return "", err
	}
	id := query.Get("ID")
	if ids, given := query["ID"]; given && (id == "" || len(ids) > 1) {
		return "", op.Errorf(op.ErrInvalid, `give "ID" once, as the ID of the lock, or leave it out`)
	}
	delete(query, "ID")
	return id, noParameters(query)
}

// changeState commits a change if the state's lock has that ID, or if id is "" and there is no lock.
func (x *exchange) changeState(change op.Member, id string) error {
	guard := &op.Check{Key: change.Target() + tflock.Suffix, If: op.IfAbsent()}
	refusal := op.Errorf(op.ErrLocked, "the state is locked, so nothing was written; wait for the holder, or use force-unlock")
	if id != "" {
		if err := x.request.Authorize(x.r.Context(), change); err != nil {
			return err
		}
		refusal = op.Errorf(op.ErrLocked, "the lock with this ID is no longer held, so nothing was written; another run may have changed the state")
		lock, err := x.heldLock(guard.Key)
		if err != nil {
			return err
		}
		if lock == nil || lockID(lock.Value) != id {
			return refusal
		}
		guard.If = op.IfVersion(lock.Version)
	}
	reply, err := x.step(&op.Txn{Ops: []op.Member{guard, change}})
	if errors.Is(err, op.ErrConditionFailed) {
		return refusal
	}
	if err != nil {
		return err
	}
	return x.brief(reply.(*op.Results).Results[1])
}

func (x *exchange) stateLock(lockKey string) error {
	if err := x.allow(http.MethodPost, http.MethodDelete, "LOCK", "UNLOCK"); err != nil {
		return err
	}
	locking := x.r.Method == http.MethodPost || x.r.Method == "LOCK"
	if locking {
		x.kind = "terraform.lock"
	} else {
		x.kind = "terraform.unlock"
		x.request.WaiveRate() // a run that has used up its rate must not leave its state locked
	}
	if err := x.noQuery(); err != nil {
		return err
	}
	body, err := x.lockBody()
	if err != nil {
		return err
	}
	id := lockID(body)
	switch {
	case id == "" && (locking || body != ""):
		return op.Errorf(op.ErrInvalid, `the body must be a JSON object whose "ID" is a string that is not empty`)
	case locking:
		take := &op.Put{Key: lockKey, Value: body, Type: "application/json", TTL: op.Never, If: op.IfAbsent()}
		return x.changeLock(take, id, nil)
	case body == "":
		return x.changeLock(&op.Delete{Key: lockKey}, "", nil)
	}
	return x.changeLock(&op.Delete{Key: lockKey, If: op.IfAbsent()}, id, func(own *op.Result) op.Member {
		return &op.Delete{Key: lockKey, If: op.IfVersion(own.Version)}
	})
}

// changeLock makes the change that suits a free lock, which also checks the caller's right to write.
// If the lock turns out to be held under id, it makes the change that ifOwn returns, or none if
// ifOwn is nil. If another holds it, the reply is 423 with that holder's JSON.
func (x *exchange) changeLock(ifFree op.Member, id string, ifOwn func(own *op.Result) op.Member) error {
	done := op.Result{Entry: op.Entry{Key: ifFree.Target()}}
	change := ifFree
	for range lockAttempts {
		_, err := x.step(change)
		if err == nil {
			return x.data(done)
		}
		if !errors.Is(err, op.ErrConditionFailed) {
			return err
		}
		switch lock, err := x.heldLock(done.Key); {
		case err != nil:
			return err
		case lock == nil:
			change = ifFree
		case lockID(lock.Value) != id:
			request := requestlog.Request{Via: x.r.Method, Kind: x.kind, Caller: x.callerName()}
			requestlog.Failure(x.r.Context(), x.options.Log, request, op.Errorf(op.ErrLocked, "another holds the state's lock"))
			return x.sendBytes(http.StatusLocked, []byte(lock.Value))
		case ifOwn == nil:
			return x.data(done)
		default:
			change = ifOwn(lock)
		}
	}
	return op.Errorf(op.ErrUnavailable, "the state's lock keeps changing hands; try again")
}

// step runs one of a request's operations, and leaves the request its own name in the logs.
func (x *exchange) step(o op.Op) (any, error) {
	defer func(kind string) { x.kind = kind }(x.kind)
	return x.do(o)
}

// heldLock returns a lock's entry, or nil if it is free.
func (x *exchange) heldLock(lockKey string) (*op.Result, error) {
	reply, err := x.step(&op.Get{Key: lockKey})
	if errors.Is(err, op.ErrNotFound) {
		return nil, nil
	}
	lock, _ := reply.(*op.Result)
	return lock, err
}

// lockID returns the ID in a lock's JSON, or "" if it has none.
func lockID(text string) string {
	id, _ := tflock.ID(text)
	return id
}

// lockBody returns the body of a request to lock or unlock.
func (x *exchange) lockBody() (string, error) {
	if err := x.noGuards(); err != nil {
		return "", err
	}
	body, err := x.body("the lock's JSON", maxLockJSON)
	if err != nil {
		return "", err
	}
	sum := md5.Sum(body)
	return string(body), x.checkMD5(sum[:])
}

// checkMD5 compares the body's hash with its Content-MD5, if it has one.
func (x *exchange) checkMD5(sum []byte) error {
	if claimed := x.header("Content-Md5"); claimed != "" && claimed != base64.StdEncoding.EncodeToString(sum) {
		return op.Errorf(op.ErrInvalid, "Content-MD5 is not the base64 of the body's MD5, so the body may be damaged; nothing was written")
	}
	return nil
}

// noGuards refuses the headers that guard other writes, so that no caller relies on them here.
func (x *exchange) noGuards() error {
	if condition, err := x.writeCondition(); err != nil || !condition.IsZero() || x.header("Idempotency-Key") != "" || x.header("Content-Range") != "" {
		return op.Errorf(op.ErrInvalid, "Terraform's routes take no conditional headers, Idempotency-Key or Content-Range")
	}
	return nil
}

// KeepsUncheckedBody reports whether r's body would be stored as it is, with no
// checksum to show that a front has damaged it.
func KeepsUncheckedBody(r *http.Request) bool {
	if strings.HasPrefix(r.URL.Path, "/_/terraform/") {
		return r.Header.Get("Content-Md5") == ""
	}
	return r.Method == http.MethodPut
}
