package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ringkv/ringkv/internal/base/sleep"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// drivesTerminal reports whether r can move the cursor, start an escape sequence or reorder a line.
func drivesTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable spells control characters, and bytes that are not UTF-8, as Go's escapes.
func printable(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		if drivesTerminal(r) || r == utf8.RuneError && size == 1 {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		b.WriteString(char)
		s = s[size:]
	}
	return b.String()
}

// printableLines is printable, but keeps line feeds and tabs.
func printableLines(s string) string {
	var b strings.Builder
	for {
		end := strings.IndexAny(s, "\n\t")
		if end < 0 {
			return b.String() + printable(s)
		}
		b.WriteString(printable(s[:end]) + s[end:end+1])
		s = s[end+1:]
	}
}

// progress returns a bar on stderr, silent unless that is a terminal. total is -1 if unknown.
// End it with erase.
func (a *app) progress(description string, total int64, more ...progressbar.Option) *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(a.stderr) {
		out = a.stderr
	}
	if total <= 0 {
		total = -1 // the library refuses to count toward zero
	}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(printable(description)),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	}
	return progressbar.NewOptions64(total, append(options, more...)...)
}

// byteProgress is progress for the bytes of a large value.
func (a *app) byteProgress(description string, size int64) *progressbar.ProgressBar {
	return a.progress(description, size, progressbar.OptionShowBytes(true))
}

// note tells the user something on stderr.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, printable(fmt.Sprintf(format, args...)))
}

// erase ends a bar and takes it off the screen, however far it got.
func erase(bar *progressbar.ProgressBar) {
	_ = bar.Clear() // a bar that cannot be drawn need not be erased
	_ = bar.Exit()
}

func isFile(stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}

// awaitPoll keeps a bar turning until it is time to ask the store again.
func awaitPoll(ctx context.Context, bar *progressbar.ProgressBar) error {
	_ = bar.Add(0)
	return sleep.For(ctx, 500*time.Millisecond)
}
