package main

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// completionTime bounds how long a shell waits for the store.
const completionTime = 2 * time.Second

// plainWord matches what no shell or terminal gives a meaning to. Other keys are not offered.
var plainWord = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./:@+=,-]*$`)

// complete offers the names that fetch finds for a command's first argument, and none if it fails.
func complete[T any](a *app, fetch func(context.Context, *client.Client, string) ([]T, error), name func(T) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
		c, err := a.client(cmd.Context())
		if err != nil || len(args) > 0 || inBase64(cmd) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
		defer cancel()
		found, _ := fetch(ctx, c, typed)
		for _, item := range found {
			if word := name(item); strings.HasPrefix(word, typed) && plainWord.MatchString(word) {
				words = append(words, word)
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeKey() cobra.CompletionFunc {
	return complete(a, func(ctx context.Context, c *client.Client, typed string) ([]op.Entry, error) {
		page, err := c.List(ctx, op.List{Prefix: typed})
		if err != nil || page.Cursor == "" {
			return entriesOf(page), err
		}
		// The shell fills in what all words share, so it must see the last key too.
		last, err := c.List(ctx, op.List{Prefix: typed, Reverse: true, Limit: 1})
		return append(page.Entries, entriesOf(last)...), err
	}, func(e op.Entry) string { return e.Key })
}

func entriesOf(page *op.Page) []op.Entry {
	if page == nil {
		return nil
	}
	return page.Entries
}

func (a *app) completeIndex() cobra.CompletionFunc {
	return complete(a, func(ctx context.Context, c *client.Client, _ string) ([]op.Index, error) {
		return c.Indexes(ctx)
	}, func(x op.Index) string { return x.Name })
}

func (a *app) completeJournal() cobra.CompletionFunc {
	return complete(a, func(ctx context.Context, c *client.Client, _ string) ([]op.Journal, error) {
		return c.Journals(ctx)
	}, func(j op.Journal) string { return j.Name })
}

func (a *app) completeToken() cobra.CompletionFunc {
	return complete(a, func(ctx context.Context, c *client.Client, _ string) ([]op.Token, error) {
		return c.Tokens(ctx)
	}, func(t op.Token) string { return t.Name })
}
