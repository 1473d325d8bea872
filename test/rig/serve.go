package rig

import (
	"os/exec"
	"testing"
)

// Server is a running front.
type Server struct {
	*Process
	// URL is the base URL, with no slash at the end.
	URL string
}

// StartServe starts `ringkv serve` on a free loopback port without waiting for it to listen,
// which suits settings that it should refuse.
func StartServe(t testing.TB, settings ...string) *Process {
	t.Helper()
	return startServe(t, Build(t, "cmd/ringkv"), settings)
}

// Serve starts `ringkv serve` and waits until it listens.
func Serve(t testing.TB, settings ...string) *Server {
	t.Helper()
	return awaitServer(t, StartServe(t, settings...))
}

func startServe(t testing.TB, program string, settings []string) *Process {
	t.Helper()
	cmd := exec.Command(program, "serve", "--addr", "127.0.0.1:0")
	cmd.Env = Env(settings...)
	return Start(t, cmd)
}

func awaitServer(t testing.TB, p *Process) *Server {
	t.Helper()
	return &Server{Process: p, URL: p.awaitURL(t)}
}
