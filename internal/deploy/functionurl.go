package deploy

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
)

// The template's names for what concerns the Function URL.
const (
	urlParameter = "EnableFunctionUrl"
	urlCondition = "HasFunctionUrl"
	urlRule      = "FunctionUrlIsOfferedHere"
)

// fitTemplate returns the template to give CloudFormation, for a stack that has a Function URL or not.
//
// Some regions do not know that resource type, and may fail a deploy that names it even under a
// false condition. So while the URL is off, all that depends on its condition is left out. That is
// done in every region, since a new one may lack the type too. While it is on, the template is
// unchanged, so a stack keeps its URL. The caller must set the stack's parameter to match.
func fitTemplate(text []byte, hasURL bool) ([]byte, error) {
	if hasURL {
		return text, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	for _, section := range []string{"Conditions", "Resources", "Outputs"} {
		deleteMembers(member(document.Content[0], section), func(name string, value *yaml.Node) bool {
			return name == urlCondition || member(value, "Condition").Value == urlCondition
		})
	}
	var fitted bytes.Buffer
	encoder := yaml.NewEncoder(&fitted)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return fitted.Bytes(), err
}

// checkFunctionURL refuses a Function URL in a region that has none. The regions are listed in
// the template's own rule, which gives the same refusal to those who deploy it by other means.
func (t template) checkFunctionURL(region string) error {
	rule := t.Rules[urlRule]
	if mentions(&rule, region) {
		return fmt.Errorf("AWS has no Function URLs in %s: set %s=false and use the stack's Url, or choose another region", region, urlParameter)
	}
	return nil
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
