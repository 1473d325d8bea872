package access

// This file draws a request for every operation and route, with the answer that the model expects.

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

type object = map[string]any

// allowed stands for every answer that does not turn the caller away, such as 200, 404 and 412.
const allowed = 0

// shortValue fits every max_size, and takes the one value that others hold in the unique index.
const shortValue = `{"u":"taken"}`

// A request is drawn for one caller.
type request struct {
	method, target, body string
	// fields, if set, is the body of an operation.
	fields object

	// want is the status, or allowed. members has the same for each member of a batch.
	want    int
	members []int
	// mayGrow is set if it may also make a value too large, from what the key holds.
	mayGrow bool
	// need is what the caller must have for each key that the reply names, or that it changes.
	need need
	// needsNoToken is set for a route that is open to all, and public if a public grant allows it.
	needsNoToken, public bool
	// paged is set if it is sent again with each cursor, and borrows if it starts from a cursor of the admin's.
	paged, borrows bool
}

// A drawer makes requests.
type drawer struct {
	dice
	rights
}

// draws returns how to draw each "METHOD PATH" of the OpenAPI file.
func (d drawer) draws() map[string]func() request {
	draws := map[string]func() request{}
	for kind, draw := range d.operations() {
		draws["POST /_/"+kind] = func() request {
			r := draw()
			r.method = http.MethodPost
			r.target = "/_/" + kind
			return r
		}
	}
	route := func(methods, path string, draw func(method string) request) {
		for method := range strings.FieldsSeq(methods) {
			draws[method+" "+path] = func() request {
				r := draw(method)
				r.method = method
				return r
			}
		}
	}
	for path, spell := range map[string]func(string) string{
		"/":       url.PathEscape,
		"/_/raw/": url.PathEscape,
		"/_/b64/": func(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) },
	} {
		route("GET HEAD PUT PATCH DELETE", path+"{key}", func(method string) request {
			key := d.key()
			r := d.byMethod(method, key)
			r.target = path + spell(key) + r.target
			return r
		})
	}
	route("GET HEAD", "/", d.listByQuery)
	route("GET HEAD POST PUT DELETE", "/_/terraform/state/{key}", d.terraformState)
	route("POST DELETE LOCK UNLOCK", "/_/terraform/lock/{key}", d.terraformLock)
	route("GET HEAD", "/_/metrics", func(string) request { return request{target: "/_/metrics", want: only(d.may("", toRead))} })
	route("GET", "/_/snapshot", func(string) request { return request{target: "/_/snapshot", want: only(d.admin)} })
	route("GET PUT", "/_/object", func(string) request { // only its own signature opens it, whatever the token
		return request{target: "/_/object?permit=" + d.key(), want: http.StatusForbidden, needsNoToken: true}
	})
	for _, path := range []string{"/_/health", "/_/openapi.yaml", "/_/ui", "/_/ui/", "/_/ui/{file}"} {
		route("GET HEAD", path, func(string) request {
			return request{target: strings.Replace(path, "{file}", "index.html", 1), needsNoToken: true}
		})
	}
	return draws
}

func (d drawer) operations() map[string]func() request {
	operations := map[string]func() request{
		"txn":        d.txn,
		"batch":      d.batch,
		"list":       d.list,
		"count":      d.count,
		"purge":      d.purge,
		"query":      d.query,
		"history":    d.history,
		"changes":    d.changes,
		"revert":     d.revert,
		"upload":     d.upload,
		"ring":       d.ring,
		"whoami":     func() request { return request{fields: object{}} },
		"token.mint": d.mint,
		"token.end":  d.endSubject,
	}
	for _, kind := range memberKinds {
		operations[kind] = func() request { return d.alone(kind) }
	}
	spare := []op.Grant{{Prefix: "spare:", Access: op.AccessRead}}
	for kind, fields := range map[string]object{
		"index.create":   {"name": "spare", "prefix": "spare:", "field": "f"},
		"index.list":     {},
		"index.drop":     {"name": "none"},
		"journal.create": {"name": "all", "prefix": ""},
		"journal.list":   {},
		"journal.drop":   {"name": "none"},
		"journal.erase":  {"key": "a:1"},
		"token.create":   {"name": "spare", "grants": spare},
		"token.list":     {},
		"token.rotate":   {"name": "seeder"},
		"token.revoke":   {"name": "spare"},
		"trust.create":   {"name": "spare-rule", "public": true, "grants": spare},
		"trust.list":     {},
		"trust.drop":     {"name": "spare-rule"},
		"maintain":       {},
	} {
		operations[kind] = func() request { return request{fields: fields, want: only(d.admin)} }
	}
	return operations
}

