package cli

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

// newJournaledShell has a store whose keys under f: are in a journal.
func newJournaledShell(t *testing.T) shell {
	s := newShell(t)
	s.prints("ready\n", "journal", "create", "flags", "--prefix", "f:", "--wait")
	return s
}

var changeTime = regexp.MustCompile(`\t\d{4}-\d\d-\d\dT[\d:]{8}Z\t`)

// printsChanges is prints, less the column of times.
func (s shell) printsChanges(want string, args ...string) {
	s.t.Helper()
	if got := changeTime.ReplaceAllString(s.ok(args...), "\t"); got != want {
		s.t.Errorf("ringkv %q printed\n%s\nwant\n%s", args, got, want)
	}
}

func TestAJournalsLife(t *testing.T) {
	s := newJournaledShell(t)
	s.ok("put", "f:a", "secret")
	s.ok("put", "f:a", "2")
	s.ok("del", "f:a")
	s.ok("put", "f:b", "3")
	s.prints("NAME   PREFIX  KEEP  REVISION  STATE\nflags  f:      30d   4         ready\n", "journal", "list")
	s.printsChanges("3\t(local)\tdelete\tf:a\n2\t(local)\tput\tf:a\t2\n1\t(local)\tput\tf:a\tsecret\n", "history", "f:a", "--values")
	s.printsChanges("4\t(local)\tput\tf:b\n3\t(local)\tdelete\tf:a\n", "history", "--prefix", "f:", "-n", "2")
	s.prints("secret", "get", "f:a", "--revision", "1")
	s.exits(missing, "get", "f:a", "--revision", "3")
	contains(t, s.exits(missing, "history", "elsewhere").stderr, "ringkv journal create")
	contains(t, s.onTerminal(0, "history", "f:"), "--prefix")
	s.exits(missing, "history", "--all")
	s.exits(refused, "journal", "create", "inner", "--prefix", "f:x")
	s.prints("flags\n:4\n", "__complete", "journal", "drop", "")
	for _, line := range []string{
		"history", "history f:a --prefix f:", "history --prefix=", "history f:a --diff --json", "get f:a --revision -1", "get f:a --revision 99",
		"journal", "journal create j --prefix=", "journal create j --prefix j: --keep 1m", "watch f: --after soon",
		"revert", "revert --prefix f: --yes", "revert --prefix= --to 1 --yes", "revert f:a --to=", "revert f:a --to 1.5", "revert f:a --to never", "revert f:a --to -1",
	} {
		s.exits(badUsage, strings.Fields(line)...)
	}

	s.ok("journal", "erase", "f:a")
	s.exits(refused, "get", "f:a", "--revision", "1")
	contains(t, s.ok("history", "f:a", "--diff"), "erased")
	contains(t, s.exits(refused, "revert", "f:a", "--to", "1").stderr, `"f:a" (gone)`)
	if all := s.ok("history", "f:a", "--values", "--json"); strings.Contains(all, "secret") {
		t.Errorf("not erased: %s", all)
	}
	s.ok("journal", "drop", "flags")
	s.exits(missing, "history", "f:b")
	s.prints("3", "get", "f:b")
}

func TestDiffs(t *testing.T) {
	s := newJournaledShell(t)
	var long strings.Builder // too large to come with its change
	for n := range 5000 {
		fmt.Fprintln(&long, "line", n)
	}
	deep := strings.Repeat("[", 40) + strings.Repeat("]", 40)
	for i, c := range []struct{ before, after, want string }{
		{"off", "on", "@@ -1 +1 @@\n-off\n+on"},
		{"same", "same\n", "@@ -1 +1 @@\n-same\n\\ No newline at end of file\n+same"},
		{`{"z":1.50,"on":false}`, `{"z":1.50, "on":true}`, "@@ -1,4 +1,4 @@\n {\n   \"z\": 1.50,\n-  \"on\": false\n+  \"on\": true\n }"},
		{`{"a":1}`, `{"a": 1}`, "@@ -1 +1 @@\n-{\"a\":1}\n+{\"a\": 1}"},
		{"1", deep, "@@ -1 +1 @@\n-1\n+" + deep},
		{"text", "\xff\xfe", "binary: 4 -> 2 bytes"},
		{long.String(), long.String() + "end\n", "@@ -4998,3 +4998,4 @@\n line 4997\n line 4998\n line 4999\n+end"},
	} {
		key := fmt.Sprint("f:", i)
		s.fed(c.before).ok("put", key)
		s.fed(c.after).ok("put", key)
		s.printsChanges(fmt.Sprintf("%d\t(local)\tput\t%s\n  %s\n\n", 2*i+2, key, strings.ReplaceAll(c.want, "\n", "\n  ")), "history", key, "--diff", "-n", "1")
	}
	s.ok("put", "f:0", "on", "--type", "text/plain", "--expires", "2100-01-01T00:00:00Z")
	s.ok("del", "f:0")
	contains(t, s.ok("history", "f:0", "--diff"), "delete\tf:0\n  @@ -1 +0,0 @@\n  -on\n", "  expires: never -> 2100-01-01T00:00:00Z\n  type: none -> text/plain\n\n", "  +off\n")
}

