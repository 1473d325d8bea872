package rig

import (
	_ "embed"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
)

// Emulator is ministack: DynamoDB, S3 and the rest of AWS on one loopback port.
type Emulator struct {
	*Process
	// URL is the endpoint of every service.
	URL string
}

//go:embed emulator.py
var emulatorProgram string

// idleEmulators holds those whose tests have ended.
var idleEmulators = make(chan *Emulator, 16)

// StartEmulator returns an empty emulator for tables and buckets, which no other test uses until
// this one ends. It is then emptied for the next, since a start costs more than most tests do.
// With -short, the test is skipped.
func StartEmulator(t testing.TB) *Emulator {
	t.Helper()
	var e *Emulator
	select {
	case e = <-idleEmulators:
	default:
		e = launchEmulator(t)
	}
	t.Cleanup(func() {
		e.showLogOnFailure(t)
		e.recycle()
	})
	return e
}

// launchEmulator starts an emulator that ends when this process does, and so closes its stdin.
func launchEmulator(t testing.TB) *Emulator {
	t.Helper()
	cmd := exec.Command(installed(t, "ministack/bin/python3"), "-I", "-c", emulatorProgram)
	cmd.Env = Env("AUTH=true")
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	p := launch(t, cmd)
	defer p.showLogOnFailure(t)
	return &Emulator{Process: p, URL: p.awaitURL(t)}
}

func (e *Emulator) recycle() {
	if !e.answers(http.MethodPost, "/_ministack/reset") {
		e.Kill()
		return
	}
	select {
	case idleEmulators <- e:
	default:
		e.Kill()
	}
}

// StartAccount starts a new emulator as ministack's own command does, for a test that deploys
// stacks and runs functions in it.
func StartAccount(t testing.TB) *Emulator {
	t.Helper()
	addr, dir := FreeAddrs(t, 1)[0], t.TempDir()
	host, port, _ := net.SplitHostPort(addr)
	e := &Emulator{URL: "http://" + addr}
	cmd := exec.Command(Tool(t, "ministack"))
	// Its IoT and SFTP listeners would take every interface, and the functions that it runs
	// inherit its environment.
	cmd.Env = Env("AUTH=true", "BIND_HOST="+host, "GATEWAY_PORT="+port, "IOT_MTLS_ENABLED=0",
		"SFTP_ENABLED=0", "AWS_ENDPOINT_URL="+e.URL, "DOCKER_HOST=unix://"+filepath.Join(dir, "none"),
		"HOME="+dir, "TMPDIR="+dir)
	e.Process = Start(t, cmd)
	e.Await(t, "ministack to be ready", func() bool { return e.answers(http.MethodGet, "/_ministack/health") })
	return e
}

func (e *Emulator) answers(method, path string) bool {
	request, err := http.NewRequest(method, e.URL+path, nil)
	if err != nil {
		return false
	}
	reply, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return false
	}
	reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}
