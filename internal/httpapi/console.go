package httpapi

import (
	"context"
	"embed"
	"net/http"
	"path"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

//go:embed ui
var consoleFiles embed.FS

// signingTimeout is how long the page waits to learn where the bucket is, which may take fetching credentials.
const signingTimeout = 3 * time.Second

// consolePolicy returns the page's Content-Security-Policy, which also forbids every way of turning text
// into markup or script. bucket, if set, is the one other place from and to which large values may pass.
func consolePolicy(bucket string) string {
	if bucket != "" {
		bucket = " " + bucket
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:" + bucket + "; connect-src 'self'" + bucket + "; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
}

// console serves /_/ui and what lies under it. Every address is relative, since
// only the browser knows the stage or base path.
func (x *exchange) console(name string) error {
	switch name {
	case "ui":
		if err := x.plainRead(); err != nil {
			return err
		}
		x.w.Header().Set("Location", "ui/")
		x.sendHeaders(http.StatusPermanentRedirect, "text/plain", 0)
		return nil
	case "ui/":
		name += "index.html"
	}
	content, err := consoleFiles.ReadFile(name)
	if err != nil {
		return op.Errorf(op.ErrNotFound, "the console has no such file")
	}
	bucket := ""
	if path.Ext(name) == ".html" { // a browser heeds only the page's policy
		bucket = x.bucketURL()
	}
	x.w.Header().Set("Content-Security-Policy", consolePolicy(bucket))
	x.w.Header().Set("Referrer-Policy", "same-origin")
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
	return x.file(types[path.Ext(name)]+"; charset=utf-8", string(content))
}

// bucketURL returns where signed URLs lead, if that is another origin. If it cannot be
// told, the console still opens, and only its transfers of large values fail.
func (x *exchange) bucketURL() string {
	ctx, cancel := context.WithTimeout(x.r.Context(), signingTimeout)
	defer cancel()
	bucket, err := x.manager.ObjectsURL(ctx)
	if err != nil {
		x.options.Log.WarnContext(ctx, "the console cannot tell where large values are", "error", err)
	}
	return bucket
}