// only returns the status of a request that is allowed on one condition.
func only(condition bool) int {
	if condition {
		return allowed
	}
	return http.StatusForbidden
}

// key is one that the caller can read more often than not.
func (d drawer) key() string {
	key := pick(d.dice, allKeys...)
	for tries := 0; tries < 2 && !d.may(key, toRead); tries++ {
		key = pick(d.dice, allKeys...)
	}
	return key
}

func (d drawer) prefix() string { return pick(d.dice, allPrefixes...) }

func (d drawer) onKey(key string, n need) request {
	return request{want: only(d.may(key, n)), need: n, public: n == toRead && d.may(key, n)}
}

func (d drawer) putOf(key string) request {
	r := d.onKey(key, toWrite)
	r.body = pick(d.dice, shortValue, strings.Repeat("7", 16), strings.Repeat("7", 17), strings.Repeat("7", 65))
	if r.want == allowed && int64(len(r.body)) > d.maxSize(key, toWrite) {
		r.want = http.StatusRequestEntityTooLarge
	}
	return r
}

var memberKinds = []string{"get", "check", "put", "delete", "incr", "touch", "patch"}

// member is an operation on one key. Its conditions often fail, so that the refusal has "current".
func (d drawer) member(kind string) request {
	key := d.key()
	fields := object{"key": key}
	r := d.onKey(key, toWrite)
	switch kind {
	case "get":
		r = d.onKey(key, toRead)
		fields["urls"] = d.oneIn(2)
	case "check":
		r = d.onKey(key, toRead)
		r.public = false
		fields["if"] = pick(d.dice, "absent", "present")
	case "put":
		fields["value"] = shortValue
		fields["if"] = pick(d.dice, "absent", "present")
	case "touch":
		fields["ttl"] = "30d"
	case "incr":
		fields["by"] = pick(d.dice, 1, 1e17)
		r.mayGrow = true
	case "patch":
		fields["merge"] = object{"n": d.IntN(3)}
		fields["upsert"] = true
		r.mayGrow = true
	}
	r.fields = fields
	return r
}

func (d drawer) alone(kind string) request {
	r := d.member(kind)
	key := r.fields["key"].(string)
	switch {
	case kind == "get" && d.oneIn(2):
		r = d.onKey(key, toLookBack)
		r.fields = object{"key": key, "revision": 1 + d.IntN(len(allKeys))}
	case kind == "put" && d.oneIn(2):
		r = d.putOf(key)
		r.fields = object{"key": key, "value": r.body}
	case kind == "put" && d.oneIn(3):
		r.fields = object{"key": key, "upload": strings.Repeat("0", 32)}
		if r.want == allowed {
			r.want = http.StatusBadRequest // there is no such upload
		}
	case kind != "get" && kind != "check":
		d.perhapsOnce(&r)
	}
	return r
}

// perhapsOnce may add an idempotency key. Another identity has used each of them.
func (d drawer) perhapsOnce(r *request) {
	if d.oneIn(2) {
		return
	}
	r.fields["idempotency_key"] = pick(d.dice, allKeys...)
	if !d.anywhere(toWrite) {
		r.want = http.StatusForbidden
	}
}

func (d drawer) batch() request {
	var r request
	var members []object
	for range 1 + d.IntN(3) {
		kind := pick(d.dice, memberKinds...)
		member := d.member(kind)
		member.fields["op"] = kind
		members = append(members, member.fields)
		r.members = append(r.members, member.want)
		r.mayGrow = r.mayGrow || member.mayGrow
	}
	r.fields = object{"ops": members}
	d.perhapsOnce(&r)
	return r
}

func (d drawer) txn() request {
	r := d.batch()
	if slices.Contains(r.members, http.StatusForbidden) {
		r.want = http.StatusForbidden
	}
	r.members = nil
	return r
}

func (d drawer) count() request {
	r := request{fields: object{"prefix": d.prefix()}, paged: true}
	if d.oneIn(2) {
		r.fields["delimiter"] = ":"
	}
	if d.oneIn(3) {
		r.fields["start"] = r.fields["prefix"].(string) + pick(d.dice, "1", ":", "b")
	}
	return r
}

func (d drawer) list() request {
	r := d.count()
	maps.Copy(r.fields, object{"limit": pick(d.dice, 1, 2, 100), "reverse": d.oneIn(2), "values": d.oneIn(2)})
	r.fields["urls"] = r.fields["values"] == true && d.oneIn(2)
	r.public = d.may(r.fields["prefix"].(string), toRead)
	r.borrows = !d.anonymous && d.oneIn(4)
	return r
}

