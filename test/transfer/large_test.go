package transfer

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func onDisk(t *testing.T) *site.Site { return site.Serve(t, "KV_STORE=disk", "KV_DIR="+t.TempDir()) }

// withLargeValues fills a store, and returns it with its export.
func withLargeValues(t *testing.T) (*site.Site, string) {
	t.Parallel()
	s := onDisk(t)
	putAll(s,
		op.Put{Key: "a", Value: "small"},
		op.Put{Key: "b\xff", Value: noise(op.MaxValue + 1), Type: "image/png", Meta: []byte(`{"a":1}`), TTL: op.TTL(time.Hour)},
		op.Put{Key: "c", Value: noise(6 * 768 << 10)}, // it fills its last part
		op.Put{Key: "d", Value: "small"},
	)
	return s, export(s)
}

func TestExportsCarryLargeValues(t *testing.T) {
	from, file := withLargeValues(t)
	to := onDisk(t)
	load(to, file, counts{Stored: 4})
	holds(to, entriesOf(from))
	load(to, file, counts{Skipped: 4}, "--if-absent")

	load(to, file+`{"key":"c","value":"the last word"}`+"\n", counts{Stored: 5})
	if got := entriesOf(to)["c"].Value; got != "the last word" {
		t.Errorf("a later record of a large value's key left %.20q", got)
	}
	rehearsed, _ := run(to, 0, file, "import", "--dry-run", "--json")
	if want := `{"ringkv_export":1}` + "\n" + rehearsed + `{"ringkv_end":4}` + "\n"; file != want {
		t.Error("a dry run prints other records than the export has")
	}
	if _, log := run(from, 4, "", "export", "--format", "csv"); !strings.Contains(log, "CSV file takes none above 4 MiB") {
		t.Errorf("a CSV export said %q", log)
	}
	if log := load(site.Serve(t), file, counts{Stored: 2, Refused: 2}); !strings.Contains(log, "limit of 4 MiB") {
		t.Errorf("an import into memory said %q", log)
	}
}

func TestADamagedLargeValueIsNotImported(t *testing.T) {
	_, file := withLargeValues(t)
	lines := strings.SplitAfter(file, "\n")
	const entry, firstPart, lastPart = 3, 4, 9
	swapped := slices.Clone(lines)
	swapped[firstPart], swapped[firstPart+1] = lines[firstPart+1], lines[firstPart]
	for name, c := range map[string]struct {
		lines []string
		code  int
		cause string
	}{
		"swapped parts": {swapped, 4, "line 4: the part of its large value on line 5 is bad"},
		"no last part":  {slices.Delete(slices.Clone(lines), lastPart, lastPart+1), 4, "line 4: its large value has only"},
		"no entry":      {slices.Delete(slices.Clone(lines), entry, entry+1), 1, "the line with its key is missing"},
		"cut short":     {lines[:lastPart], 1, "cut short"},
		"only a start":  {lines[entry:lastPart], 4, "line 1: its large value has only"},
	} {
		to := onDisk(t)
		_, log := run(to, c.code, strings.Join(c.lines, ""), "import")
		if _, stored := entriesOf(to)["b\xff"]; stored || !strings.Contains(log, c.cause) {
			t.Errorf("%s: stored: %t, and the import said %q", name, stored, log)
		}
	}
}

func TestSnapshotsCarryLargeValues(t *testing.T) {
	from, _ := withLargeValues(t)
	archive, restored := filepath.Join(t.TempDir(), "backup.tar"), t.TempDir()
	run(from, 0, "", "snapshot", archive)
	from.Must(exec.Command("tar", "-xf", archive, "-C", restored).Run())
	holds(site.Serve(t, "KV_STORE=disk", "KV_DIR="+restored), entriesOf(from))
}

// A command that held this value even once would pass the bound.
func TestMemoryDoesNotFollowAValuesSize(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	t.Parallel()
	const size, bound = 100 << 20, 100e6
	s, folder := onDisk(t), t.TempDir()
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(folder, name))
		s.Must(err)
		t.Cleanup(func() { file.Close() })
		return file
	}
	runBounded := func(stdin io.Reader, stdout io.Writer, args ...string) {
		cmd := command(s, args...)
		cmd.Stdin, cmd.Stdout = stdin, stdout
		if peak := peakMemory(s, cmd); peak == 0 || peak > bound {
			t.Errorf("%s took %d MB", args[0], peak/1e6)
		}
	}
	value, exported := create("value"), create("export")
	put, got := sha256.New(), sha256.New()
	_, err := io.CopyN(io.MultiWriter(value, put), rand.NewChaCha8([32]byte{}), size)
	s.Must(err)
	runBounded(nil, nil, "put", "first", "--file", value.Name())
	runBounded(nil, exported, "export")
	runBounded(nil, nil, "import", exported.Name(), "--prefix", "copy of ")
	runBounded(nil, got, "get", "copy of first")
	if !slices.Equal(put.Sum(nil), got.Sum(nil)) {
		t.Error("other bytes came back")
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory runs a command, and returns the most bytes that it was seen to have had resident.
// Its own account at the exit would include this process's memory from before the exec.
func peakMemory(s *site.Site, cmd *exec.Cmd) (peak int) {
	s.Must(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			s.Must(err)
			return peak
		case <-time.After(5 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // it may just have ended
			if match := peakLine.FindSubmatch(status); match != nil {
				kibibytes, _ := strconv.Atoi(string(match[1]))
				peak = kibibytes << 10
			}
		}
	}
}
