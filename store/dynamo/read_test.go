package dynamo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ringkv/ringkv/store"
)

// oneKeyAtATime returns a store whose table answers one key of each batch.
func oneKeyAtATime(t *testing.T) *Store {
	table := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close") // an open connection would stop a fake time
		var input struct {
			RequestItems map[string]struct{ Keys []map[string]any }
		}
		_ = json.NewDecoder(r.Body).Decode(&input)
		keys := input.RequestItems["kv"].Keys
		keys[0][attrFormat] = map[string]string{"N": "1"}
		first, _ := json.Marshal(keys[:1])
		rest, _ := json.Marshal(keys[1:])
		fmt.Fprintf(w, `{"Responses":{"kv":%s},"UnprocessedKeys":{"kv":{"Keys":%s}}}`, first, rest)
	}))
	t.Cleanup(table.Close)
	return New(Options{Table: "kv", Config: aws.Config{Region: "us-east-1", BaseEndpoint: &table.URL, Credentials: aws.AnonymousCredentials{}}})
}

// DynamoDB answers at most 1 MB per partition in a batch, however idle it is.
func TestAFullBatchReplyIsNoThrottle(t *testing.T) {
	entries, err := oneKeyAtATime(t).Get(t.Context(), store.Read{Call: store.Call{Background: true}, Addresses: []store.Address{{Key: "a"}, {Key: "b"}, {Key: "c"}}})
	if err != nil || entries[2] == nil {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestUnprocessedKeysAreAskedForAfterAPause(t *testing.T) {
	s := oneKeyAtATime(t)
	synctest.Test(t, func(t *testing.T) { // only a pause takes any of this time
		start := time.Now()
		if _, err := s.Get(t.Context(), store.Read{Addresses: []store.Address{{Key: "a"}, {Key: "b"}, {Key: "c"}}}); err != nil {
			t.Fatal(err)
		}
		if time.Since(start) == 0 {
			t.Error("three calls followed each other with no pause")
		}
	})
}
