package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const performancePage = "docs/reference/performance.md"

var update = flag.Bool("update", false, "write the figures into "+performancePage)

// A figure is what one side of a benchmark measured, once or in several rounds.
type figure struct {
	// name is that of the comparison. ringkv's own figure needs none.
	name, unit string
	samples    []float64
	// note follows the figure on the page.
	note string
}

func single(value float64, unit string) figure { return figure{unit: unit, samples: []float64{value}} }

func (f figure) named(name string) figure {
	f.name = name
	return f
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// String gives the median, and the spread of the rounds less the highest and the lowest tenth.
func (f figure) String() string {
	text := strings.TrimSpace(rounded(median(f.samples)) + " " + f.unit)
	if f.name != "" {
		text = f.name + ": " + text
	}
	if sorted, tenth := slices.Sorted(slices.Values(f.samples)), len(f.samples)/10; len(sorted) > 1 {
		text += fmt.Sprintf(" (%s to %s)", rounded(sorted[tenth]), rounded(sorted[len(sorted)-1-tenth]))
	}
	return text + f.note
}

// rounded keeps three digits, and groups thousands.
func rounded(x float64) string {
	x, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	if x < 1000 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return fmt.Sprintf("%s,%03.0f", rounded(math.Floor(x/1000)), math.Mod(x, 1000))
}

// compare holds the ratio of the medians to the bound of work.
func compare(b *testing.B, work string, ours, theirs figure) {
	b.Helper()
	ratio := median(ours.samples) / median(theirs.samples)
	enter(b, work, ratio, ours.String(), theirs.String(), fmt.Sprintf("%.2f", ratio))
}

// report holds a figure's own median to the bound of work.
func report(b *testing.B, work string, ours figure) {
	b.Helper()
	enter(b, work, median(ours.samples), ours.String(), "", "")
}

func enter(b *testing.B, work string, value float64, ours, theirs, ratio string) {
	b.Helper()
	b.ReportMetric(0, "ns/op") // It would be the sum of everything.
	cells := tableCells(work, ours, theirs, ratio)
	b.Log(cells)
	limits, known := bounds[work]
	if !known {
		b.Fatalf("%q is missing from bounds_test.go", work)
	}
	if !limits.holds(value) {
		b.Errorf("%s: got %.3f, want from %v to %v", work, value, limits.least, limits.most)
	}
	if !*update {
		return
	}
	page, err := refill(manual.Read(b, performancePage), work, cells)
	if err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(rig.Root(b), performancePage), []byte(page), 0o644); err != nil {
		b.Fatal(err)
	}
}

func tableCells(cells ...string) string {
	return strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |", "|  ", "| ")
}

// refill replaces the first four cells of the one row that work names.
func refill(page, work, cells string) (string, error) {
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(work) + ` \|(?:[^|\n]*\|){3}`)
	if found := len(row.FindAllString(page, -1)); found != 1 {
		return "", fmt.Errorf("%s has %d rows named %q", performancePage, found, work)
	}
	return row.ReplaceAllLiteralString(page, cells), nil
}

func TestOnlyARowsFiguresAreRewritten(t *testing.T) {
	const otherRow = "| GET, disk | 1 | | | `HTTP` |\n"
	const page = otherRow + "| GET | 1 | old | 1 | `HTTP` |\n"
	const want = otherRow + "| GET | 24,900 a second (19,200 to 1,050,000) | | | `HTTP` |\n"
	ours := figure{unit: "a second", samples: []float64{24_949, 19_200, 1_050_000}}
	got, err := refill(page, "GET", tableCells("GET", ours.String(), "", ""))
	if err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := refill(page, "PUT", ""); err == nil {
		t.Error("a missing row is no error")
	}
}
