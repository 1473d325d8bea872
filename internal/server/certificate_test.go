package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// issue returns a new certificate for localhost and its key, in PEM.
func issue(t *testing.T) (cert, key []byte) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().AddDate(1, 0, 0)}
	cert, err = x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func written(t *testing.T, path string, content []byte) string {
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

// expectTLS makes a request as a client that trusts only cert.
func (s site) expectTLS(cert []byte, status int, line string) string {
	s.t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	raw := s.connect()
	defer raw.Close()
	conn := tls.Client(raw, &tls.Config{ServerName: "localhost", RootCAs: roots, NextProtos: []string{"h2", "http/1.1"}})
	_, err := io.WriteString(conn, s.head(line, "Accept: */*"))
	check(s.t, err)
	return s.receive(conn, status)
}

func TestHTTPSPicksUpRenewedFiles(t *testing.T) {
	dir := t.TempDir()
	oldCert, oldKey := issue(t)
	newCert, newKey := issue(t)
	c, err := readCertificate(written(t, filepath.Join(dir, "cert"), oldCert), written(t, filepath.Join(dir, "key"), oldKey))
	check(t, err)
	withServer(t, front{certificate: c}, func(s site) {
		s.expectTLS(oldCert, 200, "GET /_/health")
		s.expectTLS(oldCert, 400, "GET /100%")
		if body := s.receive(s.send("GET /_/health", 0, ""), 400); !strings.Contains(body, "https://") {
			t.Errorf("plain HTTP got %s", body)
		}
		written(t, c.certFile, newCert)
		time.Sleep(2 * renewalInterval)
		s.expectTLS(oldCert, 200, "GET /_/health")
		written(t, c.keyFile, newKey)
		time.Sleep(2 * renewalInterval)
		s.expectTLS(newCert, 200, "GET /_/health")
	})
}

func TestUnusableCertificateStopsTheStart(t *testing.T) {
	dir := t.TempDir()
	cert, key := issue(t)
	_, otherKey := issue(t)
	certFile, keyFile := written(t, filepath.Join(dir, "cert"), cert), written(t, filepath.Join(dir, "key"), key)
	for _, c := range []struct{ cert, key, clue string }{
		{certFile, "", "both"},
		{"", keyFile, "both"},
		{certFile + ".missing", keyFile, "KV_TLS_CERT names"},
		{certFile, string(key), "KV_TLS_KEY names"},
		{keyFile, certFile, "PEM"},
		{certFile, written(t, filepath.Join(dir, "other"), otherKey), "does not match"},
	} {
		settings := map[string]string{"KV_TLS_CERT": c.cert, "KV_TLS_KEY": c.key, "KV_STORE": "memory", "KV_ADDR": "127.0.0.1:0"}
		err := Run(t.Context(), func(name string) string { return settings[name] }, io.Discard, nil)
		if err == nil || !strings.Contains(err.Error(), c.clue) || strings.Contains(err.Error(), "BEGIN") {
			t.Errorf("got %v, want an error with %q and no key", err, c.clue)
		}
	}
}
