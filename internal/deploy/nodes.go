package deploy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The template is edited as a tree of YAML nodes, which keeps its tags, such as !Ref.

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
}

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// mapping returns a mapping of one member.
func mapping(name string, value *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: name}, value}}
}

func reference(parameter string) *yaml.Node { return mapping("Ref", scalar(parameter)) }

func setMember(parent *yaml.Node, name string, value *yaml.Node) {
	if old := member(parent, name); !old.IsZero() {
		*old = *value
		return
	}
	parent.Content = append(parent.Content, mapping(name, value).Content...)
}

// member returns the value of a mapping's member, or an empty node.
func member(mapping *yaml.Node, name string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && pair[0].Value == name {
			return pair[1]
		}
	}
	return &yaml.Node{}
}

func deleteMembers(mapping *yaml.Node, unwanted func(name string, value *yaml.Node) bool) {
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !unwanted(pair[0].Value, pair[1]) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}

// mentions reports whether text is one of the scalars in a node.
func mentions(n *yaml.Node, text string) bool {
	return n.Value == text || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return mentions(child, text) })
}

func encode(document *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}
