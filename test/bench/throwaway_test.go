package bench

import (
	"encoding/json"
	"errors"
	"os/exec"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

func BenchmarkThrowaway(b *testing.B) {
	program, starts := rig.Build(b, "cmd/ringkv"), figure{unit: "ms"}
	for range 21 {
		took, err := firstPut(b, program)
		if err != nil {
			b.Fatal(err)
		}
		starts.samples = append(starts.samples, took.Seconds()*1000)
	}
	report(b, "A throwaway server, from its start to its first PUT's reply", starts)
}

// firstPut starts a throwaway server as startServer does, times its first write, and stops it.
func firstPut(b *testing.B, program string) (took time.Duration, err error) {
	cmd := exec.Command(program, "throwaway")
	lifeline, inErr := cmd.StdinPipe()
	greeting, outErr := cmd.StdoutPipe()
	began := time.Now()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, lifeline.Close(), cmd.Wait()) }()
	var server struct{ URL, Token string }
	if err := json.NewDecoder(greeting).Decode(&server); err != nil {
		return 0, err
	}
	c, err := client.New(server.URL, client.Options{Token: server.Token})
	if err != nil {
		return 0, err
	}
	_, err = c.Put(b.Context(), op.Put{Key: "greeting", Value: "hello"})
	return time.Since(began), err
}
