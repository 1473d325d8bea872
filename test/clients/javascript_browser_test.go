//go:build clients

package clients

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

// examplePage runs the programs in turn, and posts what they printed. They find the store in the
// environment, as on Node.
const examplePage = `<!doctype html>
<meta charset="utf-8">
<script type="importmap">{"imports": {"ringkv": "/node_modules/ringkv/dist/index.js"}}</script>
<script type="module">
  globalThis.process = { env: { KV_URL: %q, KV_TOKEN: %q } };
  let output = "";
  console.log = (...parts) => (output += parts.join(" ") + "\n");
  try {
    for (let n = 0; n < %d; n++) await import("/example/" + n);
  } catch (error) {
    console.log(error);
  }
  await fetch("/output", { method: "POST", body: output });
</script>`

// A website serves a project's packages, from an origin that is not the store's.
type website struct {
	url string
	mux *http.ServeMux
}

func startSite(t *testing.T, project string) website {
	mux := http.NewServeMux()
	mux.Handle("GET /node_modules/", http.FileServer(http.Dir(project)))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return website{server.URL, mux}
}

// runInChromium runs examples as the admin of an empty store.
func runInChromium(t *testing.T, project string, examples ...jsExample) {
	site := startSite(t, project)
	site.run(t, rig.Serve(t, storeSettings("KV_CORS_ORIGINS="+site.url)...), adminToken, examples...)
}

// run runs examples in a page of the site, in Chromium.
func (site website) run(t *testing.T, store *rig.Server, token string, examples ...jsExample) {
	mux := site.mux
	printed := make(chan string, 1)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, examplePage, store.URL, token, len(examples))
	})
	mux.HandleFunc("POST /output", func(_ http.ResponseWriter, r *http.Request) {
		output, _ := io.ReadAll(r.Body)
		printed <- string(output)
	})
	var promised string
	for n, e := range examples {
		promised += e.output
		mux.HandleFunc(fmt.Sprint("GET /example/", n), func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, e.program) })
	}

	args := []string{
		"--headless", "--user-data-dir=" + t.TempDir(), "--no-first-run", "--disable-gpu", "--disable-quic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	browser := jsCommand(t, "", nil, cmp.Or(os.Getenv("CHROMIUM"), "chromium"), append(args, site.url)...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its children end with it
	if err := browser.Start(); err != nil {
		t.Fatalf("cannot start Chromium; install it, or name it in CHROMIUM: %v", err)
	}
	defer func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
	}()
	select {
	case got := <-printed:
		if got != promised {
			t.Errorf("the page printed\n%s\nand promises\n%s", got, promised)
		}
	case <-time.After(2 * replyPatience):
		t.Error("the page reported nothing")
	}
}
