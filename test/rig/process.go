package rig

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It only ends a test that would otherwise hang.
const patience = 90 * time.Second

// Env returns a child's whole environment: dummy AWS settings that lead to a closed loopback
// port, PATH, and then the given settings.
func Env(settings ...string) []string {
	return append([]string{
		"PATH=" + os.Getenv("PATH"),
		"AWS_EC2_METADATA_DISABLED=true",
		"SAM_CLI_TELEMETRY=0",
		"AWS_ACCESS_KEY_ID=test",
		"AWS_SECRET_ACCESS_KEY=test",
		"AWS_REGION=us-east-1",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_ENDPOINT_URL=http://127.0.0.1:9",
	}, settings...)
}

// Process is a running child whose stdout and stderr are captured together.
type Process struct {
	cmd  *exec.Cmd
	log  transcript
	done chan struct{}
	exit error
}

// Start runs cmd, with Env() and in a fresh folder unless cmd has its own. The process is killed
// when the test ends, and the end of its log is shown if the test failed.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	if cmd.Env == nil {
		cmd.Env = Env()
	}
	if cmd.Dir == "" {
		cmd.Dir = t.TempDir()
	}
	p := launch(t, cmd)
	t.Cleanup(func() {
		p.Kill()
		p.showLogOnFailure(t)
	})
	return p
}

// launch runs cmd, and leaves it to the caller to end it.
func launch(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		p.exit = cmd.Wait()
		close(p.done)
	}()
	return p
}

func (p *Process) showLogOnFailure(t testing.TB) {
	if t.Failed() {
		log := p.Log()
		t.Logf("end of the log of %s:\n%s", p.cmd.Path, log[max(0, len(log)-2000):])
	}
}

// Log returns all that the process has written so far.
func (p *Process) Log() string { return p.log.String() }

// AwaitLog waits until the log matches a regular expression, and returns the submatches.
func (p *Process) AwaitLog(t testing.TB, pattern string) (match []string) {
	t.Helper()
	re := regexp.MustCompile(pattern)
	p.Await(t, "a log line like "+pattern, func() bool {
		match = re.FindStringSubmatch(p.Log())
		return match != nil
	})
	return match
}

// awaitURL waits until the process says where it listens.
func (p *Process) awaitURL(t testing.TB) string {
	t.Helper()
	return p.AwaitLog(t, `listening on (http://127\.0\.0\.1:\d+)\D`)[1]
}

// Await polls ready until it holds. It fails the test if the process ends first.
func (p *Process) Await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	timeout := time.After(patience)
	for !ready() {
		select {
		case <-p.done:
			if !ready() {
				t.Fatalf("waiting for %s: the process ended (%v)", what, p.exit)
			}
			return
		case <-timeout:
			t.Fatalf("gave up waiting for %s", what)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Wait returns nil once the process has exited with status 0, and an error for any other end.
func (p *Process) Wait() error {
	select {
	case <-p.done:
		return p.exit
	case <-time.After(patience):
		return errors.New("the process is still running")
	}
}

// Stop sends SIGTERM and returns what Wait does.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // Wait reports an earlier end.
	return p.Wait()
}

// Kill sends SIGKILL and waits for the end. It may be called again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.done
}

type transcript struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (l *transcript) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.Write(b)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.String()
}

// FreeAddrs returns n distinct loopback addresses, for programs that cannot report a port of
// their own choosing. They were free a moment ago.
func FreeAddrs(t testing.TB, n int) []string {
	t.Helper()
	addrs := make([]string, n)
	for i := range addrs {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		addrs[i] = l.Addr().String()
	}
	return addrs
}

// Listening reports whether addr accepts a connection.
func Listening(addr string) bool {
	conn, err := net.DialTimeout("tcp", addr, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
