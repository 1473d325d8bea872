package deploy

import "go.yaml.in/yaml/v4"

// The template's names for what concerns the Function URL.
const (
	urlParameter = "EnableFunctionUrl"
	urlCondition = "HasFunctionUrl"
	urlRule      = "FunctionUrlIsOfferedHere"
)

// removeFunctionURL leaves out of a template all that depends on the URL's condition.
//
// Some regions do not know that resource type, and may fail a deploy that names it even under a
// false condition. So it is left out while the URL is off. That is done in every region, since a
// new one may lack the type too.
func removeFunctionURL(template *yaml.Node) {
	for _, section := range []string{"Conditions", "Resources", "Outputs"} {
		deleteMembers(member(template, section), func(name string, value *yaml.Node) bool {
			return name == urlCondition || member(value, "Condition").Value == urlCondition
		})
	}
}

// checkFunctionURL refuses a Function URL in a region that has none. The regions are listed in
// the template's own rule, which gives the same refusal to those who deploy it by other means.
func (t template) checkFunctionURL(region string) error {
	rule := t.Rules[urlRule]
	if mentions(&rule, region) {
		return mistakef("AWS has no Function URLs in %s: set %s=false and use the stack's Url, or choose another region", region, urlParameter)
	}
	return nil
}
