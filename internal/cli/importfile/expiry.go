package importfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// A number outside these years, 2001 to 5138, is more likely a duration, a date's digits or milliseconds.
const minEpoch, maxEpoch = 1e9, 1e11

// parseExpiry reads a moment, in the two spellings that leave no doubt about the zone or the order of day and month.
func parseExpiry(text string) (time.Time, error) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= minEpoch && seconds < maxEpoch {
		return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), nil
	}
	if moment, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil && !moment.IsZero() {
		return moment, nil
	}
	return time.Time{}, fmt.Errorf("is %.40q, and must be seconds since 1970 (1900000000) or an RFC 3339 time (2030-01-31T12:00:00Z)", text)
}

// ReadsAsDate reports whether a time to live also spells a moment, which is then the likelier meaning.
func ReadsAsDate(ttl string) (time.Time, bool) {
	moment, err := parseExpiry(ttl)
	return moment, err == nil
}

// thousands matches what is 1.5 in some places and 1500 in others.
var thousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

func (m *mapping) setExpiry(r *record, put *op.Put) {
	var err error
	// Tables that were saved from DynamoDB, and many others, write 0 or -1 for no expiry.
	if text := strings.TrimSpace(r.text(m.expires)); text != "" && text != "0" && text != "-1" {
		put.Expires, err = parseExpiry(text)
		r.check(m.expires, err)
	}
	text := strings.TrimSpace(r.text(m.ttl))
	if seconds, _ := strconv.ParseFloat(text, 64); seconds == -1 { // as Redis tells of no expiry
		text = ""
	}
	switch {
	case text == "" && r.exact && put.Expires.IsZero():
		put.TTL = op.Never // or the token's default would change the entry
	case text == "":
	case m.cells && !r.exact && thousands.MatchString(text):
		r.fail(fmt.Errorf(`the point in %q %s could mark thousands or a fraction; write %s or %ss`, m.ttl, text, strings.ReplaceAll(text, ".", ""), text))
	default:
		if put.TTL, err = op.ParseTTL(text); err != nil {
			r.fail(fmt.Errorf("%q is %.40q, and %w", m.ttl, text, err))
		}
	}
}

// doubtExpiry finds a date in a field that is named like an expiry and is not read as one. As a time
// to live it would bring expired records back for decades, and unread it brings them back for good.
func (m *mapping) doubtExpiry(r *record) {
	if m.options.Expires != "" || m.ownTable {
		return
	}
	for _, f := range r.fields {
		name, used := strings.ToLower(f.name), m.same(f.name, m.ttl) || m.same(f.name, m.expires)
		if name != "ttl" && (used || !strings.HasPrefix(name, "expir")) {
			continue
		}
		switch date, ok := ReadsAsDate(strings.Trim(string(f.raw), `" `)); {
		case ok && used:
			r.fail(fmt.Errorf("%q is ambiguous: it counts seconds from now, but reads as the date %s; if it holds dates, give --expires %s", f.name, date.Format(time.DateOnly), f.name))
		case ok:
			m.warn("%.64q on line %d reads as a date, and is not taken for the expiry; if it is that, give --expires %.64[1]s", f.name, r.line)
		}
	}
}