func (d drawer) listByQuery(string) request {
	prefix := d.prefix()
	return request{target: "/?values&limit=3&prefix=" + url.QueryEscape(prefix), public: d.may(prefix, toRead)}
}

func (d drawer) purge() request {
	if d.oneIn(4) {
		return request{fields: object{pick(d.dice, "all", "receipts"): true}, want: only(d.admin)}
	}
	return request{fields: object{"prefix": pick(d.dice, allPrefixes[1:]...)}, want: only(d.anywhere(toWrite)), paged: true}
}

func (d drawer) query() request {
	covered := pick(d.dice, "a:", pick(d.dice, allGroups...))
	r := request{fields: object{"index": "plain"}, want: only(d.may(covered, toRead)), paged: true}
	if covered != "a:" {
		r.fields = object{"index": pick(d.dice, "grouped", "unique"), "within": covered}
	}
	if d.oneIn(3) {
		r.fields["count"] = true
	} else {
		r.fields["limit"] = pick(d.dice, 1, 100)
	}
	return r
}

// inJournal is a request on a key, or on the one grant that allows it under a prefix.
func (d drawer) inJournal(n need, fields object) request {
	r := request{fields: fields, need: n, paged: true}
	if d.oneIn(3) {
		key := d.key()
		fields["key"] = key
		r.want = only(d.may(key, n))
		return r
	}
	prefix := d.prefix()
	fields["prefix"] = prefix
	if !d.may(prefix, n) {
		r.want = []int{http.StatusForbidden, allowed, http.StatusBadRequest}[min(d.separateUnder(prefix, n), 2)]
	}
	return r
}

func (d drawer) history() request {
	return d.inJournal(toLookBack, object{"values": true, "limit": pick(d.dice, 2, 100)})
}

func (d drawer) changes() request {
	r := d.history()
	r.fields["after"] = 0
	r.borrows = d.oneIn(4)
	return r
}

func (d drawer) revert() request {
	return d.inJournal(toRevert, object{"to": 1 + d.IntN(len(allKeys)), "dry_run": d.oneIn(2)})
}

// upload is past every drawn max_size, and past what the memory store takes from the admin.
func (d drawer) upload() request {
	key := d.key()
	r := request{fields: object{"key": key, "size": op.MaxValue + 1}, want: http.StatusForbidden}
	if d.may(key, toWrite) {
		r.want = http.StatusRequestEntityTooLarge
	}
	return r
}

func (d drawer) ring() request {
	if d.oneIn(3) {
		return request{fields: object{"arcs": true}}
	}
	key := d.key()
	return request{fields: object{"key": key}, want: only(d.may(key, toRead))}
}

func (d drawer) mint() request {
	asked := d.mintRequest(d.rights)
	_, ok := d.delegate(asked)
	r := request{want: only(ok)}
	_ = json.Unmarshal([]byte(encode(asked)), &r.fields) // it has just been encoded
	return r
}

func (d drawer) endSubject() request {
	return request{fields: object{"subject": "drawn"}, want: only(d.mints && !d.byJWT)}
}

// byMethod is a request on a key's own route. Its target is only the query.
func (d drawer) byMethod(method, key string) request {
	switch method {
	case http.MethodPut:
		return d.putOf(key)
	case http.MethodDelete:
		return d.onKey(key, toWrite)
	case http.MethodPatch:
		r := d.onKey(key, toWrite)
		r.body = `{"m":1}`
		r.mayGrow = true
		return r
	}
	if d.oneIn(3) {
		r := d.onKey(key, toLookBack)
		r.target = "?revision=3"
		return r
	}
	return d.onKey(key, toRead)
}

func (d drawer) terraformState(method string) request {
	key := d.key()
	r := d.onKey(key, toRead)
	r.target = "/_/terraform/state/" + url.PathEscape(key)
	if method == http.MethodGet || method == http.MethodHead {
		return r
	}
	write := d.onKey(key, toWrite)
	write.target = r.target
	if method != http.MethodDelete {
		write.body = shortValue
		write.target += pick(d.dice, "", "?ID=run")
	}
	return write
}

func (d drawer) terraformLock(string) request {
	key := d.key()
	r := d.onKey(key, toWrite)
	r.target = "/_/terraform/lock/" + url.PathEscape(key)
	r.body = pick(d.dice, `{"ID":"run"}`, `{"ID":"other"}`)
	return r
}

func encode(value any) string {
	text, _ := json.Marshal(value) // the tests' values all marshal
	return string(text)
}
