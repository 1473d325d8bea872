package cli

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestValuesKeepTheirBytes(t *testing.T) {
	s := newShell(t)
	large := strings.Repeat("\x00\xff\r\n", 1<<20)
	file := filepath.Join(t.TempDir(), "value")
	if err := os.WriteFile(file, []byte(large), 0o600); err != nil {
		t.Fatal(err)
	}
	s.ok("put", "file", "--file", file)
	s.prints(large, "get", "file")
	s.fed("line\n\x1b\xfe").ok("put", "stdin")
	s.prints("line\n\x1b\xfe", "get", "stdin")
	for _, value := range []string{"hello world", "", "-", "--json"} {
		s.fed("unread").ok("put", "a/../b?c", "--", value)
		s.prints(value, "get", "a/../b?c")
	}
	s.fed(large+"x").exits(refused, "put", "above")
	s.exits(missing, "get", "above")
}

func TestBinaryKeys(t *testing.T) {
	s := newShell(t)
	key := base64.StdEncoding.EncodeToString([]byte("\x00\xff\xfe"))
	s.ok("put", "--base64", key, "1")
	s.prints("2\n", "incr", "--base64", key)
	s.prints(key+"\n", "ls", "--base64", "AA")
	s.prints(`"\x00\xff\xfe"`+"\n", "ls")
	if got := s.object("get", "--base64", key)["key64"]; got != key {
		t.Errorf("key64 is %v", got)
	}
	s.ok("del", "--base64", key)
	s.prints("", "ls")
}

func TestConditionsCountsAndExpiry(t *testing.T) {
	s := newShell(t)
	version := strings.TrimSpace(s.ok("put", "k", "1", "--if", "absent"))
	s.exits(refused, "put", "k", "2", "--if", "absent")
	s.ok("put", "k", "5", "--if", version, "--expires", "2999-01-31T12:00:00Z", "--type", "text/plain")
	s.exits(refused, "del", "k", "--if", version)
	contains(t, s.ok("ls", "-l"), "k\t1\t", "\t2999-01-31T12:00:00Z\ttext/plain\n")
	for range 2 {
		s.prints("2\n", "incr", "k", "--by", "-3", "--min", "0", "--idempotency-key", "once")
	}
	s.exits(refused, "incr", "k", "--by", "-3", "--min", "0")
	s.prints("never\n", "touch", "k", "--ttl", "never")
	s.exits(missing, "touch", "other", "--ttl", "1m")
	s.prints("", "del", "k")
	s.exits(missing, "get", "k")
}

func TestJSONFieldsAreStable(t *testing.T) {
	s := newShell(t)
	for _, c := range [][2]string{
		{`put k 1 --ttl 1h --type a/b --meta {"a":1}`, "key stored version"},
		{"get k", "expires key meta modified size type value version"},
		{"ls", "expires key meta modified size type version"},
		{"incr n", "count key modified size value version"},
		{"touch n --ttl 1h", "expires key modified size value version"},
		{"del n", "deleted key"},
		{"del --all --yes", "deleted"},
		{"index create i --field f", "clustered field ignore_case name prefix state unique"},
		{"index list", "indexes"},
		{"token create t --access read", "access created grants name token"},
		{"token list", "tokens"},
		{"token revoke t", "name"},
		{"ring k", "nodes owner position"},
		{"ring --preview a,b", "from moved to"},
		{"version", "version"},
		{"version --server", "server version"},
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(s.object(strings.Fields(c[0])...))), " "); got != c[1] {
			t.Errorf("%s has the fields %q, want %q", c[0], got, c[1])
		}
	}
}

func TestListingCrossesPages(t *testing.T) {
	s := newShell(t)
	var all strings.Builder
	for group := range 21 {
		var ops strings.Builder
		for i := range 50 {
			fmt.Fprintf(&ops, `{"op":"put","key":"k%04d","value":"v"}`+"\n", group*50+i)
			fmt.Fprintf(&all, "k%04d\n", group*50+i)
		}
		s.fed(ops.String()).ok("txn")
	}
	s.prints(all.String(), "ls")
	s.prints(all.String()[:1001*len("k0000\n")], "ls", "--limit", "1001")
	s.prints("k0019\tv\nk0018\tv\n", "ls", "k001", "--reverse", "-n", "2", "--values")
	s.prints("k0003\nk0004\n", "ls", "--start", "k0003", "--end", "k0005")
	contains(t, s.ok("__complete", "get", "k"), "k0000\n", "k1049\n")
	s.prints(`{"deleted":1050}`+"\n", "del", "--prefix", "k", "--yes", "--json")
}

func TestTxn(t *testing.T) {
	s := newShell(t)
	s.ok("put", "from", "15")
	const take, give = `{"op":"incr","key":"from","by":-5,"min":0}`, `{"op":"incr","key":"to","by":5}`
	s.fed("["+give+","+take+"]").prints("incr\tto\tok\t5\nincr\tfrom\tok\t10\n", "txn")
	s.fed(give + "\n" + take).ok("txn")
	for range 2 {
		s.fed(`{"op":"txn","ops":[`+give+","+take+"]}").ok("txn", "--idempotency-key", "once")
	}
	s.fed(give+take).exits(refused, "txn")
	s.fed(`{"op":"get","key":"none"}`).prints(`{"results":[null]}`+"\n", "txn", "--json")
	for _, input := range []string{"", "[", give + " x", `{"op":"batch","ops":[` + give + "]}", `{"op":"list"}`} {
		s.fed(input).exits(badUsage, "txn")
	}
	s.prints("from\t0\nto\t15\n", "ls", "--values")
}

func TestTxnRefusesJSONThatIsNotUTF8(t *testing.T) {
	s := newShell(t)
	for _, member := range []string{
		"{\"op\":\"patch\",\"key\":\"k\",\"add\":{\"caf\xe9\":1}}",
		"{\"op\":\"put\",\"key\":\"k\",\"value\":{\"n\":\"caf\xe9\"}}",
		"{\"op\":\"put\",\"key\":\"k\",\"value\":\"caf\xe9\"}",
	} {
		for _, input := range []string{member, "[" + member + "]", `{"ops":[` + member + "]}"} {
			if got := s.fed(input).exits(badUsage, "txn").stderr; !strings.Contains(got, "not UTF-8") {
				t.Errorf("%q got %q", input, got)
			}
		}
	}
	s.prints("", "ls")
}
