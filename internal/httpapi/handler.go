// Package httpapi is ringkv's routes as an http.Handler.
//
// A route turns an HTTP request into an operation, hands that to a core.Request, and turns the
// answer into a reply. It decides nothing of who may do what. handler.go picks the route, and an
// exchange (exchange.go, body.go, reply.go) has what all routes need. Each other file is one route.
package httpapi

import (
	"context"
	_ "embed"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/base/requestlog"
)

//go:embed openapi.yaml
var openAPI string

// Options configure a Handler.
type Options struct {
	// Open lets requests without a token do everything, if their Host is local.
	Open bool
	// Origins are those that browsers may call from; "*" is all.
	Origins []string
	// Warning, if any, is shown in /_/health.
	Warning string
	// Log gets one line per failed request.
	Log *slog.Logger
	// Observe, if set, is told of every request.
	Observe requestlog.Observer
	// Metrics, if set, returns the text of /_/metrics.
	Metrics func(context.Context) (string, error)
	// Snapshot, if set, writes the tar of /_/snapshot to the writer that begin returns.
	Snapshot func(ctx context.Context, begin func(size int64) io.Writer) error
	// Streams is set if a body may still be on its way when its request is served.
	Streams bool
}

// A Handler serves the API. It routes by itself, because http.ServeMux would
// clean and redirect paths that are keys.
type Handler struct {
	manager *core.Manager
	options Options
}

// New returns the handler for a manager.
func New(manager *core.Manager, options Options) *Handler {
	return &Handler{manager: manager, options: options}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.serve(w, r, (*exchange).route)
}

// Refuse answers a request that a front has already found at fault.
func (h *Handler) Refuse(w http.ResponseWriter, r *http.Request, fault error) {
	h.serve(w, r, func(*exchange) error { return fault })
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, route func(*exchange) error) {
	x := &exchange{Handler: h, w: w, r: r}
	if h.options.Observe != nil {
		defer x.observe(x.record())
	}
	err := x.checkOrigin()
	if err == nil {
		err = route(x)
	}
	if err != nil {
		x.fail(err)
	}
}

func (x *exchange) route() error {
	path := strings.TrimPrefix(x.r.URL.Path, "/")
	switch {
	case x.r.Method == http.MethodOptions:
		return x.preflight()
	case path == "_/health":
		return x.health()
	case path == "_/ui" || strings.HasPrefix(path, "_/ui/"):
		return x.console(strings.TrimPrefix(path, "_/"))
	case path == "_/object":
		return x.signed()
	case path == "_/openapi.yaml":
		return x.file("application/yaml", openAPI)
	}
	x.request = x.manager.Begin(x.credential())
	defer x.request.End()
	err := x.routeWithToken(path)
	if err == nil {
		return nil
	}
	// A route may have found fault before it ran anything. A stranger learns nothing of that.
	if refusal := x.request.Authenticate(x.r.Context()); refusal != nil {
		x.kind = ""
		return refusal
	}
	return err
}

func (x *exchange) routeWithToken(path string) error {
	name, isOwn := strings.CutPrefix(path, "_/")
	group, rest, inGroup := strings.Cut(name, "/")
	switch {
	case path == "":
		return x.root()
	case !isOwn:
		return x.key(path, false)
	case inGroup && group == "raw":
		return x.key(rest, true)
	case inGroup && group == "b64":
		return x.encodedKey(rest)
	case inGroup && group == "terraform":
		return x.terraform(rest)
	case name == "metrics":
		return x.metrics()
	case name == "snapshot":
		return x.snapshot()
	}
	return x.operation(name)
}

func (x *exchange) file(mediaType, content string) error {
	if err := x.plainRead(); err != nil {
		return err
	}
	return x.sendString(mediaType, content)
}
