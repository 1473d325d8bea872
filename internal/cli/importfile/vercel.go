package importfile

import (
	"bytes"
	"regexp"
)

// `vercel env pull` writes each setting as NAME="value" on one line. It escapes line breaks and
// nothing else, so a value runs to the line's last quote, and its other backslashes are text.

var (
	vercelHeader = []byte("# Created by Vercel CLI")
	// A comment that somebody has added may end in a quote too.
	commentedValue = regexp.MustCompile(`^"[^"]*"[ \t]+#`)
)

// isPulledFromVercel reports whether a .env file has Vercel's header, or else has only lines of
// Vercel's shape, of which one can be read in no other way.
func isPulledFromVercel(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(head), vercelHeader) {
		return true
	}
	if len(head) == headSize { // its last line may be cut
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	hasUnescapedQuote := false
	for line := range bytes.Lines(head) {
		if isBlankOrComment(line) {
			continue
		}
		name := settingName.Find(line)
		quoted := bytes.TrimSpace(line[len(name):])
		if name == nil || !isVercelValue(quoted) {
			return false
		}
		inside := quoted[1:]
		hasUnescapedQuote = hasUnescapedQuote || closingQuote(inside, '"') != len(inside)-1
	}
	return hasUnescapedQuote
}

// isVercelValue reports whether what follows a setting's = could be as Vercel wrote it.
func isVercelValue(quoted []byte) bool {
	return len(quoted) >= 2 && quoted[0] == '"' && quoted[len(quoted)-1] == '"' && !commentedValue.Match(quoted)
}
