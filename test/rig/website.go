package rig

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// pagePatience bounds the time that all programs of a page take.
const pagePatience = 3 * time.Minute

// programsPage runs the programs in turn, and posts what they printed. They find the store in the
// environment, as on Node.
const programsPage = `<!doctype html>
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

// A Website has an origin that is not the store's. A test adds to Mux what its programs import.
type Website struct {
	URL string
	Mux *http.ServeMux
}

// StartWebsite returns a site that ends with the test.
func StartWebsite(t testing.TB) Website {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Website{server.URL, mux}
}

// Run runs the modules in some files in a page of the site, in Chromium, and returns what they printed.
// A site runs one page.
func (site Website) Run(t testing.TB, storeURL, token string, programs ...string) string {
	t.Helper()
	printed := make(chan string, 1)
	site.Mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, programsPage, storeURL, token, len(programs))
	})
	site.Mux.HandleFunc("POST /output", func(_ http.ResponseWriter, r *http.Request) {
		output, _ := io.ReadAll(r.Body)
		printed <- string(output)
	})
	for n, program := range programs {
		site.Mux.HandleFunc(fmt.Sprint("GET /example/", n), func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, program) })
	}

	browser := chromium(t, site.URL)
	if err := browser.Start(); err != nil {
		t.Fatalf("cannot start Chromium; install it, or name it in CHROMIUM: %v", err)
	}
	defer func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
	}()
	select {
	case output := <-printed:
		return output
	case <-time.After(pagePatience):
		t.Fatal("the page reported nothing")
		return ""
	}
}

// chromium opens a page, and can reach nothing but loopback.
func chromium(t testing.TB, url string) *exec.Cmd {
	args := []string{
		"--headless", "--user-data-dir=" + t.TempDir(), "--no-first-run", "--disable-gpu", "--disable-quic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	cmd := exec.Command(cmp.Or(os.Getenv("CHROMIUM"), "chromium"), append(args, url)...)
	cmd.Env = Env("HOME=" + t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its children end with it
	return cmd
}
