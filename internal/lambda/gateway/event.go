package gateway

import (
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/core/op"
)

// An event is the fields that ringkv needs of a REST API, HTTP API or Function URL event.
type event struct {
	Version        string `json:"version"`
	Resource       string `json:"resource"`
	RouteKey       string `json:"routeKey"`
	HTTPMethod     string `json:"httpMethod"`
	Path           string `json:"path"`
	RawPath        string `json:"rawPath"`
	PathParameters struct {
		Proxy *string `json:"proxy"`
	} `json:"pathParameters"`
	RawQuery       string              `json:"rawQueryString"`
	Query          map[string]string   `json:"queryStringParameters"`
	MultiQuery     map[string][]string `json:"multiValueQueryStringParameters"`
	Headers        jsontext.Value      `json:"headers"`
	MultiHeaders   headers             `json:"multiValueHeaders"`
	Body           string              `json:"body"`
	IsBase64       bool                `json:"isBase64Encoded"`
	RequestContext struct {
		DomainName string `json:"domainName"`
		Stage      string `json:"stage"`
		HTTP       struct {
			Method string `json:"method"`
		} `json:"http"`
	} `json:"requestContext"`
}

func (e *event) isV2() bool   { return e.Version == "2.0" }
func (e *event) isREST() bool { return e.Version == "" }

func (e *event) isFunctionURL() bool {
	return strings.Contains(e.RequestContext.DomainName, ".lambda-url.")
}

func (e *event) method() string {
	if e.isV2() {
		return e.RequestContext.HTTP.Method
	}
	return e.HTTPMethod
}

// damaged reports whether a gateway may have lost bytes in turning them into text.
func damaged(text string) bool { return strings.Contains(text, "\uFFFD") }

// path returns the request's path, decoded once, without stage or base path.
// Only a REST API and a Function URL leave it encoded, and sam local never does.
func (e *event) path(samLocal bool) (string, error) {
	path := e.Path
	if e.isV2() {
		path = e.RawPath
	}
	if damaged(path) {
		return "", op.Errorf(op.ErrInvalid, "the path holds U+FFFD, so the gateway may have damaged its bytes; name the key as /_/b64/{base64url}")
	}
	path = e.withoutBase(path)
	encoded := !samLocal && (e.isREST() || e.isFunctionURL())
	if !encoded {
		return path, nil
	}
	decoded, err := url.PathUnescape(path)
	if err != nil {
		return "", op.Errorf(op.ErrInvalid, "bad path: %v; write %% as %%25", err)
	}
	return decoded, nil
}

// withoutBase removes a stage or a custom domain's base path.
func (e *event) withoutBase(path string) string {
	switch {
	case e.PathParameters.Proxy != nil:
		return matchingSuffix(path, *e.PathParameters.Proxy)
	case e.Resource == "/" || strings.HasSuffix(e.RouteKey, " /"):
		return "/"
	}
	// An HTTP API's default route has no parameter, and keeps a named stage.
	stage := e.RequestContext.Stage
	if e.isREST() || stage == "" || stage == "$default" {
		return path
	}
	rest, found := strings.CutPrefix(path, "/"+stage)
	if found && (rest == "" || rest[0] == '/') {
		return rest
	}
	return path
}

// matchingSuffix drops leading segments from path until the rest is what the route's proxy parameter
// holds. That has no stage or base path, but it loses slashes and may be decoded, so it serves only
// to find where the key begins. If nothing matches, the result is the whole path.
func matchingSuffix(path, proxy string) string {
	proxy = strings.Trim(proxy, "/")
	for rest := path; rest != ""; {
		if strings.Trim(rest, "/") == proxy {
			return rest
		}
		if decoded, err := url.PathUnescape(rest); err == nil && strings.Trim(decoded, "/") == proxy {
			return rest
		}
		next := strings.IndexByte(rest[1:], '/')
		if next < 0 {
			break
		}
		rest = rest[1+next:]
	}
	return path
}

// query returns the request's query string, encoded. A 1.0 event has it only decoded.
func (e *event) query() (string, error) {
	encoded := e.RawQuery
	lostBytes := damaged(encoded)
	if !e.isV2() {
		encoded = e.decodedQuery().Encode()
		lostBytes = strings.Contains(encoded, "%EF%BF%BD") // U+FFFD
	}
	if lostBytes {
		return "", op.Errorf(op.ErrInvalid, "the query holds U+FFFD, so the gateway may have damaged its bytes; send them in base64url, as in prefix64")
	}
	return encoded, nil
}

// decodedQuery prefers the form that keeps repeated parameters.
func (e *event) decodedQuery() url.Values {
	if len(e.MultiQuery) > 0 || len(e.Query) == 0 {
		return e.MultiQuery
	}
	values := url.Values{}
	for name, value := range e.Query {
		values.Set(name, value)
	}
	return values
}
