//go:build derive

package main

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"
)

//go:embed base.yaml
var baseFile []byte

// A document is a YAML file that keeps its order and its anchors as it is added to.
type document struct{ root *yaml.Node }

// An object is a JSON object, which is written in the order of its names.
type object = map[string]any

func readBase() (*document, error) {
	var file yaml.Node
	if err := yaml.Unmarshal(baseFile, &file); err != nil {
		return nil, err
	}
	return &document{file.Content[0]}, nil
}

// at returns the node at a path of names, which must be there.
func (d *document) at(path ...string) *yaml.Node {
	node := d.root
	for _, name := range path {
		// A mapping's content is a name, its value, the next name, and so on.
		node = node.Content[1+slices.IndexFunc(node.Content, func(n *yaml.Node) bool { return n.Value == name })]
	}
	return node
}

func (d *document) namesUnder(path ...string) (names []string) {
	for pair := range slices.Chunk(d.at(path...).Content, 2) {
		names = append(names, pair[0].Value)
	}
	return names
}

// set adds a name and its value to a mapping.
func set(mapping *yaml.Node, name string, value any) {
	mapping.Content = append(mapping.Content, nodeOf(name), nodeOf(value))
}

// addSchemas adds a set's schemas in the order of their names.
func (d *document) addSchemas(s *schemaSet) {
	for _, name := range slices.Sorted(maps.Keys(s.schemas)) {
		set(d.at("components", "schemas"), name, s.schemas[name])
	}
}

// nodeOf goes by way of JSON, which is the only form that a schema has.
func nodeOf(value any) *yaml.Node {
	var file yaml.Node
	text, err := json.Marshal(value)
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		panic(err) // the values are this program's own
	}
	layOut(file.Content[0])
	return file.Content[0]
}

// layOut drops JSON's quotes and braces, except that a collection of a few words stays on one line.
func layOut(node *yaml.Node) (width int) {
	const oneLine = 80
	width = len(node.Value) + len(", ")
	for _, child := range node.Content {
		width += layOut(child)
	}
	if node.Kind == yaml.ScalarNode || width > oneLine {
		node.Style = 0
	}
	return width
}

func (d *document) text() (string, error) {
	d.at("openapi").LineComment = notice // the file starts with "openapi:", by which readers know it
	text, err := yaml.Dump(d.root, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return string(text), err
}

// remove takes names out of the mapping at a path.
func (d *document) remove(path []string, names ...string) {
	mapping := d.at(path...)
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !slices.Contains(names, pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}
