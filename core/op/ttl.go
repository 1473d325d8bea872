package op

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// A TTL is a time to live above zero, such as TTL(15 * time.Minute), or Never or Keep.
type TTL time.Duration

const (
	// Never is no expiry, whatever the token's default.
	Never TTL = math.MinInt64 + iota
	// Keep makes a put leave the expiry of the entry that it replaces.
	Keep
)

const (
	day    = 24 * time.Hour
	maxTTL = 100 * 366 * day
)

var errTTL = errors.New(`must be seconds (90, 0.5) or a duration ("15m", "7d"), above zero and at most 100 years, or "never"`)

// ParseTTL reads seconds, a duration that may start with days, "never" or "keep".
func ParseTTL(text string) (TTL, error) {
	switch text {
	case "never":
		return Never, nil
	case "keep":
		return Keep, nil
	}
	nanoseconds, err := parseNanoseconds(text)
	if err != nil || nanoseconds <= 0 || nanoseconds > float64(maxTTL) {
		return 0, errTTL
	}
	return TTL(max(1, math.Round(nanoseconds))), nil
}

func parseNanoseconds(text string) (float64, error) {
	if strings.Trim(text, "0123456789.eE+-") == "" {
		seconds, err := strconv.ParseFloat(text, 64)
		return seconds * float64(time.Second), err
	}
	var days time.Duration
	if count, rest, found := strings.Cut(text, "d"); found {
		var err error
		days, err = time.ParseDuration(count + "h")
		if err != nil || strings.Trim(count, "0123456789.") != "" {
			return 0, errTTL
		}
		text = "0s" + rest
	}
	rest, err := time.ParseDuration(text)
	return float64(days)*24 + float64(rest), err
}

// String returns the form that ParseTTL reads.
func (t TTL) String() string {
	switch t {
	case Never:
		return "never"
	case Keep:
		return "keep"
	}
	return time.Duration(t).String()
}

// short is String as people write it: "30d", "1h30m".
func (t TTL) short() string {
	if t > 0 && time.Duration(t)%day == 0 {
		return strconv.FormatInt(int64(time.Duration(t)/day), 10) + "d"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(t.String())
}

// MarshalJSON implements json.Marshaler.
func (t TTL) MarshalJSON() ([]byte, error) { return json.Marshal(t.String()) }

// UnmarshalJSON implements json.Unmarshaler.
func (t *TTL) UnmarshalJSON(raw []byte) (err error) {
	*t, err = ParseTTL(stringOrNumber(raw))
	return err
}

func stringOrNumber(raw []byte) string {
	if text, err := wire.Unquote(raw); err == nil {
		return text
	}
	return string(raw)
}

var errDelay = errors.New(`must be seconds (0, 90, 0.5) or a duration ("15m", "7d"), from zero to 100 years`)

// decodeDelay reads a length of time that may be zero.
func decodeDelay(raw []byte) (time.Duration, error) {
	nanoseconds, err := parseNanoseconds(stringOrNumber(raw))
	if err != nil || nanoseconds < 0 || nanoseconds > float64(maxTTL) {
		return 0, errDelay
	}
	return time.Duration(math.Round(nanoseconds)), nil
}

func (t TTL) validate(name string, mayKeep bool) error {
	switch {
	case t == Keep && !mayKeep:
		return Errorf(ErrInvalid, `%q can be "keep" only on a put`, name)
	case t < 0 && t != Never && t != Keep, t > TTL(maxTTL):
		return Errorf(ErrInvalid, "%q %v", name, errTTL)
	}
	return nil
}