func TestRevert(t *testing.T) {
	s := newJournaledShell(t)
	s.fill("f:a", "1", "f:b", "1")
	s.ok("put", "f:a", "2")
	s.prints("f:a\n", "revert", "f:a")
	s.prints("1", "get", "f:a")
	s.prints("f:a\n", "revert", "f:a")
	s.ok("del", "f:b")
	s.ok("put", "f:c", "3")
	const now = "f:a\t2\nf:c\t3\n"
	back := []string{"revert", "--prefix", "f:", "--to", "1"}
	contains(t, s.exits(refused, back...).stderr, "--yes")
	s.prints("f:a\nf:b\nf:c\n", append(back, "--dry-run")...)
	contains(t, s.fed("n\n").onTerminal(refused, back...), "  f:a\n", "  f:b\n", "  f:c\n", "(3) to revision 1")
	s.prints(now, "ls", "--values")
	s.fed("y\n").onTerminal(0, back...)
	s.prints("f:a\t1\nf:b\t1\n", "ls", "--values")
	contains(t, s.onTerminal(0, back...), "No key would change")
	s.ok("revert", "--prefix", "f:", "--to", "6", "--yes")
	s.prints(now, "ls", "--values")

	time.Sleep(5 * time.Millisecond) // a journal's times are in milliseconds
	moment := time.Now().Format(time.RFC3339Nano)
	time.Sleep(5 * time.Millisecond)
	s.ok("put", "f:a", "later")
	s.prints("", "revert", "f:a", "--to", "1us")
	s.exits(refused, "revert", "f:a", "--to", "10m")
	s.prints("f:a\n", "revert", "f:a", "--to", moment)
	s.prints(now, "ls", "--values")
}

func TestWatch(t *testing.T) {
	s := newJournaledShell(t)
	s.ok("put", "f:a", "1")
	watcher := s.start("watch", "f:a", "--after", "1h", "--values")
	contains(t, watcher.line(), "put\tf:a\t1")
	s.ok("put", "f:other", "2")
	s.ok("del", "f:a")
	contains(t, watcher.line(), "3\t", "delete\tf:a")
	watcher.signal(os.Interrupt)
	watcher.ends(0)
	if got := s.object("watch", "f:", "--after", "1", "-n", "1"); got["key"] != "f:other" {
		t.Errorf("got %v", got)
	}
	s.exits(missing, "watch", "elsewhere")

	watcher = s.start("watch", "f:", "--after", "2")
	watcher.line()
	s.ok("journal", "drop", "flags")
	watcher.ends(refused)
}

func TestWatchResumesFromItsCursorInTheSameStoreOnly(t *testing.T) {
	s, rebuilt := newJournaledShell(t), newJournaledShell(t)
	for _, store := range []shell{s, rebuilt} {
		store.ok("put", "f:a", "1")
		store.ok("put", "f:b", "2")
	}
	cursor, _ := s.object("watch", "f:", "--after", "0", "-n", "1")["cursor"].(string)
	if got := s.object("watch", "f:", "--cursor", cursor, "-n", "1"); got["key"] != "f:b" {
		t.Errorf("got %v", got)
	}
	s.exits(badUsage, "watch", "f:", "--cursor", cursor, "--after", "0")
	rebuilt.exits(refused, "watch", "f:", "--cursor", cursor, "-n", "1")
}

func TestWatchMissesNothingWhileTheServerIsKilledAndStarted(t *testing.T) {
	folder := "KV_DIR=" + t.TempDir()
	// A new server has a new port, so the watcher goes through a proxy.
	var target atomic.Pointer[url.URL]
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target.Load()) },
		ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(proxy.Close)
	reveal := func(server *rig.Server) {
		target.Store(&url.URL{Scheme: "http", Host: strings.TrimPrefix(server.URL, "http://")})
	}
	first := rig.Serve(t, "KV_STORE=disk", folder)
	reveal(first)
	s := shellAt(t, proxy.URL)
	s.ok("journal", "create", "all", "--wait")
	s.ok("put", "a", "1")
	watcher := s.start("watch", "--after", "0", "--limit", "2")
	contains(t, watcher.line(), "put\ta")

	target.Store(&url.URL{}) // which leads nowhere, as the old port may soon be another test's
	first.Kill()
	second := rig.Serve(t, "KV_STORE=disk", folder)
	shellAt(t, second.URL).ok("put", "b", "2")
	reveal(second)
	contains(t, watcher.ends(0).stdout, "put\tb")
}

func TestAJournalsTextCannotDriveTheTerminal(t *testing.T) {
	s := newShell(t)
	key := "k" + controls
	s.ok("journal", "create", "odd", "--prefix", key, "--wait")
	s.ok("put", key, "1")
	s.ok("put", key, controls, "--meta", `{"m":"`+"\u009b2J\u202e"+`"}`)
	for _, args := range [][]string{
		{"journal", "list"}, {"history", key, "--values"}, {"history", key, "--diff"}, {"history", key, "--values", "--json"},
		{"watch", key, "--after", "0", "--diff", "-n", "2"}, {"get", key, "--revision", "2"},
	} {
		harmless(t, s.onTerminal(0, args...))
	}
	// The progress bar brings returns of its own.
	harmless(t, strings.ReplaceAll(s.fed("y\n").onTerminal(0, "revert", "--prefix", key, "--to", "1"), "\r", ""))
}
