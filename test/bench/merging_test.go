package bench

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

var mergingRounds = flag.Int("merging.rounds", 75, "rounds of a tenth of a second for each side of a benchmark of merged calls")

const (
	mergingRound  = 100 * time.Millisecond
	mergingWarmUp = time.Second
	callsAtATime  = 64
)

// BenchmarkMergingTypeScript sets the TypeScript client beside itself with merging off, and beside ioredis with Redis.
func BenchmarkMergingTypeScript(b *testing.B) {
	source := filepath.Join(rig.Root(b), "client", "js")
	bundle := filepath.Join(b.TempDir(), "bench.mjs")
	esbuild := exec.Command(filepath.Join(source, "node_modules", ".bin", "esbuild"), filepath.Join(source, "test", "bench.ts"),
		"--bundle", "--format=esm", "--target=es2022", "--platform=node", "--outfile="+bundle)
	if out, err := esbuild.CombinedOutput(); err != nil {
		b.Fatalf("esbuild, which make bench installs: %v\n%s", err, out)
	}
	node := startCaller(b, exec.Command(installed(b, "node", "nodejs"), bundle),
		"IOREDIS="+filepath.Join(rig.Root(b), ".tools", "ioredis"), "REDIS_URL=redis://"+startRedis(b))

	gets := node.rates(b, callsAtATime, "merged-get", "single-get", "redis-get")
	compare(b, "TypeScript, 64 gets", gets[0], gets[1].named("merging off"))
	compare(b, "TypeScript, 64 gets, beside Redis", gets[0], gets[2].named("ioredis"))
	puts := node.rates(b, callsAtATime, "merged-put", "single-put")
	compare(b, "TypeScript, 64 puts", puts[0], puts[1].named("merging off"))
	lone := node.rates(b, 1, "merged-get", "single-get")
	compare(b, "TypeScript, a lone get", lone[0], lone[1].named("merging off"))
}

// BenchmarkMergingAsyncio sets the asyncio client beside itself with merging off.
func BenchmarkMergingAsyncio(b *testing.B) {
	source := filepath.Join(rig.Root(b), "client", "python")
	interpreter := filepath.Join(rig.Root(b), ".tools", "python", "bin", "python")
	python := startCaller(b, exec.Command(interpreter, "-B", filepath.Join(source, "tests", "bench.py")), "PYTHONPATH="+filepath.Join(source, "src"))

	gets := python.rates(b, callsAtATime, "merged-get", "single-get")
	compare(b, "asyncio, 64 gets", gets[0], gets[1].named("merging off"))
	lone := python.rates(b, 1, "merged-get", "single-get")
	compare(b, "asyncio, a lone get", lone[0], lone[1].named("merging off"))
}

// A caller is a program that answers each line of "SIDE CALLS SECONDS" with the calls that it made a second.
type caller struct {
	orders  io.Writer
	answers io.Reader
}

// startCaller gives the program a store of its own, on memory.
func startCaller(b *testing.B, cmd *exec.Cmd, settings ...string) caller {
	url, token := serveUsers(b, "memory", 0)
	cmd.Env = append(rig.Env("KV_URL="+url, "KV_TOKEN="+token), settings...)
	cmd.Stderr = os.Stderr
	orders, err := cmd.StdinPipe()
	if err != nil {
		b.Fatal(err)
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		b.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		orders.Close()
		if err := cmd.Wait(); err != nil {
			b.Errorf("%v: %v", cmd.Args, err)
		}
	})
	return caller{orders, bufio.NewReader(answers)}
}

// rates warms each side up, and then measures them in turn.
func (c caller) rates(b *testing.B, atATime int, sides ...string) []figure {
	if *mergingRounds < 1 {
		b.Fatal("-merging.rounds must be 1 or more")
	}
	for _, side := range sides {
		c.rate(b, side, atATime, mergingWarmUp)
	}
	figures := make([]figure, len(sides))
	for round := range *mergingRounds {
		for turn := range sides {
			i := (round + turn) % len(sides) // No side always collects the same one's garbage.
			figures[i].samples = append(figures[i].samples, c.rate(b, sides[i], atATime, mergingRound))
		}
	}
	return figures
}

func (c caller) rate(b *testing.B, side string, atATime int, length time.Duration) (rate float64) {
	if _, err := fmt.Fprintln(c.orders, side, atATime, length.Seconds()); err != nil {
		b.Fatal(err)
	}
	if _, err := fmt.Fscanln(c.answers, &rate); err != nil {
		b.Fatalf("%s gave no rate: %v", side, err)
	}
	return rate
}
