package httpapi

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// A part is the bytes of a value that a raw GET asks for.
type part struct {
	offset, length int64
	// status is 206 if a Range chose them.
	status int
}

// wantedPart reads Range and If-Range for a value of this size, and sets the reply's headers to match.
// As HTTP allows, it answers with the whole value if there are several ranges, or one that it cannot read.
func (x *exchange) wantedPart(size int64) (part, error) {
	header := x.w.Header()
	header.Set("Accept-Ranges", "bytes")
	whole := part{length: size, status: http.StatusOK}
	if x.r.Method != http.MethodGet || x.rangeIsOutdated() {
		return whole, nil
	}
	first, last, ok := parseRange(x.header("Range"), size)
	if !ok {
		return whole, nil
	}
	if first >= size {
		header.Set("Content-Range", fmt.Sprintf("bytes */%d", size))
		return part{}, op.Errorf(op.ErrRangeNotSatisfiable, "the range holds none of the value's %d bytes", size)
	}
	header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, size))
	return part{offset: first, length: last - first + 1, status: http.StatusPartialContent}, nil
}

// rangeIsOutdated judges If-Range. A date is too coarse to tell two versions apart, so only the ETag matches.
func (x *exchange) rangeIsOutdated() bool {
	validator := x.header("If-Range")
	return validator != "" && validator != x.w.Header().Get("Etag")
}

// parseRange reads "bytes=FIRST-LAST", "bytes=FIRST-" or "bytes=-COUNT". last is within the value.
func parseRange(text string, size int64) (first, last int64, ok bool) {
	spec, isBytes := strings.CutPrefix(text, "bytes=")
	from, to, hasDash := strings.Cut(strings.TrimSpace(spec), "-")
	start, startErr := strconv.ParseUint(from, 10, 63)
	end, endErr := strconv.ParseUint(to, 10, 63)
	switch {
	case !isBytes || !hasDash:
		return 0, 0, false
	case from == "":
		return max(0, size-int64(end)), size - 1, endErr == nil
	case to == "":
		return int64(start), size - 1, startErr == nil
	}
	return int64(start), min(int64(end), size-1), startErr == nil && endErr == nil && start <= end
}
