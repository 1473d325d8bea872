//go:build clients

package clients

import (
	_ "embed"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

//go:embed large_cases.json
var largeCasesJSON []byte

// A largeCase runs on disk, where the proxy also sees the requests to signed URLs.
type largeCase struct {
	clientCase
	// Lambda runs it on the Lambda too, whose signed URLs lead to the emulator's S3.
	Lambda bool
}

// storeOnDisk starts an empty store that takes large values.
func storeOnDisk(t *testing.T, more ...string) *rig.Server {
	return rig.Serve(t, storeSettings(append(more, "KV_STORE=disk", "KV_DIR="+t.TempDir())...)...)
}

// storeOnLambda starts one behind the gateway that the template has.
func storeOnLambda(t *testing.T, aws *rig.Emulator) *rig.Server {
	function := rig.StartLambda(t, storeSettings(aws.NewTable(t).Settings(aws.URL)...)...)
	return rig.Gateway{Shape: rig.RESTAPI, Stage: "prod"}.Start(t, function)
}

// withLargeValues returns the variables of cases.json, and two values that are just large.
func withLargeValues() variables {
	v := largeValues()
	v["$large64"] = v["$too_large64"]
	v["$large_text"] = strings.Repeat("é", op.MaxValue/2+1)
	return v
}

// Each client moves a large value whole or fails, and sends no token to a signed URL.
func TestLargeCases(t *testing.T) {
	var cases []largeCase
	if err := decodeExactly(largeCasesJSON, &cases); err != nil {
		t.Fatal(err)
	}
	aws := rig.StartEmulator(t)
	values := withLargeValues()
	for language := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			d := startDriver(t, language)
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) { c.run(t, d, storeOnDisk(t), maps.Clone(values)) })
				if c.Lambda {
					t.Run(c.Name+" on the Lambda", func(t *testing.T) { c.run(t, d, storeOnLambda(t, aws), maps.Clone(values)) })
				}
			}
			t.Run("under a base path, with downloads cut short", func(t *testing.T) { transferBadly(t, d, values) })
		})
	}
}

// transferBadly also shows that no token goes to a signed URL.
func transferBadly(t *testing.T, d *driver, v variables) {
	store, err := url.Parse(storeOnDisk(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	var cutsLeft atomic.Int32
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(store) }}
	forward.ModifyResponse = func(reply *http.Response) error {
		request := reply.Request
		if !strings.HasPrefix(request.URL.Path, "/_/object") {
			return nil
		}
		if request.Header.Get("Authorization") != "" {
			t.Errorf("the %s of a signed URL has a token", request.Method)
		}
		if request.Method == http.MethodGet && cutsLeft.Add(-1) >= 0 {
			// With no length, the reply looks whole to HTTP.
			reply.Header.Del("Content-Length")
			reply.ContentLength = -1
			reply.Body = struct {
				io.Reader
				io.Closer
			}{io.LimitReader(reply.Body, 100_000), reply.Body}
		}
		return nil
	}
	front := httptest.NewServer(http.StripPrefix("/base", forward))
	defer front.Close()

	d.must(t, object{"op": "connect", "url": front.URL + "/base", "token": adminToken, "attempts": 3, "timeout": 30})
	d.must(t, object{"op": "put", "key": "k", "value64": v["$large64"]})
	for _, read := range []string{"get", "download"} {
		cutsLeft.Store(1)
		if err := v.match(read, object{"value64": "$large64"}, d.must(t, object{"op": read, "key": "k"})); err != nil {
			t.Error(err)
		}
	}
	cutsLeft.Store(10)
	if reply, err := d.call(object{"op": "get", "key": "k"}); err != nil || reply["code"] != "unavailable" {
		t.Errorf("with every download cut short: %v, %v, want unavailable", reply["code"], err)
	}
}

// A release refuses the fields that it does not know, so the clients must send those of large values only on need.
func TestClientsWorkOnTheReleasedServer(t *testing.T) {
	t.Parallel()
	small := object{"value": "v"}
	get := object{"op": "get", "key": "k"}
	touch := object{"op": "touch", "key": "k", "ttl": 60}
	c := clientCase{Steps: []step{
		{Do: object{"op": "put", "key": "k", "value": "v"}},
		{Do: get, Want: object{"data": small}},
		{Do: touch, Want: object{"data": small}},
		{Do: object{"op": "download", "key": "k"}, Want: object{"data": small}},
		{Do: object{"op": "list", "values": true}, Want: object{"data": object{"entries": []any{small}}}},
		{Do: object{"op": "txn", "ops": []any{get, touch}}, Want: object{"data": object{"results": []any{small, small}}}},
		{Do: object{"op": "batch", "ops": []any{get}}, Want: object{"data": object{"results": []any{object{"data": small}}}}},
	}}
	store := rig.ReleaseOfFormat2.Serve(t, storeSettings()...)
	for language := range languages {
		t.Run(language, func(t *testing.T) { c.run(t, startDriver(t, language), store, variables{}) })
	}
}

func TestReleasedClientsFailLoudlyOnALargeValue(t *testing.T) {
	t.Parallel()
	source := filepath.Join(rig.ReleaseOfFormat2.Source(t), "client")
	store := storeOnDisk(t)
	if _, err := storeClient(t, store).CreateJournal(t.Context(), op.JournalCreate{Name: "j", Prefix: "k"}); err != nil {
		t.Fatal(err)
	}
	values := withLargeValues()
	clientCase{Steps: []step{
		{Do: object{"op": "journal.list"}, Want: object{"data": object{"journals": []any{object{"state": "ready"}}}}, Await: true},
		{Do: object{"op": "put", "key": "k", "value64": "$large64"}},
	}}.run(t, startDriver(t, "python"), store, values)

	refused := object{"code": "large_value"}
	get := object{"op": "get", "key": "k"}
	// The drivers give no value where the client says that it has none.
	noValue := []any{object{"entry": object{"value": nil, "key": "k"}}}
	c := clientCase{Steps: []step{
		{Do: get, Want: refused},
		{Do: object{"op": "get", "key": "k", "max_age": 60}, Want: refused},
		{Do: object{"op": "list", "values": true}, Want: refused},
		{Do: object{"op": "touch", "key": "k", "ttl": 60}, Want: refused},
		{Do: object{"op": "txn", "ops": []any{get}}, Want: refused},
		{Do: object{"op": "batch", "ops": []any{get}}, Want: object{"data": object{"results": []any{refused}}}},
		{Do: object{"op": "history", "key": "k", "values": true}, Want: object{"data": object{"changes": noValue}}},
	}}
	releasedPython := []string{"PYTHONPATH=" + filepath.Join(source, "python", "src")}
	for language, cmd := range map[string]*exec.Cmd{
		"javascript": jsCommand(t, "", nil, "node", jsBundle(t, filepath.Join(source, "js", "test", "driver.ts"), "--platform=node")),
		"python":     command(filepath.Join(source, "python", "tests"), releasedPython, installed(t, "python/bin/python"), "driver.py"),
	} {
		t.Run(language, func(t *testing.T) { c.run(t, drive(t, language, cmd), store, values) })
	}
}

func TestPythonPackageWithLargeValues(t *testing.T) {
	t.Parallel()
	t.Run("on disk", func(t *testing.T) {
		runPythonTests(t, storeOnDisk(t), "test_large", "test_django_large")
	})
	t.Run("on the Lambda", func(t *testing.T) {
		runPythonTests(t, storeOnLambda(t, rig.StartEmulator(t)), "test_django_large")
	})
}
