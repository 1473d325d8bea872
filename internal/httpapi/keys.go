package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// encodedKey serves /_/b64/{key in base64url}.
func (x *exchange) encodedKey(encoded string) error {
	key, err := wire.FromBase64(encoded)
	if err != nil {
		return op.Errorf(op.ErrInvalid, "what follows /_/b64/ must be the key in base64url")
	}
	return x.key(key, false)
}

// key serves every spelling of /{key}.
func (x *exchange) key(key string, raw bool) error {
	if err := x.allow(http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodDelete); err != nil {
		return err
	}
	query, err := x.query()
	if err != nil {
		return err
	}
	rawInQuery, err := takeSwitch(query, "raw")
	if err != nil {
		return err
	}
	raw = raw || rawInQuery
	switch x.r.Method {
	case http.MethodPut:
		return x.put(key, query)
	case http.MethodPatch:
		return x.patch(key, query, raw)
	case http.MethodDelete:
		return x.delete(key, query)
	}
	return x.get(key, query, raw)
}

// takeSwitch removes a query parameter that has no value, and reports whether it was there.
func takeSwitch(query url.Values, name string) (bool, error) {
	texts, found := query[name]
	if found && (len(texts) != 1 || !slices.Contains([]string{"", "true", "1"}, texts[0])) {
		return false, op.Errorf(op.ErrInvalid, "%q takes no value: write ?%s, or leave it out", name, name)
	}
	delete(query, name)
	return found, nil
}

func (x *exchange) member(o op.Member) (*op.Result, error) {
	reply, err := x.do(o)
	result, _ := reply.(*op.Result)
	return result, err
}

func (x *exchange) get(key string, query url.Values, raw bool) error {
	o := &op.Get{Key: key, MaxAge: maxAge(x.header("Cache-Control"))}
	redirect, err := takeSwitch(query, "redirect")
	if err != nil {
		return err
	}
	if len(query) > 0 {
		if err := op.FillFromQuery(o, query, "revision", "urls"); err != nil {
			return err
		}
	}
	wantsURL := o.URLs
	o.URLs = true // so that a large value too has its headers, and meets its conditions
	result, err := x.member(o)
	if err != nil {
		return err
	}
	x.tellAge(o.MaxAge, result.Age)
	x.describe(&result.Entry)
	if answered, err := x.readConditions(result.Version, &result.Entry); answered || err != nil {
		return err
	}
	switch {
	case result.URL != "" && raw:
		return x.sendLarge(&result.Entry, redirect)
	case result.URL != "" && !wantsURL && x.r.Method != http.MethodHead:
		return op.Errorf(op.ErrLargeValue, "the value is above 4 MiB, so it does not fit JSON; ask for /KEY?raw&redirect, or for /KEY?urls")
	}
	return x.sendEntry(result, raw)
}

func (x *exchange) tellAge(allowed, age time.Duration) {
	if allowed > 0 {
		x.w.Header().Set("Age", strconv.Itoa(int(age/time.Second)))
	}
}

func (x *exchange) sendEntry(result *op.Result, raw bool) error {
	if !raw {
		return x.brief(result)
	}
	wanted, err := x.wantedPart(int64(len(result.Value)))
	if err != nil {
		return err
	}
	return x.sendText(wanted.status, x.sandbox(result.Type), result.Value[wanted.offset:][:wanted.length])
}

// sandbox keeps a stored value from running as a page of this origin. It returns the type to send it under.
func (x *exchange) sandbox(storedType string) string {
	header := x.w.Header()
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	return cmp.Or(storedType, "application/octet-stream")
}

// maxAge returns the age that a request's Cache-Control allows. What it cannot read allows none.
func maxAge(cacheControl string) (age time.Duration) {
	if cacheControl == "" {
		return 0
	}
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache", "no-store":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseUint(strings.Trim(value, `"`), 10, 31)
			age = time.Duration(seconds) * time.Second
		}
	}
	return age
}

func (x *exchange) delete(key string, query url.Values) error {
	if err := noParameters(query); err != nil {
		return err
	}
	condition, err := x.writeCondition()
	if err != nil {
		return err
	}
	result, err := x.member(&op.Delete{Key: key, If: condition})
	if err != nil {
		return err
	}
	return x.brief(result)
}

// describe sets the headers that tell of an entry.
func (x *exchange) describe(e *op.Entry) {
	header := x.w.Header()
	header.Set("Etag", `"`+e.Version+`"`)
	if !e.Modified.IsZero() {
		header.Set("Last-Modified", e.Modified.UTC().Format(http.TimeFormat))
	}
	if !e.Expires.IsZero() {
		header.Set("KV-Expires", e.Expires.Format(time.RFC3339Nano))
	}
	if len(e.Meta) > 0 {
		header.Set("KV-Meta", asciiJSON(string(e.Meta)))
	}
}

// asciiJSON escapes what a header cannot carry. In JSON that stands only inside strings.
func asciiJSON(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r <= '~' {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
