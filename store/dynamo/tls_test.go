package dynamo

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// serveTLS starts a server whose certificate is its own root, and returns a file that holds it.
func serveTLS(t *testing.T, handler http.HandlerFunc) (url, rootsFile string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	rootsFile = filepath.Join(t.TempDir(), "roots.pem")
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(rootsFile, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return server.URL, rootsFile
}

func TestAServerIsTrustedOnlyByItsRoot(t *testing.T) {
	url, file := serveTLS(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	for rootsFile, trusted := range map[string]bool{file: true, "": false, file + ".missing": false} {
		options := optionsAt(url)
		options.RootsFile = rootsFile
		if _, err := New(options).Empty(t.Context()); (err == nil) != trusted {
			t.Errorf("with the roots in %q, got %v", rootsFile, err)
		}
	}
}
