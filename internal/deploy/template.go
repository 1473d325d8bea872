package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

type template struct {
	text []byte

	Parameters map[string]parameter `yaml:"Parameters"`
	Rules      map[string]yaml.Node `yaml:"Rules"`
	Resources  map[string]struct {
		Type       string         `yaml:"Type"`
		Properties map[string]any `yaml:"Properties"`
	} `yaml:"Resources"`
}

type parameter struct {
	Default    string   `yaml:"Default"`
	Values     []string `yaml:"AllowedValues"`
	Pattern    string   `yaml:"AllowedPattern"`
	Constraint string   `yaml:"ConstraintDescription"`
}

func readTemplate(b bundle.Bundle) (t template, err error) {
	text, err := b.Template()
	if err != nil {
		return t, err
	}
	if err := yaml.Unmarshal(text, &t); err != nil {
		return t, fmt.Errorf("%s: %w", bundle.TemplateFile, err)
	}
	t.text = text
	return t, nil
}

// parse checks "Name=value" settings before anything is built or sent. A token that was given
// in place of its hash thus never leaves the machine.
func (t template) parse(settings []string) (map[string]string, error) {
	values := map[string]string{}
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		p, known := t.Parameters[name]
		if !ok || !known {
			return nil, mistakef("%q sets no parameter: give Name=value, with one of %s",
				name, strings.Join(slices.Sorted(maps.Keys(t.Parameters)), ", "))
		}
		if p.Values != nil && !slices.Contains(p.Values, value) {
			return nil, mistakef("%s must be one of %s", name, strings.Join(p.Values, ", "))
		}
		// A pattern that only CloudFormation can compile is left to it.
		if matches, err := regexp.MatchString(p.Pattern, value); err == nil && !matches {
			return nil, mistakef("%s %s", name, p.Constraint)
		}
		values[name] = value
	}
	return values, nil
}

// storage returns a template of only the table and the bucket, each with its name as an output.
func (t template) storage() (string, error) {
	// These depend on conditions, and serve only a deployed stack.
	delete(t.Resources["Table"].Properties, "StreamSpecification")
	delete(t.Resources["Bucket"].Properties, "CorsConfiguration")
	resources, outputs := map[string]any{}, map[string]any{}
	for _, id := range []string{"Table", "Bucket"} {
		resources[id] = t.Resources[id]
		outputs[id] = map[string]any{"Value": map[string]string{"Ref": id}}
	}
	text, err := json.Marshal(map[string]any{"Resources": resources, "Outputs": outputs})
	return string(text), err
}
