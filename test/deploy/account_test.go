//go:build deploy

package deploy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/ringkv/ringkv/test/rig"
)

// account is an emulated AWS account and the home folder of its user.
type account struct {
	*rig.Emulator
	home   string
	stacks *cloudformation.Client
}

func newAccount(t *testing.T) account {
	e := rig.StartAccount(t)
	return account{Emulator: e, home: t.TempDir(), stacks: cloudformation.NewFromConfig(rig.AWSConfig(e.URL))}
}

// command runs in the repository's root, with the account's home but this machine's Go caches.
func (a account) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = rig.Root(t), rig.Env("AWS_ENDPOINT_URL="+a.URL, "HOME="+a.home)
	var caches map[string]string
	decode(t, must(exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY").Output())(t), &caches)
	for name, value := range caches {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// run returns all that a command prints, and demands that it succeeds.
func (a account) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := a.command(t, name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (a account) tryDeploy(t *testing.T, stack string, args ...string) (string, error) {
	out, err := a.command(t, "make", append([]string{"deploy", "STACK=" + stack}, args...)...).CombinedOutput()
	return string(out), err
}

// deployed is a stack as make deploy left it.
type deployed struct {
	front
	// log is all that make deploy printed.
	log                 string
	parameters, outputs map[string]string
}

func (a account) deploy(t *testing.T, stack string, args ...string) deployed {
	t.Helper()
	log, err := a.tryDeploy(t, stack, args...)
	if err != nil {
		t.Fatalf("make deploy %v: %v\n%s", args, err, log)
	}
	d := a.open(t, stack)
	d.log = log
	if match := regexp.MustCompile(`(?m)^Admin token: (.*)$`).FindStringSubmatch(log); match != nil {
		d.token = strings.TrimSpace(string(must(os.ReadFile(match[1]))(t)))
	}
	return d
}

func (a account) open(t *testing.T, stack string) deployed {
	t.Helper()
	found := must(a.stacks.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &stack}))(t).Stacks[0]
	d := deployed{parameters: map[string]string{}, outputs: map[string]string{}}
	for _, p := range found.Parameters {
		d.parameters[*p.ParameterKey] = aws.ToString(p.ParameterValue)
	}
	for _, o := range found.Outputs {
		d.outputs[*o.OutputKey] = aws.ToString(o.OutputValue)
	}
	api, _, _ := strings.Cut(strings.TrimPrefix(d.outputs["Url"], "https://"), ".")
	a.completeGateway(t, api, d.outputs["FunctionName"])
	d.url = a.URL + "/_aws/execute-api/" + api + "/prod"
	return d
}

// completeGateway adds what the emulator drops from a template: ANY methods and the binary media type.
func (a account) completeGateway(t *testing.T, api, function string) {
	t.Helper()
	base := "/restapis/" + api
	var resources struct{ Item []struct{ ID string } }
	decode(t, a.call(t, 200, "apigateway", "GET", base+"/resources", ""), &resources)
	for _, r := range resources.Item {
		method := base + "/resources/" + r.ID + "/methods/ANY"
		a.call(t, 201, "apigateway", "PUT", method, `{"authorizationType":"NONE"}`)
		a.call(t, 201, "apigateway", "PUT", method+"/integration", `{"type":"AWS_PROXY","httpMethod":"POST","uri":`+
			`"arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:000000000000:function:`+function+`/invocations"}`)
	}
	a.call(t, 200, "apigateway", "PATCH", base, `{"patchOperations":[{"op":"replace","path":"/binaryMediaTypes","value":["*/*"]}]}`)
	a.call(t, 201, "apigateway", "POST", base+"/deployments", `{"stageName":"prod"}`)
}

// call sends signed JSON to a service for which the module has no client. An action that does not
// start with a slash is an X-Amz-Target.
func (a account) call(t *testing.T, status int, service, method, action, body string) []byte {
	t.Helper()
	path, target := action, ""
	if !strings.HasPrefix(action, "/") {
		path, target = "/", action
	}
	req := must(http.NewRequestWithContext(t.Context(), method, a.URL+path, strings.NewReader(body)))(t)
	req.Header.Set("Content-Type", "application/json")
	if target != "" {
		req.Header.Set("X-Amz-Target", target)
	}
	return a.signAndSend(t, req, service, status)
}

func (a account) signAndSend(t *testing.T, req *http.Request, service string, status int) []byte {
	t.Helper()
	body := string(must(io.ReadAll(must(req.GetBody())(t)))(t))
	config := rig.AWSConfig(a.URL)
	if err := v4.NewSigner().SignHTTP(t.Context(), must(config.Credentials.Retrieve(t.Context()))(t), req, hash(body), service, config.Region, time.Now()); err != nil {
		t.Fatal(err)
	}
	return send(t, req, status)
}

func (a account) resource(t *testing.T, stack, id string) string {
	t.Helper()
	return *must(a.stacks.DescribeStackResource(t.Context(),
		&cloudformation.DescribeStackResourceInput{StackName: &stack, LogicalResourceId: &id}))(t).StackResourceDetail.PhysicalResourceId
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatalf("%v: %.300s", err, text)
	}
}
