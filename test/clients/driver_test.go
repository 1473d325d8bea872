//go:build clients

package clients

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

// languages gives the command of each client's driver, and builds what that needs.
var languages = map[string]func(*testing.T) *exec.Cmd{
	"go":           goDriver,
	"javascript":   nodeDriver,
	"deno":         denoDriver,
	"python":       pythonDriver,
	"python-async": asyncPythonDriver,
}

// replyPatience bounds the wait for one reply of a driver.
const replyPatience = time.Minute

// An object is a JSON object whose numbers are json.Number, and so keep their digits.
type object = map[string]any

// A driver is a running driver. One goroutine at a time may call it.
type driver struct {
	requests *json.Encoder
	pipe     *os.File
	replies  *bufio.Reader
}

// startDriver starts a language's driver, which ends with the test.
func startDriver(t *testing.T, language string) *driver {
	t.Helper()
	return drive(t, language, languages[language](t))
}

// drive starts any program that speaks the drivers' protocol.
func drive(t *testing.T, language string, cmd *exec.Cmd) *driver {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	pipe, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		pipe.Close()
		if t.Failed() && stderr.Len() > 0 {
			t.Logf("stderr of the %s driver:\n%s", language, &stderr)
		}
	})
	return &driver{requests: json.NewEncoder(stdin), pipe: pipe, replies: bufio.NewReader(pipe)}
}

// call sends a request and returns the reply. The error is the driver's failure, not the client's.
func (d *driver) call(request object) (object, error) {
	if err := d.requests.Encode(request); err != nil {
		return nil, fmt.Errorf("send %v to the driver: %w", request["op"], err)
	}
	if err := d.pipe.SetReadDeadline(time.Now().Add(replyPatience)); err != nil {
		return nil, err
	}
	line, err := d.replies.ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("read the driver's reply to %v: %w", request["op"], err)
	}
	var reply object
	return reply, decodeExactly(line, &reply)
}

// must is call for a request that has to succeed, and returns the reply's data.
func (d *driver) must(t *testing.T, request object) object {
	t.Helper()
	reply, err := d.call(request)
	data, ok := reply["data"].(object)
	if err != nil || !ok {
		t.Fatalf("%v: %v, %v", request["op"], reply, err)
	}
	return data
}

// decodeExactly keeps the digits of numbers, and refuses a field that a struct lacks.
func decodeExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
