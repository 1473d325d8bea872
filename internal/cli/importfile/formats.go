package importfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A format says where a file's records are, and what their fields beside key and value mean.
type format struct {
	name string
	// open returns the finder for a file that starts with head.
	open func(head []byte, m *mapping) (finder, error)
	// These name fields, or are empty.
	ttl, expires, mediaType, meta string
	// others are the fields that adjust reads, or that are left out.
	others []string
	// adjust, if set, rewrites a record where the format has its own way to say something.
	adjust func(*mapping, *record)
	// exactCase is for records whose names are their owner's, and cells for those that people type.
	exactCase, cells bool
}

// formats is a function, since a finder reads it in turn.
func formats() []format {
	table := format{name: "csv", open: openTable, ttl: "ttl", expires: "expires", mediaType: "type", meta: "meta", others: []string{"encoding"}, adjust: adjustRow, cells: true}
	tabbed := table
	tabbed.name = "tsv"
	return []format{
		{name: "ringkv", open: openExport, expires: "expires", mediaType: "type", meta: "meta", others: []string{"key64", "value64", "version", "size", "modified"}, adjust: adjustEntry},
		{name: "workers", open: openWorkers, ttl: "expiration_ttl", expires: "expiration", meta: "metadata", others: []string{"base64"}, adjust: adjustWorkers},
		// The reply of Consul's /v1/kv/?recurse has more fields than `consul kv export`.
		{name: "consul", open: openObjects, meta: "flags", others: []string{"namespace", "partition", "createindex", "modifyindex", "lockindex", "session"}, adjust: adjustConsul},
		{name: "etcd", open: openEtcd, others: []string{"create_revision", "mod_revision", "version", "lease"}, adjust: adjustEtcd},
		{name: "dynamodb", open: openItems, adjust: adjustItem, exactCase: true},
		{name: "redis", open: openRedis, ttl: redisTTL, expires: redisExpires, exactCase: true},
		{name: "rdbtools", open: openRDBTools, exactCase: true},
		table, tabbed,
		{name: "json", open: openJSON, ttl: "ttl", expires: "expires", exactCase: true},
		{name: "env", open: openSettings},
	}
}

// Names returns the values of Options.Format.
func Names() (names []string) {
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// formatNamed returns nil for an unknown name.
func formatNamed(name string) *format {
	if i := slices.Index(Names(), name); i >= 0 {
		return &formats()[i]
	}
	return nil
}

// fields returns all that a record of the format may have.
func (f *format) fields() []string {
	return slices.DeleteFunc(append([]string{"key", "value", f.ttl, f.expires, f.mediaType, f.meta}, f.others...), func(name string) bool { return name == "" })
}

var null = jsontext.Value("null")

func adjustEntry(_ *mapping, r *record) {
	r.exact = true
	for _, names := range [][2]string{{"key", "key64"}, {"value", "value64"}} {
		if f := r.get(names[1]); f != nil && r.get(names[0]) != nil {
			r.check(names[0], fmt.Errorf("and %q exclude each other", names[1]))
		} else if f != nil {
			f.name, f.base64 = names[0], true
		}
	}
}

func adjustWorkers(m *mapping, r *record) {
	if f := r.get("base64"); f != nil && f.raw.Kind() == 't' {
		r.markBase64("value")
	} else if f != nil && f.raw.Kind() != 'f' {
		r.check("base64", errors.New("must be true or false"))
	}
	if f := r.get(m.expires); f != nil && r.get(m.ttl) != nil { // Cloudflare's order of precedence
		f.raw = null
	}
}

func adjustConsul(m *mapping, r *record) {
	encodedValue(r)
	if f := r.get(m.meta); f != nil {
		flags, err := strconv.ParseUint(r.text(m.meta), 10, 64)
		if f.raw = null; err != nil {
			r.check(m.meta, errors.New("must be a whole number"))
		} else if flags != 0 {
			f.raw = fmt.Appendf(nil, `{"flags":%d}`, flags)
		}
	}
}

func adjustEtcd(_ *mapping, r *record) {
	encodedValue(r)
	r.markBase64("key")
}

// encodedValue is for formats whose value is base64, and left out if it is empty.
func encodedValue(r *record) {
	if r.get("value") == nil {
		r.add("value", []byte(`""`))
	}
	r.markBase64("value")
}

// adjustItem drops a TTL that DynamoDB ignores for being over five years ago. A CSV file does not show
// that it came from DynamoDB, so there such a record counts as expired.
func adjustItem(m *mapping, r *record) {
	if f := r.get(m.expires); f != nil {
		if seconds, err := strconv.ParseFloat(string(f.raw), 64); err == nil && seconds < float64(m.options.Now.AddDate(-5, 0, 0).Unix()) {
			f.raw = null
		}
	}
}
