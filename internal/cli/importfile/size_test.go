package importfile_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
)

// A shape makes a file of any length. Its record takes a key and a value.
type shape struct {
	name, start, record, between, end string
	options                           importfile.Options
}

var shapes = []shape{
	{name: "ringkv", record: `{"key":"%s","value":"%s","version":"v1","size":5,"modified":"2026-01-02T03:04:05Z"}`, between: "\n"},
	{name: "workers", start: "[", record: `{"base64":false,"key":"%s","value":"%s"}`, between: ",", end: "]"},
	{name: "dynamodb", record: `{"Item":{"k":{"S":"%s"},"v":{"S":"%s"}}}`, between: "\n", options: importfile.Options{Key: "k", Value: "v"}},
	{name: "json", start: "{", record: `"%s":"%s"`, between: ",", end: "}"},
	{name: "csv", start: "key,value\n", record: `%s,"%s"`, between: "\n"},
	{name: "env", record: `%s="%s"`, between: "\n"},
}

func (s shape) file(records int, value string) *bytes.Buffer {
	b := bytes.NewBufferString(s.start)
	for i := range records {
		if i > 0 {
			b.WriteString(s.between)
		}
		fmt.Fprintf(b, s.record, fmt.Sprint("k", i), value)
	}
	b.WriteString(s.end)
	return b
}

func TestLargestValue(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads 150 MiB")
	}
	value := strings.Repeat(",", op.MaxValue)
	for _, s := range shapes {
		if got := read(t, s.file(4, value), s.options); len(got.Puts) != 4 || got.Puts[3].Value != value {
			t.Errorf("%s: read %d of 4 values at the limit: %v %v", s.name, len(got.Puts), got.bad, got.fatal)
		}
		if got := read(t, s.file(2, value+","), s.options); len(got.bad) != 2 || got.fatal != nil {
			t.Errorf("%s: refused %d of 2 values past the limit: %v", s.name, len(got.bad), got.fatal)
		}
	}
}

func TestHugeRecordIsNotReadToItsEnd(t *testing.T) {
	huge := strings.Repeat(",", 6*op.MaxValue)
	for _, s := range append(shapes, shape{name: "cells", start: "key,value\n", record: "%s%s"}) {
		file := s.file(1, huge)
		if got := read(t, file, s.options); got.fatal == nil || file.Len() < op.MaxValue {
			t.Errorf("%s: got %v with %d bytes unread", s.name, got.fatal, file.Len())
		}
	}
}

// drain reads a file of good records, and calls atLast on the last one.
func drain(t testing.TB, file io.Reader, o importfile.Options, records int, atLast func()) {
	r, err := importfile.Open(file, o)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for _, err := range r.Records() {
		if err != nil {
			t.Fatal(err)
		}
		if records--; records == 0 {
			atLast()
		}
	}
	if records != 0 {
		t.Fatalf("%d records are missing", records)
	}
}

func TestMemoryDoesNotGrowWithTheFile(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const records = 50_000
	for _, s := range shapes[:len(shapes)-1] { // settings are read to their end before the first is given
		file := s.file(records, "small")
		before := live()
		drain(t, file, s.options, records, func() {
			if held := live() - before; held > 384<<10 {
				t.Errorf("%s holds %d bytes", s.name, held)
			}
		})
	}
}

// BenchmarkRecords takes one record as one operation.
func BenchmarkRecords(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			file := s.file(b.N, "small")
			b.ResetTimer()
			drain(b, file, s.options, b.N, b.StopTimer)
		})
	}
}

func TestLongSearchForAFieldLosesNothing(t *testing.T) {
	folder := t.TempDir()
	value := strings.Repeat("x", 1<<20)
	file := shape{record: `{"k":"%s","v":"%s"}`, between: "\n", end: "\n" + `{"k":"last","v":"","end":2200000000}`}.file(6, value)
	o := importfile.Options{Key: "k", Value: "v", Expires: "end"}
	t.Setenv("TMPDIR", folder+"/missing")
	read(t, bytes.NewReader(file.Bytes()), o).refusedWhole(t, "missing") // so memory did not hold it all
	t.Setenv("TMPDIR", folder)
	r, err := importfile.Open(file, o)
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for record, err := range r.Records() {
		if err != nil || count < 6 && (record.Put.Key != fmt.Sprint("k", count) || record.Put.Value != value) {
			t.Fatalf("record %d is %.20q: %v", count, record.Put.Key, err)
		}
		count++
	}
	r.Close()
	if left, _ := os.ReadDir(folder); count != 7 || len(left) != 0 {
		t.Errorf("read %d records, and left %v", count, left)
	}
}
