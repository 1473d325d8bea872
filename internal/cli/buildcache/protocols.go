package buildcache

import (
	"io"
	"net/http"
	"strconv"
)

// A protocol is how some tools read and write artifacts: by GET, HEAD and PUT of a name under a path.
type protocol struct {
	path string
	// folder goes before the name in a key.
	folder string
	// once is true if an artifact is never replaced.
	once bool
	// keptHeaders go from an upload to each download.
	keptHeaders []string
}

var (
	// With signing on, Turborepo ignores an artifact that comes back without its tag.
	turborepo = protocol{path: "/v8/artifacts/", folder: "turbo:", once: true,
		keptHeaders: []string{"X-Artifact-Tag", "X-Artifact-Duration", "X-Artifact-Sha", "X-Artifact-Dirty-Hash"}}
	nx = protocol{path: "/v1/cache/", folder: "nx:", once: true}
	// plain is for ccache, Bazel and Gradle. ccache adds to its manifests, so they must be replaceable.
	plain = protocol{path: "/files/", folder: "files:"}
)

// routes answers a GET only with 200 or 404, and a PUT only with 200. Nx would fail the build on an error.
func routes(s *shelf) http.Handler {
	mux := http.NewServeMux()
	for _, p := range []protocol{turborepo, nx, plain} {
		mux.HandleFunc("GET "+p.path+"{name...}", func(w http.ResponseWriter, r *http.Request) { p.read(s, w, r) })
		mux.HandleFunc("PUT "+p.path+"{name...}", func(_ http.ResponseWriter, r *http.Request) { p.write(s, r) })
	}
	mux.HandleFunc("GET "+turborepo.path+"status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"enabled"}`)
	})
	mux.HandleFunc("POST "+turborepo.path+"events", func(http.ResponseWriter, *http.Request) {})
	return mux
}

func (p protocol) read(s *shelf, w http.ResponseWriter, r *http.Request) {
	found := s.get(r.Context(), p.folder+r.PathValue("name"), r.Method == http.MethodGet)
	if found == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	for _, name := range p.keptHeaders {
		if text, kept := found.headers[name]; kept {
			w.Header().Set(name, text)
		}
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(found.size, 10))
	if found.bytes != nil {
		defer found.bytes.Close()
		_, _ = io.Copy(w, found.bytes) // a tool that has hung up needs no more
	}
}

func (p protocol) write(s *shelf, r *http.Request) {
	headers := map[string]string{}
	for _, name := range p.keptHeaders {
		if text := r.Header.Get(name); text != "" {
			headers[name] = text
		}
	}
	s.put(r.Context(), p.folder+r.PathValue("name"), headers, r.Body, p.once)
	_, _ = io.Copy(io.Discard, r.Body) // a tool takes an upload that is cut off for an error
}
