package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

const (
	jsonType = "application/json"
	// searchedRecords is how many records may lack a field that an option names.
	searchedRecords = 1000
	// listedNames bounds the names in a message.
	listedNames = 100
)

// A mapping makes puts of records. It starts as the format's own, and the options replace
// parts of it. An empty name is no field, and without a value field the record is the value.
type mapping struct {
	format
	options Options
	key     []string
	value   string
	known   []string
	warned  map[string]bool
	// ownTable is true for a table with all the columns of an export.
	ownTable bool
}

func newMapping(name string, o Options) *mapping {
	m := &mapping{format: *formatNamed(name), options: o, value: cmp.Or(o.Value, "value"), warned: map[string]bool{}}
	m.key, m.known = m.keyAmong(nil), append(m.fields(), o.Expires)
	if o.wholeRecords() {
		m.value, m.mediaType, m.meta = "", "", ""
	}
	if o.wholeRecords() || o.Expires != "" {
		m.ttl, m.expires = "", o.Expires
	}
	return m
}

// warn tells of each kind of doubt once.
func (m *mapping) warn(text string, args ...any) {
	if !m.warned[text] && m.options.Warn != nil {
		m.warned[text] = true
		m.options.Warn(fmt.Sprintf(text, args...))
	}
}

// same reports whether two names are those of one field.
func (m *mapping) same(a, b string) bool { return a == b || !m.exactCase && strings.EqualFold(a, b) }

func (m *mapping) among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return m.same(n, name) })
}

// keyAmong returns the fields that the key is made of. One name may hold a comma.
func (m *mapping) keyAmong(names []string) []string {
	key := cmp.Or(m.options.Key, "key")
	if m.among(names, key) {
		return []string{key}
	}
	return strings.Split(key, ",")
}

// lacking returns those of the key's fields, and of others, that are not among names.
func (m *mapping) lacking(names []string, others ...string) []string {
	others = slices.DeleteFunc(others, func(name string) bool { return name == "" })
	return slices.DeleteFunc(append(m.keyAmong(names), others...), func(name string) bool { return m.among(names, name) })
}

// lookForFields fails unless each field that the options name is in one of the first records.
func (m *mapping) lookForFields(scan func(emit) error) error {
	var names, lacking []string
	wanted := append([]string{m.options.Key, m.options.Value, m.options.Expires}, m.key...)
	count := 0
	err := scan(func(r *record) error {
		if r.err != nil || r.definition != nil {
			return nil
		}
		for _, f := range r.fields {
			if (len(names) < listedNames || m.among(wanted, f.name)) && !slices.Contains(names, f.name) {
				names = append(names, f.name)
			}
		}
		m.key, lacking = m.keyAmong(names), m.lacking(names, m.options.Value, m.options.Expires)
		if count++; len(lacking) == 0 || count == searchedRecords {
			return errStopped
		}
		return nil
	})
	if err == nil && len(lacking) > 0 {
		err = fmt.Errorf("no field is named %q in the first %d records, which have %.64q; check --key, --value and --expires", lacking[0], count, names)
	}
	return err
}

// apply returns a *RecordError for a record that gives no valid put.
func (m *mapping) apply(r *record) (Record, error) {
	mapped := Record{Line: r.line, Absent: r.absent, LaterDatabase: r.laterDatabase, Definition: r.definition}
	if r.err == nil && !r.absent && r.definition == nil {
		r.anyCase = !m.exactCase
		mapped.Put = m.put(r)
		if r.err == nil {
			r.err = mapped.Put.Validate()
		}
	}
	if r.err != nil {
		return Record{Line: r.line}, &RecordError{r.line, r.err}
	}
	return mapped, nil
}

func (m *mapping) put(r *record) (put op.Put) {
	m.checkNames(r)
	m.doubtExpiry(r)
	if m.value == "" {
		put.Value, put.Type = string(r.compact("", r.object())), jsonType
	}
	if m.adjust != nil {
		m.adjust(m, r)
	}
	put.Key = m.keyOf(r)
	switch f := r.get(m.value); {
	case m.value == "":
	case f == nil:
		r.fail(fmt.Errorf(`%q of %.64q is missing or null; write "" for an empty value`, m.value, put.Key))
	case f.raw.Kind() == '"' || f.base64:
		put.Value = r.text(m.value)
	default:
		put.Value, put.Type = string(r.compact(m.value, f.raw)), jsonType
	}
	put.Type = cmp.Or(r.text(m.mediaType), put.Type)
	if f := r.get(m.meta); f != nil {
		put.Meta = r.compact(m.meta, f.raw)
	}
	m.setExpiry(r, &put)
	return put
}

// checkNames refuses a field that would be lost, since it could be an expiry or an encoding,
// unless an option has chosen the value.
func (m *mapping) checkNames(r *record) {
	if m.options.Key != "" || m.options.Value != "" {
		return
	}
	for i, f := range r.fields {
		switch {
		case !m.among(m.known, f.name) && m.options.Format == "workers":
			m.warn("fields that Workers KV does not have are left out, as wrangler leaves them; the first is %.64q on line %d", f.name, r.line)
		case !m.among(m.known, f.name):
			r.fail(fmt.Errorf("%.64q is not a field of this format, which has %s; --key FIELD keeps the whole of each record, and --value and --expires choose from it",
				f.name, strings.Join(m.fields(), ", ")))
			return
		case slices.ContainsFunc(r.fields[:i], func(earlier field) bool { return m.same(earlier.name, f.name) }):
			r.check(f.name, errors.New("is given twice"))
			return
		}
	}
}

func (m *mapping) keyOf(r *record) (key string) {
	for i, name := range m.key {
		part := r.text(name)
		switch {
		case part == "":
			r.check(name, errors.New("is missing or empty, and the key needs it"))
		case m.cells && !r.exact && part != strings.TrimSpace(part):
			r.fail(fmt.Errorf("the key %.64q starts or ends with white space, which may be padding; remove it", part))
		case m.cells && !r.exact && (strings.EqualFold(part, "total") || strings.EqualFold(part, "totals")):
			m.warn("line %d has the key %q, and is stored like any other; remove it if it is a row of totals", r.line, part)
		}
		if i > 0 {
			key += ":"
		}
		key += part
	}
	return key
}
