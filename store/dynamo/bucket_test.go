package dynamo

import (
	"encoding/base64"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/store"
)

func checksum(value string) string {
	sum := crc32.NewIEEE()
	_, _ = io.WriteString(sum, value)
	return base64.StdEncoding.EncodeToString(sum.Sum(nil))
}

func TestAnObjectIsSentWithItsChecksum(t *testing.T) {
	value := strings.Repeat("v", inlineLimit+1)
	var sent atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Method == http.MethodPut {
			sent.Store(r.Header.Get("X-Amz-Checksum-Crc32"))
		}
		_, _ = io.WriteString(w, "{}")
	}))
	defer server.Close()
	if err := storeAt(server.URL).Commit(t.Context(), putOf(&store.Entry{Value: value})); err != nil || sent.Load() != checksum(value) {
		t.Errorf("got %v, with the checksum %q", err, sent.Load())
	}
}

func TestADamagedObjectIsNotTakenForTheValue(t *testing.T) {
	const value = "as it was written"
	for name, damagedReplies := range map[string]int64{"once": 1, "always": maxUnanswered} {
		var replies atomic.Int64
		bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Amz-Checksum-Mode") == "ENABLED" {
				w.Header().Set("X-Amz-Checksum-Crc32", checksum(value))
			}
			if replies.Add(1) <= damagedReplies {
				_, _ = io.WriteString(w, strings.ToUpper(value))
			} else {
				_, _ = io.WriteString(w, value)
			}
		}))
		e := &store.Entry{Size: len(value), Object: store.Object{Name: "object"}}
		err := storeAt(bucket.URL).Load(t.Context(), e)
		if name == "once" && (err != nil || e.Value != value) || name == "always" && (err == nil || e.Value != "") {
			t.Errorf("damaged %s: got %q, %v", name, e.Value, err)
		}
		bucket.Close()
	}
}
