package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) txnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "txn [FILE]", Short: "Run several operations, all or none", Args: cobra.MaximumNArgs(1),
		Long: `Run several operations, all or none, from a file or stdin.
The input is a JSON array of operations, one operation per line, or {"ops":[...]}.

For each operation it prints a line: its name, its key, ok or missing, and any value.`,
		Example: `  ringkv txn transfer.json
  echo '[{"op":"incr","key":"ada","by":-5,"min":0},{"op":"incr","key":"bob","by":5}]' | ringkv txn`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			data, err := a.readInput(cmd.Context(), append(args, "-")[0], op.MaxRequest)
			if err != nil {
				return err
			}
			form, err := txnForm(data)
			if err != nil {
				return err
			}
			if f := cmd.Flag("idempotency-key"); f.Changed {
				form["idempotency_key"], _ = json.Marshal(f.Value.String()) // a string always has a JSON form
			}
			var o op.Txn
			if err := form.Fill(&o); err != nil {
				return err
			}
			results, err := c.Txn(cmd.Context(), o)
			if err != nil {
				return err
			}
			lines := make([]string, len(results))
			for i, result := range results {
				lines[i] = strings.Join(shownAll(append([]string{o.Ops[i].Kind(), o.Ops[i].Target()}, outcomeCells(result)...)), "\t")
			}
			return a.reply(op.Results{Results: results}, strings.Join(lines, "\n"))
		}),
	}
	onceField(cmd)
	return cmd
}

func outcomeCells(r *op.Result) []string {
	switch {
	case r == nil:
		return []string{"missing"}
	case r.Stored || r.Version == "" || r.ValueOmitted:
		return []string{"ok"}
	}
	return []string{"ok", r.Value}
}

// txnForm brings each spelling of the input to the form {"ops":[...]}.
func txnForm(data []byte) (op.Form, error) {
	var values []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, usagef("the input is not JSON: %w", err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, usagef("the input holds no operations")
	}
	if len(values) == 1 {
		if values[0][0] == '[' {
			return op.Form{"ops": values[0]}, nil
		}
		if form, err := op.ParseForm(values[0]); err == nil && form["ops"] != nil {
			kind, found, err := form.Take("op")
			if err == nil && found && kind != "txn" {
				err = usagef("the input is a %q, not a txn", kind)
			}
			return form, err
		}
	}
	// Joined by hand, because a value that is JSON is stored as it was spelled.
	list := make([][]byte, len(values))
	for i, value := range values {
		list[i] = value
	}
	return op.Form{"ops": []byte("[" + string(bytes.Join(list, []byte(","))) + "]")}, nil
}
