// Package emulated is an AWS account on the emulator, for the tests that deploy stacks.
package emulated

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ringkv/ringkv/test/rig"
)

// An Account is an empty account, which enforces IAM.
type Account struct{ *rig.Emulator }

// Start returns an account that ends with the test.
func Start(t *testing.T) *Account { return &Account{rig.StartAccount(t)} }

func (a *Account) stacks() *cloudformation.Client {
	return cloudformation.NewFromConfig(rig.AWSConfig(a.URL))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// CreateStack deploys a template, and waits for it.
func (a *Account) CreateStack(t *testing.T, name, body string) {
	t.Helper()
	capabilities := []types.Capability{types.CapabilityCapabilityNamedIam, types.CapabilityCapabilityAutoExpand}
	_, err := a.stacks().CreateStack(t.Context(), &cloudformation.CreateStackInput{StackName: &name, TemplateBody: &body, Capabilities: capabilities})
	check(t, err)
	waiter := cloudformation.NewStackCreateCompleteWaiter(a.stacks(), func(o *cloudformation.StackCreateCompleteWaiterOptions) {
		o.MinDelay = 100 * time.Millisecond
		o.MaxDelay = time.Second
	})
	check(t, waiter.Wait(t.Context(), &cloudformation.DescribeStacksInput{StackName: &name}, 5*time.Minute))
}

// Resource returns the physical id of a stack's resource.
func (a *Account) Resource(t *testing.T, stack, id string) string {
	t.Helper()
	reply, err := a.stacks().DescribeStackResource(t.Context(), &cloudformation.DescribeStackResourceInput{StackName: &stack, LogicalResourceId: &id})
	check(t, err)
	return *reply.StackResourceDetail.PhysicalResourceId
}

// A Stack is a deployed stack.
type Stack struct {
	Parameters, Outputs map[string]string
	// URL is where the store answers on the emulator. Only OpenStack sets it.
	URL string
}

// DescribeStack returns any stack.
func (a *Account) DescribeStack(t *testing.T, name string) Stack {
	t.Helper()
	reply, err := a.stacks().DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &name})
	check(t, err)
	s := Stack{Parameters: map[string]string{}, Outputs: map[string]string{}}
	for _, p := range reply.Stacks[0].Parameters {
		s.Parameters[*p.ParameterKey] = aws.ToString(p.ParameterValue)
	}
	for _, o := range reply.Stacks[0].Outputs {
		s.Outputs[*o.OutputKey] = aws.ToString(o.OutputValue)
	}
	return s
}

// OpenStack returns a stack of ringkv's, with its gateway made ready for calls.
func (a *Account) OpenStack(t *testing.T, name string) Stack {
	t.Helper()
	s := a.DescribeStack(t, name)
	api, _, _ := strings.Cut(strings.TrimPrefix(s.Outputs["Url"], "https://"), ".")
	a.completeGateway(t, api, s.Outputs["FunctionName"])
	s.URL = a.URL + "/_aws/execute-api/" + api + "/prod"
	return s
}

// completeGateway adds what the emulator drops from a template: ANY methods and the binary media type.
func (a *Account) completeGateway(t *testing.T, api, function string) {
	t.Helper()
	base := "/restapis/" + api
	var resources struct{ Item []struct{ ID string } }
	check(t, json.Unmarshal(a.Call(t, 200, "apigateway", "GET", base+"/resources", ""), &resources))
	for _, r := range resources.Item {
		method := base + "/resources/" + r.ID + "/methods/ANY"
		a.Call(t, 201, "apigateway", "PUT", method, `{"authorizationType":"NONE"}`)
		a.Call(t, 201, "apigateway", "PUT", method+"/integration", `{"type":"AWS_PROXY","httpMethod":"POST","uri":`+
			`"arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:000000000000:function:`+function+`/invocations"}`)
	}
	a.Call(t, 200, "apigateway", "PATCH", base, `{"patchOperations":[{"op":"replace","path":"/binaryMediaTypes","value":["*/*"]}]}`)
	a.Call(t, 201, "apigateway", "POST", base+"/deployments", `{"stageName":"prod"}`)
}

// Call sends a signed request to a service for which the module has no client, and demands a status.
// An action that does not start with a slash is an X-Amz-Target.
func (a *Account) Call(t *testing.T, status int, service, method, action, body string) []byte {
	t.Helper()
	path, target := action, ""
	if !strings.HasPrefix(action, "/") {
		path, target = "/", action
	}
	req, err := http.NewRequestWithContext(t.Context(), method, a.URL+path, strings.NewReader(body))
	check(t, err)
	req.Header.Set("Content-Type", "application/json")
	if target != "" {
		req.Header.Set("X-Amz-Target", target)
	}
	return a.SignAndSend(t, req, service, status)
}

// SignAndSend is Call for a request of the caller's own making.
func (a *Account) SignAndSend(t *testing.T, req *http.Request, service string, status int) []byte {
	t.Helper()
	body, err := req.GetBody()
	check(t, err)
	hash := sha256.New()
	_, err = io.Copy(hash, body)
	check(t, err)
	config := rig.AWSConfig(a.URL)
	credentials, err := config.Credentials.Retrieve(t.Context())
	check(t, err)
	check(t, v4.NewSigner().SignHTTP(t.Context(), credentials, req, fmt.Sprintf("%x", hash.Sum(nil)), service, config.Region, time.Now()))

	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	check(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	check(t, err)
	if resp.StatusCode != status {
		t.Fatalf("%s %s: %d %.300s, want %d", req.Method, req.URL.Path, resp.StatusCode, reply, status)
	}
	return reply
}
