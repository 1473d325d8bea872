package rig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const runtimeEmulator = "aws-lambda-rie"

// Lambda's limits on a synchronous invocation, in bytes.
const (
	maxEvent  = 6 << 20
	maxResult = 6_291_556
)

// ErrEventTooLarge means that Lambda would refuse the event, and the function did not run.
var ErrEventTooLarge = errors.New("the event is above Lambda's 6 MB")

// FunctionError is a failed invocation.
type FunctionError struct {
	Type    string `json:"errorType"`
	Message string `json:"errorMessage"`
}

func (e *FunctionError) Error() string { return e.Type + ": " + e.Message }

// Lambda is one container: a function under AWS's Runtime Interface Emulator. Its log holds the
// lines of both.
type Lambda struct {
	*Process
	url     string
	pidFile string
	client  *http.Client
	turn    sync.Mutex // The emulator panics on overlapping requests.
}

// StartLambda starts the key-value function. It initializes at the first invocation.
func StartLambda(t testing.TB, settings ...string) *Lambda {
	t.Helper()
	Tool(t, runtimeEmulator) // A test that is skipped for it should build nothing.
	return StartFunction(t, Build(t, "functions/kv"), settings...)
}

// StartFunction is StartLambda for any bootstrap program.
func StartFunction(t testing.TB, bootstrap string, settings ...string) *Lambda {
	t.Helper()
	dir, addrs := t.TempDir(), FreeAddrs(t, 2)
	l := &Lambda{
		url:     "http://" + addrs[0] + "/2015-03-31/functions/function/invocations",
		pidFile: filepath.Join(dir, "pid"),
		client:  &http.Client{Timeout: patience, Transport: &http.Transport{}},
	}
	// The emulator gives the function a process group of its own, so Kill needs its id.
	cmd := exec.Command(Tool(t, runtimeEmulator),
		"--runtime-interface-emulator-address", addrs[0], "--runtime-api-address", addrs[1],
		"/bin/sh", "-c", `echo $$ > "$0" && exec "$1"`, l.pidFile, bootstrap)
	cmd.Env = append(Env("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=512", "AWS_LAMBDA_FUNCTION_TIMEOUT=28",
		"AWS_LAMBDA_LOG_FORMAT=JSON"), settings...)
	l.Process = Start(t, cmd)
	t.Cleanup(l.Kill)
	l.Await(t, "the emulator to listen", func() bool { return Listening(addrs[0]) && Listening(addrs[1]) })
	return l
}

// Invoke sends an event and returns the result, or a *FunctionError. Concurrent calls take turns.
func (l *Lambda) Invoke(event []byte) ([]byte, error) {
	if len(event) > maxEvent {
		return nil, ErrEventTooLarge
	}
	l.turn.Lock()
	defer l.turn.Unlock()
	resp, err := l.client.Post(l.url, "application/json", bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	result, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	// The emulator marks a failure by its body alone.
	var failure FunctionError
	if bytes.Contains(result, []byte(`"errorType"`)) && json.Unmarshal(result, &failure) == nil && failure.Type != "" {
		return nil, &failure
	}
	if resp.StatusCode != http.StatusOK {
		_ = os.Remove(l.pidFile) // The function has died, and its id may be reused.
		return nil, fmt.Errorf("the emulator answered %s: %.200s", resp.Status, result)
	}
	if len(result) > maxResult {
		return nil, &FunctionError{Type: "Function.ResponseSizeTooLarge", Message: "the result is above Lambda's 6 MB"}
	}
	return result, nil
}

// Kill ends the function and the emulator at once, as when a container is lost.
func (l *Lambda) Kill() {
	text, _ := os.ReadFile(l.pidFile) // There is none before the first invocation.
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && os.Remove(l.pidFile) == nil {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	l.Process.Kill()
	l.client.CloseIdleConnections()
}
