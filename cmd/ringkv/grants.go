package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

const grantHelp = `A grant is its rights, a colon, and a prefix of keys:

  read:flags:                  reads the keys that start with flags:
  write,history:doc:           also sees their history, and may revert them
  write,max-size=8192:user:    writes values of up to 8,192 bytes
  read,all                     reads every key`

// grantFlag adds --grant, which fill reads as the field "grants".
func grantFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray("grant", nil, "a `grant`, such as read:flags: or write,history:doc:; repeat it for more")
}

// grantsField returns the JSON of a command's --grant flags, or "" if there are none.
func grantsField(cmd *cobra.Command) (string, error) {
	texts, _ := cmd.Flags().GetStringArray("grant") // none for a command without the flag
	if len(texts) == 0 {
		return "", nil
	}
	var grants op.Grants
	for _, text := range texts {
		grant, err := parseGrant(text)
		if err == nil && inBase64(cmd) {
			grant.Prefix, err = wire.FromBase64(grant.Prefix)
		}
		if err != nil {
			return "", usagef("--grant %q: %v", text, err)
		}
		grants = append(grants, grant)
	}
	text, err := wire.Marshal(grants)
	return string(text), err
}

func parseGrant(text string) (op.Grant, error) {
	rights, prefix, _ := strings.Cut(text, ":")
	grant := op.Grant{Prefix: prefix}
	everyKey := false
	for right := range strings.SplitSeq(rights, ",") {
		size, isSize := strings.CutPrefix(right, "max-size=")
		switch {
		case grant.Access == "" && (right == string(op.AccessRead) || right == string(op.AccessWrite)):
			grant.Access = op.Access(right)
		case right == "history":
			grant.History = true
		case right == "all":
			everyKey = true
		case isSize:
			grant.MaxSize, _ = strconv.ParseInt(size, 10, 64)
			if grant.MaxSize <= 0 {
				return grant, errors.New("max-size must be a number of bytes")
			}
		default:
			return grant, fmt.Errorf("expected read or write, and then history, max-size=BYTES or all, but found %q", right)
		}
	}
	// An unset shell variable must not widen a grant to every key.
	if everyKey == (prefix != "") {
		return grant, errors.New(`give either a prefix after a colon, as in read:flags:, or "all", as in read,all`)
	}
	return grant, nil
}

// grantTexts spells grants as --grant takes them.
func grantTexts(grants *op.Grants) (texts []string) {
	for _, g := range grants.All() {
		text := string(g.Access)
		if g.History {
			text += ",history"
		}
		if g.MaxSize != 0 {
			text += fmt.Sprint(",max-size=", g.MaxSize)
		}
		if g.Prefix == "" {
			texts = append(texts, text+",all")
		} else {
			texts = append(texts, text+":"+g.Prefix)
		}
	}
	return texts
}

// limitFields adds the flags that a token and a trust rule share.
func limitFields(cmd *cobra.Command) {
	textField(cmd, "default-ttl", "the `time` to live of its writes that set no expiry")
	textField(cmd, "mint", "let it mint tokens, which live for at most this `time`")
	rateField(cmd)
}

func rateField(cmd *cobra.Command) {
	textField(cmd, "rate", "the `number` of writes allowed in a minute")
}

// ifSet spells a setting, or returns "" for one that is not set.
func ifSet[T op.TTL | int](setting T) string {
	if setting <= 0 {
		return ""
	}
	return fmt.Sprint(setting)
}
