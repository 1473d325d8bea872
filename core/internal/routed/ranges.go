package routed

import "github.com/ringkv/ringkv/store"

// Narrow returns the part of r from start up to end, which is no bound if empty.
func Narrow(r store.Range, start, end string) store.Range {
	r.Start = max(r.Start, start)
	if r.End == "" || end != "" && end < r.End {
		r.End = end
	}
	return r
}

// Under returns the part of r whose keys start with prefix.
func Under(r store.Range, prefix string) store.Range {
	return Narrow(r, prefix, store.PrefixEnd(prefix))
}
