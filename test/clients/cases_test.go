//go:build clients

package clients

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

//go:embed cases.json
var casesJSON []byte

const adminToken = "the-admin-token-of-the-client-tests"

// storeSettings make an empty store in memory that asks for adminToken.
func storeSettings(more ...string) []string {
	return append([]string{"KV_STORE=memory", fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))}, more...)
}

// A clientCase is a list of steps on an empty store. Its client makes up to three attempts.
type clientCase struct {
	Name string
	// Gateway runs the case through an HTTP API's events too, which damage the most.
	Gateway bool
	Steps   []step
}

type step struct {
	Do, Want object
	// Faults are what the proxy does to the step's requests, in order.
	Faults []fault
	// Sent is how many requests the client must send for the step, if it is given.
	Sent *int
	// Await repeats the step until the reply matches, for what the store does in the background.
	Await bool
}

// Each client returns every byte and digit, and follows the one table of retries in
// docs/reference/errors.md.
func TestCases(t *testing.T) {
	var cases []clientCase
	if err := decodeExactly(casesJSON, &cases); err != nil {
		t.Fatal(err)
	}
	large := largeValues()
	for _, language := range slices.Sorted(maps.Keys(languages)) {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			d := startDriver(t, language)
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) { c.run(t, d, rig.Serve(t, storeSettings()...), maps.Clone(large)) })
				if c.Gateway {
					t.Run(c.Name+" through a gateway", func(t *testing.T) {
						gateway := rig.Gateway{Shape: rig.HTTPAPI, Stage: "prod"}
						c.run(t, d, gateway.Start(t, rig.StartLambda(t, storeSettings()...)), maps.Clone(large))
					})
				}
			}
		})
	}
}

// largeValues are the variables that are too long to write in cases.json.
func largeValues() variables {
	noise := make([]byte, op.MaxValue+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return variables{
		"$largest64":    base64.StdEncoding.EncodeToString(noise[:op.MaxValue]),
		"$too_large64":  base64.StdEncoding.EncodeToString(noise),
		"$largest_text": strings.Repeat("\"é\x00", op.MaxValue/4),
		"$1MB":          strings.Repeat("m", 1_000_000),
		"$40KB":         strings.Repeat("a", 40_000),
		"$other_40KB":   strings.Repeat("b", 40_000),
		"$1001_incrs":   slices.Repeat([]any{object{"op": "incr", "key": "n"}}, op.MaxMembers+1),
		"$longest_once": strings.Repeat("i", 256),
		"$longest_key":  strings.Repeat("k", op.MaxKey),
		"$too_long_key": strings.Repeat("k", op.MaxKey+1),
	}
}

func (c clientCase) run(t *testing.T, d *driver, store *rig.Server, v variables) {
	p := startProxy(t, store.URL)
	v["$url"], v["$admin"] = p.URL, adminToken
	d.must(t, object{"op": "connect", "url": p.URL, "token": adminToken, "attempts": 3, "timeout": 30})
	for i, s := range c.Steps {
		err := s.run(d, p, v)
		for end := time.Now().Add(replyPatience); s.Await && err != nil && time.Now().Before(end); err = s.run(d, p, v) {
			time.Sleep(50 * time.Millisecond)
		}
		if err != nil {
			t.Fatalf("step %d, %.200s: %v", i+1, fmt.Sprint(s.Do), err)
		}
	}
}

func (s step) run(d *driver, p *proxy, v variables) error {
	p.inject(s.Faults...)
	reply, err := d.call(v.fill(s.Do).(object))
	if err != nil {
		return err
	}
	if reply["code"] != nil && s.Want["code"] == nil {
		return fmt.Errorf("%v: %v", reply["code"], reply["error"])
	}
	if err := v.match("reply", s.Want, reply); err != nil {
		return fmt.Errorf("%w (%v)", err, cmp.Or(reply["error"], any("no error")))
	}
	if s.Sent != nil && p.sent() != *s.Sent {
		return fmt.Errorf("the client sent %d requests, want %d", p.sent(), *s.Sent)
	}
	return nil
}

// A refused connection is the one row of the table of retries that no reply can play.
func TestAWriteThatFindsNoConnectionIsSentAgain(t *testing.T) {
	for language := range languages {
		t.Run(language, func(t *testing.T) {
			d, p := startDriver(t, language), closedProxy(t, rig.Serve(t, storeSettings()...).URL)
			incr := object{"op": "incr", "key": "n"}
			d.must(t, object{"op": "connect", "url": p.URL, "token": adminToken, "attempts": 2, "timeout": 30})
			if reply, err := d.call(incr); err != nil || reply["code"] != "unavailable" {
				t.Fatalf("with the port closed throughout: %v, %v", reply, err)
			}
			d.must(t, object{"op": "connect", "url": p.URL, "token": adminToken, "attempts": 12, "timeout": 30})
			opened := make(chan error, 1)
			time.AfterFunc(200*time.Millisecond, func() { opened <- p.open() })
			reply, err := d.call(incr)
			if err := cmp.Or(<-opened, err); err != nil {
				t.Fatal(err)
			}
			if data, _ := reply["data"].(object); fmt.Sprint(data["count"]) != "1" {
				t.Fatalf("once the port opened: %v", reply)
			}
		})
	}
}
