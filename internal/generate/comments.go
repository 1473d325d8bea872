//go:build derive

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// comments holds a package's doc comments, under "Type" and "Type.Field".
// Its methods reword them for readers who see only the JSON.
type comments map[string]string

var (
	// forGoOnly matches the sentences and paragraphs that tell of Go's types.
	forGoOnly = regexp.MustCompile(`(?s)Its\sreply\sis\s[^.]*\.|\n\nIn Go .*`)
	// subject matches "Put " in "Put stores a value", and "A Page is " in "A Page is part of a listing".
	subject = regexp.MustCompile(`^(An? )?\w+ (is )?`)
	goName  = regexp.MustCompile(`\b[A-Z]\w*`)
)

func readComments(folder string) (comments, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	all := comments{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.TYPE {
				all.addType(d.Specs[0].(*ast.TypeSpec), d.Doc)
			}
		}
	}
	return all, nil
}

func (c comments) addType(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	c[spec.Name.Name] = doc.Text()
	if structure, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				c[spec.Name.Name+"."+name.Name] = field.Doc.Text()
			}
		}
	}
}

// ofShape returns the comment of a shape's type, without the type's name.
func (c comments) ofShape(shape op.Shape) string {
	text := inJSONTerms(subject.ReplaceAllString(c[shape.Type.Name()], ""), shape)
	if text == "" || strings.HasPrefix(text, "the reply to ") {
		return ""
	}
	return capitalized(text)
}

// ofOperation returns the first sentence of an operation's comment, and the others.
func (c comments) ofOperation(o op.Operation) (summary, details string) {
	summary, details, _ = strings.Cut(c.ofShape(o.Request), ". ")
	return strings.TrimSuffix(summary, "."), details
}

func (c comments) ofField(shape op.Shape, f op.Field) string {
	return inJSONTerms(c[f.Owner.Name()+"."+f.Declared.Name], shape)
}

// inJSONTerms puts a comment on one line, with the JSON's names in place of those of the Go fields.
func inJSONTerms(comment string, shape op.Shape) string {
	comment = forGoOnly.ReplaceAllString(comment, "")
	comment = goName.ReplaceAllStringFunc(comment, func(word string) string {
		for _, f := range shape.Fields {
			if f.Declared.Name == word {
				return "`" + f.Name + "`"
			}
		}
		return word
	})
	return strings.Join(strings.Fields(comment), " ")
}
