package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// needTerminal refuses if nobody can be asked. nothing says what was then left undone.
func (a *app) needTerminal(nothing string) error {
	if !isTerminal(a.stdin) || !isTerminal(a.stderr) {
		return refused(errors.New(nothing + ": there is no terminal to ask on, so add --yes"))
	}
	return nil
}

// ask names an action and the store, and returns nil only if a person agrees.
func (a *app) ask(ctx context.Context, action, nothing string) error {
	return a.confirm(ctx, action+" at "+a.baseURL(), nothing)
}

// confirm returns nil only if a person answers the question with yes.
func (a *app) confirm(ctx context.Context, question, nothing string) error {
	fmt.Fprintf(a.stderr, "%s? [y/N] ", printable(question))
	line, err := bufio.NewReader(readUntilDone(ctx, a.stdin)).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return refused(errors.New(nothing))
	}
	return nil
}
