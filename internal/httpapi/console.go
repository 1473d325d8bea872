package httpapi

import (
	"embed"
	"net/http"
	"path"

	"github.com/ringkv/ringkv/core/op"
)

//go:embed ui
var consoleFiles embed.FS

// consolePolicy also forbids every way of turning text into markup or script.
const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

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
	x.w.Header().Set("Content-Security-Policy", consolePolicy)
	x.w.Header().Set("Referrer-Policy", "same-origin")
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
	return x.file(types[path.Ext(name)]+"; charset=utf-8", string(content))
}
