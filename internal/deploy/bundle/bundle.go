// Package bundle supplies what a stack is made of: the template, and a zip of each function.
// They come from inside the program, where make dist put them, or from a clone.
package bundle

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// TemplateFile is the template's name, in a clone and among packed files.
const TemplateFile = "template.yaml"

// A Function is one of the stack's Lambdas.
type Function struct {
	// Name is its folder under functions/.
	Name string
	// Resource is its name in the template.
	Resource string
}

// Functions lists every function of the template.
var Functions = []Function{{"kv", "KVFunction"}, {"changes", "ChangesFunction"}}

// PackedName returns the name of the function's zip among packed files.
func (f Function) PackedName(architecture string) string {
	return f.Name + "-" + architecture + ".zip"
}

// A Bundle is the template and the functions of one version.
type Bundle interface {
	Template() ([]byte, error)
	// Zip returns a function for "x86_64" or "arm64". The same code gives the same bytes.
	Zip(ctx context.Context, f Function, architecture string) ([]byte, error)
}

//go:embed embedded
var embedded embed.FS

// Embedded returns the bundle inside this program. Only the builds of make dist have one.
func Embedded() (Bundle, error) {
	files, err := fs.Sub(embedded, "embedded")
	if err != nil {
		return nil, err
	}
	if _, err := fs.Stat(files, TemplateFile); err != nil {
		return nil, errors.New("this build of ringkv lacks the functions' zips. Use the one in a release archive or in the package " +
			"ringkv-server, which make dist writes. In a clone, run make deploy, or give its folder as --source")
	}
	return Packed{files}, nil
}

// Packed is a bundle that was built beforehand.
type Packed struct{ Files fs.FS }

// Template implements Bundle.
func (p Packed) Template() ([]byte, error) { return fs.ReadFile(p.Files, TemplateFile) }

// Zip implements Bundle.
func (p Packed) Zip(_ context.Context, f Function, architecture string) ([]byte, error) {
	data, err := fs.ReadFile(p.Files, f.PackedName(architecture))
	if err != nil {
		return nil, fmt.Errorf("this build of ringkv has no functions for %s: %w", architecture, err)
	}
	return data, nil
}
