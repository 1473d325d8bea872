package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/loopback"
)

const (
	allMethods     = "GET, HEAD, PUT, PATCH, DELETE, POST, OPTIONS"
	requestHeaders = "Authorization, Content-Type, Cache-Control, If-Match, If-None-Match, Idempotency-Key, KV-Meta, KV-Fields, Range, If-Range"
	replyHeaders   = "ETag, Last-Modified, KV-Expires, KV-Meta, Age, Retry-After, Content-Range, Accept-Ranges"
)

// checkOrigin turns away what a browser sends on behalf of a stranger's page.
func (x *exchange) checkOrigin() error {
	if x.options.Open && !loopback.IsLocal(x.r.Host) {
		return op.Errorf(op.ErrForbidden,
			"the API has no token, so it answers only to a Host of localhost or a loopback address, not %.80q; set KV_ADMIN_TOKEN_SHA256 to use other names", x.r.Host)
	}
	header := x.w.Header()
	if len(x.options.Origins) > 0 {
		header.Set("Vary", "Origin")
	}
	origin := x.header("Origin")
	switch {
	case origin == "":
	case slices.Contains(x.options.Origins, origin) || slices.Contains(x.options.Origins, "*"):
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", replyHeaders)
	case !x.isOwnOrigin(origin):
		return op.Errorf(op.ErrForbidden, "pages from origin %.80q may not call this API; add it to KV_CORS_ORIGINS", origin)
	}
	return nil
}

func (x *exchange) isOwnOrigin(origin string) bool {
	if site := x.header("Sec-Fetch-Site"); site != "" {
		return site == "same-origin" // right even behind a proxy that changes Host
	}
	_, host, _ := strings.Cut(origin, "://")
	return host != "" && host == x.r.Host
}

func (x *exchange) preflight() error {
	header := x.w.Header()
	header.Set("Allow", allMethods)
	if header.Get("Access-Control-Allow-Origin") != "" {
		header.Set("Access-Control-Allow-Methods", allMethods)
		header.Set("Access-Control-Allow-Headers", requestHeaders)
		header.Set("Access-Control-Max-Age", "600")
	}
	x.w.WriteHeader(http.StatusNoContent)
	return nil
}
