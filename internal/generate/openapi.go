//go:build derive

package main

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/ringkv/ringkv/core/op"
)

// A route is OpenAPI's operation object.
type route struct {
	OperationID string   `json:"operationId"`
	Tags        []string `json:"tags"`
	Summary     string   `json:"summary"`
	Description string   `json:"description,omitempty"`
	Parameters  []object `json:"parameters,omitempty"`
	RequestBody object   `json:"requestBody,omitempty"`
	Responses   object   `json:"responses"`
}

// openAPIFile returns base.yaml, with a route for each operation and the schemas that those need.
func openAPIFile(operations []op.Operation, c comments) (string, error) {
	file, err := readBase()
	if err != nil {
		return "", err
	}
	schemas := newSchemaSet(file, c)
	schemas.withChoices = true
	for _, o := range operations {
		set(file.at("paths"), "/_/"+o.Name, object{"post": routeOf(o, schemas)})
		if o.Type == reflect.TypeFor[op.List]() {
			addQuery(file.at("paths", "/", "get", "parameters"), schemas.reflectObject(o.Request, true))
		}
	}
	schemas.addShared(operations)
	schemas.envelope(op.ReplyShape(reflect.TypeFor[op.Health]()))
	file.addSchemas(schemas)
	text, err := file.text()
	return text, cmp.Or(schemas.err, err)
}

func routeOf(o op.Operation, schemas *schemaSet) route {
	r := route{OperationID: operationID(o), Tags: []string{o.Family}}
	r.Summary, r.Description = schemas.comments.ofOperation(o)
	if op.Describe(empty(o)).Access == op.AccessAdmin {
		r.Summary += " (admin)"
	}
	if takesIdempotencyKey(o) {
		r.Parameters = []object{{"$ref": "#/components/parameters/IdempotencyKey"}}
	}
	if len(o.Request.Fields) > 0 {
		r.RequestBody = object{
			"required": slices.ContainsFunc(o.Request.Fields, func(f op.Field) bool { return f.Required || f.Choice }),
			"content":  jsonContent(schemas.request(o)),
		}
	}
	r.Responses = object{
		"200":     object{"description": "It succeeded.", "content": jsonContent(schemas.envelope(o.Reply))},
		"default": object{"$ref": "#/components/responses/Error"},
	}
	return r
}

func jsonContent(schema string) object {
	return object{"application/json": object{"schema": ref(schema)}}
}

// addQuery puts a query parameter for each field of a request before a route's other parameters.
func addQuery(parameters *yaml.Node, request *jsonschema.Schema) {
	var query []*yaml.Node
	for name, schema := range request.Properties.FromOldest() {
		query = append(query, nodeOf(object{"name": name, "in": "query", "schema": schema}))
	}
	parameters.Content = append(query, parameters.Content...)
}

// typesFile returns the input of the generators of TypeScript and Python: an OpenAPI file with
// no routes, whose schemas Requests and Replies have a property for each operation. Its objects
// are flat, since a client reads both forms of a field in one place.
func typesFile(operations []op.Operation, c comments) (string, error) {
	file, err := readBase()
	if err != nil {
		return "", err
	}
	schemas := newSchemaSet(file, c)
	requests := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	replies := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	for _, o := range operations {
		request := &jsonschema.Schema{Type: "object"}
		if len(o.Request.Fields) > 0 {
			request = ref(schemas.request(o))
		}
		requests.Properties.Set(o.Name, request)
		requests.Required = append(requests.Required, o.Name)
		replies.Properties.Set(o.Name, ref(schemas.reply(o.Reply)))
		replies.Required = append(replies.Required, o.Name)
	}
	schemas.schemas["Requests"] = requests
	schemas.schemas["Replies"] = replies
	schemas.addShared(operations)

	file.remove([]string{"paths"}, file.namesUnder("paths")...)
	file.remove([]string{"components"}, "parameters", "responses")
	file.remove([]string{"components", "schemas"}, "Bytes", "MaybeValue", "MaybeValueReply", "StateLock", "Value", "ValueReply")
	file.addSchemas(schemas)
	text, err := file.text()
	return text, cmp.Or(schemas.err, err)
}
