// Package gateway carries API Gateway and Function URL events to the HTTP
// handler and back, through aws-lambda-go-api-proxy, and corrects that library
// where it would damage a key or a value.
//
// event.go reads the path and the query out of each front's event, and headers.go
// its headers. gateway.go builds the request from them, and encodes the reply.
package gateway

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	proxy "github.com/awslabs/aws-lambda-go-api-proxy/core"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/internal/httpapi"
)

// A Gateway answers HTTP events.
type Gateway struct {
	Handler *httpapi.Handler
	// SAMLocal is set under sam local, whose events look like AWS's but hold decoded paths.
	SAMLocal bool
	// Fault, if set, is the answer to every request.
	Fault error
}

// Serve answers payload, or reports that it is no HTTP event.
func (g *Gateway) Serve(ctx context.Context, payload []byte) (reply []byte, isHTTP bool, err error) {
	var e event
	if wire.Unmarshal(payload, &e) != nil || e.method() == "" {
		return nil, false, nil
	}
	w := proxy.NewProxyResponseWriter()
	r, fault := g.request(ctx, &e)
	fault = cmp.Or(g.Fault, fault)
	if fault != nil {
		g.Handler.Refuse(w, r, fault)
	} else {
		g.Handler.ServeHTTP(w, r)
	}
	response, err := w.GetProxyResponse()
	if err != nil {
		return nil, true, err
	}
	return encode(&response), true, nil
}

// request converts e. With a fault it still returns the method and the headers.
// Every event goes through the library's 1.0 form, and its headers around it: the
// 2.0 form would split them at commas.
func (g *Gateway) request(ctx context.Context, e *event) (*http.Request, error) {
	path, pathFault := e.path(g.SAMLocal)
	query, queryFault := e.query()
	header, headerFault := e.header()
	fault := cmp.Or(pathFault, queryFault, headerFault)
	converted := events.APIGatewayProxyRequest{
		HTTPMethod: e.method(), Path: (&url.URL{Path: path}).EscapedPath(), Body: e.Body, IsBase64Encoded: e.IsBase64,
	}
	var accessor proxy.RequestAccessor
	// The library prints the path of a request that it cannot build.
	if strings.Trim(converted.HTTPMethod, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		converted.HTTPMethod = http.MethodPost
		fault = op.Errorf(op.ErrMethodNotAllowed, "%.16q is not an HTTP method", e.method())
	}
	r, err := accessor.EventToRequest(converted)
	if err != nil {
		converted.Path = "/"
		converted.Body = ""
		fault = op.Errorf(op.ErrInvalid, "the event's body is not the base64 that it claims to be")
		r, _ = accessor.EventToRequest(converted) // nothing is left that could fail
	}
	if header != nil {
		r.Header = header
	}
	if !e.IsBase64 && httpapi.KeepsUncheckedBody(r) && damaged(e.Body) {
		fault = op.Errorf(op.ErrInvalid, "the body holds U+FFFD, so the gateway may have damaged its bytes; send it as Content-Type: application/octet-stream")
	}
	if slices.ContainsFunc(r.Header["Idempotency-Key"], damaged) { // two keys could have become one
		fault = op.Errorf(op.ErrInvalid, "Idempotency-Key must be UTF-8, and here without U+FFFD, which the gateway puts in place of other bytes")
	}
	r.URL.RawQuery = query
	r.Host = cmp.Or(r.Header.Get("Host"), e.RequestContext.DomainName, "localhost")
	e.Body = "" // r has its own copy, and a large one should not live twice
	return r.WithContext(ctx), fault
}

// encode returns the reply in the form that all three fronts take. Text stays
// text unless escaping would take it past Lambda's limit: sam local decodes
// base64 only for some values of Accept.
func encode(response *events.APIGatewayProxyResponse) []byte {
	const longestEscape = len(`\u0000`)
	if !response.IsBase64Encoded && len(response.Body) > op.MaxReply/longestEscape {
		if size, _, _ := wire.EscapedSize(response.Body); size > op.MaxReply {
			response.Body = wire.Base64(response.Body)
			response.IsBase64Encoded = true
		}
	}
	// Appending spares a cold start the reflection, and a large body its copies.
	reply := make([]byte, 0, 512+len(response.Body)+len(response.Body)/8)
	reply = append(reply, `{"statusCode":`...)
	reply = strconv.AppendInt(reply, int64(response.StatusCode), 10)
	reply = append(reply, `,"isBase64Encoded":`...)
	reply = strconv.AppendBool(reply, response.IsBase64Encoded)
	reply = append(reply, `,"headers":`...)
	reply = appendHeaders(reply, response.MultiValueHeaders)
	reply = append(reply, `,"body":`...)
	reply = wire.AppendQuote(reply, response.Body)
	return append(reply, '}')
}

// appendHeaders appends a JSON object with one string for each header.
func appendHeaders(b []byte, header http.Header) []byte {
	b = append(b, '{')
	for name, values := range header {
		if name == "Connection" { // the gateway's own business
			continue
		}
		b = wire.AppendQuote(b, name)
		b = append(b, ':')
		b = wire.AppendQuote(b, strings.Join(values, ", "))
		b = append(b, ',')
	}
	b = bytes.TrimSuffix(b, []byte(","))
	return append(b, '}')
}
