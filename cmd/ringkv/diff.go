package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// deepestIndent bounds the JSON that is spread over lines, whose size grows with its depth.
const deepestIndent = 32

// changeDiff tells what a change did, in lines that are harmless on a terminal and are indented,
// so that no value can pass for the line of another change.
func changeDiff(ctx context.Context, c *client.Client, change op.KeyChange) (string, error) {
	var lines []string
	before, after := cmp.Or(change.Previous, &op.Entry{}), cmp.Or(change.Entry, &op.Entry{})
	if change.Entry != nil {
		for _, field := range [][3]string{
			{"expires", timeText(before.Expires), timeText(after.Expires)}, {"type", before.Type, after.Type}, {"meta", string(before.Meta), string(after.Meta)},
		} {
			if field[1] != field[2] {
				lines = append(lines, fmt.Sprintf("%s: %s -> %s", field[0], cmp.Or(field[1], "none"), cmp.Or(field[2], "none")))
			}
		}
	}
	switch {
	case change.Erased:
		lines = append(lines, "the values were erased")
	case change.Kind == op.ChangeTouch:
	case max(before.Size, after.Size) > op.MaxValue:
		lines = append(lines, fmt.Sprintf("%d -> %d bytes, too large to compare", before.Size, after.Size))
	default:
		old, oldErr := valueAt(ctx, c, change.Key, before, change.Revision-1)
		now, nowErr := valueAt(ctx, c, change.Key, after, change.Revision)
		switch err := cmp.Or(oldErr, nowErr); {
		case errors.Is(err, op.ErrNotFound) || errors.Is(err, op.ErrGone):
			lines = append(lines, fmt.Sprintf("%d -> %d bytes; a large value has expired or is no longer kept", before.Size, after.Size))
		case err != nil:
			return "", err
		default:
			lines = append(lines, valueDiff(old, now)...)
		}
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("  " + strings.ReplaceAll(printableLines(line), "\n", `\n`) + "\n")
	}
	return b.String(), nil
}

// valueAt returns an entry's value, and fetches one that was too large to come with its change.
func valueAt(ctx context.Context, c *client.Client, key string, e *op.Entry, revision int64) (string, error) {
	if !e.ValueOmitted {
		return e.Value, nil
	}
	whole, err := c.Get(ctx, op.Get{Key: key, Revision: &revision})
	if err != nil {
		return "", err
	}
	return whole.Value, nil
}

// valueDiff returns the lines of a unified diff, with JSON compared member by member.
func valueDiff(before, after string) []string {
	if before == after {
		return nil
	}
	if isBinary(before) || isBinary(after) {
		return []string{fmt.Sprintf("binary: %d -> %d bytes", len(before), len(after))}
	}
	if a, b := indented(before), indented(after); a != b {
		before, after = a, b
	}
	// Few values end in a line break, so that is worth a remark only if one of them does.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = endLine(before), endLine(after)
	}
	lines := strings.Split(udiff.Unified("", "", before, after), "\n")
	return lines[2 : len(lines)-1] // without the two names, and what follows the last line
}

func isBinary(value string) bool { return !utf8.ValidString(value) || strings.Contains(value, "\x00") }

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// indented gives each member of a JSON value a line, and keeps their order and digits.
// Any other text comes back as it is.
func indented(value string) string {
	tokens := jsontext.NewDecoder(strings.NewReader(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for _, err := tokens.ReadToken(); err == nil; _, err = tokens.ReadToken() {
		if tokens.StackDepth() > deepestIndent {
			return value
		}
	}
	var b bytes.Buffer
	if json.Indent(&b, []byte(value), "", "  ") != nil {
		return value
	}
	return b.String()
}
