//go:build derive

// Command generate derives files from the descriptions of the operations in core/op. Run it
// by make generate, which also runs the generators of TypeScript and Python on its output.
//
// It reads the repository in the working folder, and writes under the folder that it is given.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/ringkv/ringkv/core/op"
)

// notice heads each file. Its form is the one that editors and linters know.
const notice = "Code generated from core/op by make generate. DO NOT EDIT."

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(folder string) error {
	comments, err := readComments("core/op")
	if err != nil {
		return err
	}
	operations := op.Operations()
	openAPI, openAPIErr := openAPIFile(operations, comments)
	types, typesErr := typesFile(operations, comments)
	reference, referenceErr := referencePage(operations, comments)
	if err := errors.Join(openAPIErr, typesErr, referenceErr); err != nil {
		return err
	}
	for path, content := range map[string]string{
		"internal/httpapi/openapi.yaml":                     openAPI,
		"types.yaml":                                        types,
		"client/js/src/generated/effects.ts":                typeScriptEffects(operations),
		"client/python/src/ringkv/_generated/operations.py": pythonOperations(operations),
		"client/python/src/ringkv/_generated/__init__.py":   "# " + notice + "\n",
		"internal/httpapi/ui/effects.js":                    consoleEffects(operations),
		"docs/reference/operation-table.md":                 reference,
	} {
		path = filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
