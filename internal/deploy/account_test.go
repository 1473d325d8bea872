package deploy_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ringkv/ringkv/internal/deploy"
	"github.com/ringkv/ringkv/internal/deploy/bundle"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/internal/settings"
	"github.com/ringkv/ringkv/store/memory"
)

// An account stands in for AWS, for what the emulator of test/deploy cannot show. It has the stack
// of the code from the start. The store's stack has the parameters of its last change set, and serves a real store.
type account struct {
	t        *testing.T
	tokenDir string
	// containers is the account's limit. With 0, the user may not ask for it.
	containers int
	outputs    map[string]string
	engine     *memory.Store
	// planFailure is why the next change set fails. events are those of running one, as "Resource STATUS reason".
	planFailure string
	events      []string

	mu sync.Mutex
	// changes counts the calls that change something.
	changes  int
	planned  url.Values
	template string
	stack    map[string]string
	history  []string
}

func newAccount(t *testing.T) *account {
	a := &account{t: t, tokenDir: t.TempDir(), containers: 1000, engine: memory.New(memory.Options{})}
	a.outputs = map[string]string{"Url": a.front(func(*http.Request) {})}
	return a
}

// packed is the real template, with zips that hold only their own names.
func packed(t *testing.T) bundle.Packed {
	template, err := os.ReadFile("../../template.yaml")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{bundle.TemplateFile: {Data: template}}
	for _, f := range bundle.Functions {
		for _, name := range []string{f.PackedName("x86_64"), f.PackedName("arm64")} {
			files[name] = &fstest.MapFile{Data: []byte(name)}
		}
	}
	return bundle.Packed{Files: files}
}

func (a *account) parameters() map[string]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.stack)
}

// front returns the URL of a gateway that alters each request before the stack's store gets it.
func (a *account) front(alter func(*http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		variables, log := map[string]string{"KV_ADMIN_TOKEN_SHA256": a.parameters()["AdminTokenSha256"]}, slog.New(slog.DiscardHandler)
		s, err := settings.Read(func(name string) string { return variables[name] })
		if err != nil {
			a.t.Error(err)
			return
		}
		manager, err := s.Manager(a.engine, log, true)
		if err != nil {
			a.t.Error(err)
			return
		}
		alter(r)
		httpapi.New(manager, httpapi.Options{Log: log}).ServeHTTP(w, r)
	}))
	a.t.Cleanup(server.Close)
	return server.URL
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	action := r.FormValue("Action")
	reply := func(xml ...any) {
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, fmt.Sprint(xml...))
	}
	switch asksLimit := strings.Contains(r.URL.Path, "account-settings"); {
	case asksLimit && a.containers == 0:
		w.WriteHeader(http.StatusForbidden)
	case asksLimit:
		fmt.Fprintf(w, `{"AccountLimit":{"ConcurrentExecutions":1000,"UnreservedConcurrentExecutions":%d}}`, a.containers)
	case r.Method == http.MethodPut:
		a.changes++
	case action == "DescribeStacks" && r.FormValue("StackName") == "ringkv-code-test":
		reply(stackXML(nil, map[string]string{"RingkvCodeBucket": "code"}))
	case action == "DescribeStacks" && a.stack != nil:
		reply(stackXML(a.stack, a.outputs))
	case action == "DescribeStacks":
		http.Error(w, "<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack does not exist</Message></Error></ErrorResponse>", http.StatusBadRequest)
	case action == "CreateChangeSet":
		a.changes++
		a.planned = r.Form
		reply("<Id>plan</Id><StackId>test</StackId>")
	case action == "DescribeChangeSet" && a.planFailure != "":
		reply("<Status>FAILED</Status><StatusReason>", a.planFailure, "</StatusReason>")
	case action == "ExecuteChangeSet":
		a.execute()
		reply()
	case action == "DescribeStackEvents":
		reply(a.eventPage(r.FormValue("NextToken")))
	default:
		reply("<Status>CREATE_COMPLETE</Status>")
	}
}

func stackXML(parameters, outputs map[string]string) string {
	members := func(kind string, values map[string]string) (xml string) {
		for name, value := range values {
			xml += fmt.Sprintf("<member><%[1]sKey>%[2]s</%[1]sKey><%[1]sValue>%[3]s</%[1]sValue></member>", kind, name, value)
		}
		return "<" + kind + "s>" + xml + "</" + kind + "s>"
	}
	return "<Stacks><member><StackStatus>CREATE_COMPLETE</StackStatus>" + members("Parameter", parameters) + members("Output", outputs) + "</member></Stacks>"
}

// execute runs the planned change set. As on AWS, a parameter that it does not name goes back to its default.
func (a *account) execute() {
	next := map[string]string{"MaxConcurrency": "0", "QueueConcurrency": "5"}
	for field := range a.planned {
		if member, ok := strings.CutSuffix(field, "ParameterKey"); ok {
			name := a.planned.Get(field)
			next[name] = a.planned.Get(member + "ParameterValue")
			if a.planned.Get(member+"UsePreviousValue") == "true" {
				next[name] = a.stack[name]
			}
		}
	}
	a.stack = next
	a.template = a.planned.Get("TemplateBody")
	a.outputs["Version"] = regexp.MustCompile(`Version:\s+Value: "(.*)"`).FindStringSubmatch(a.template)[1]
	a.history = append(a.history, a.events...)
	if a.events == nil {
		a.history = append(a.history, "test "+a.planned.Get("ChangeSetType")+"_COMPLETE")
	}
}

// eventPage gives the history newest first, two events a page.
func (a *account) eventPage(token string) (xml string) {
	end := len(a.history)
	if token != "" {
		end, _ = strconv.Atoi(token)
	}
	for i := end - 1; i >= max(0, end-2); i-- {
		words := strings.Fields(a.history[i])
		kind := "AWS::Some::Thing"
		if words[0] == "test" {
			kind = "AWS::CloudFormation::Stack"
		}
		xml += fmt.Sprintf("<member><EventId>%d</EventId><LogicalResourceId>%s</LogicalResourceId><ResourceType>%s</ResourceType>"+
			"<ResourceStatus>%s</ResourceStatus><ResourceStatusReason>%s</ResourceStatusReason></member>", i, words[0], kind, words[1], strings.Join(words[2:], " "))
	}
	xml = "<StackEvents>" + xml + "</StackEvents>"
	if end > 2 {
		xml += fmt.Sprintf("<NextToken>%d</NextToken>", end-2)
	}
	return xml
}

// Do answers the SDK with no socket, whatever host it asks for.
func (a *account) Do(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	a.ServeHTTP(w, r)
	return w.Result(), nil
}

// deploy completes d and runs it. It returns all that was printed.
func (a *account) deploy(d deploy.Deployment) (string, error) {
	var log strings.Builder
	d.AWS = aws.Config{Region: cmp.Or(d.AWS.Region, "us-east-1"), HTTPClient: a, BaseEndpoint: d.AWS.BaseEndpoint, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	d.Target = deploy.Target{AWS: d.AWS, Stack: "test", Out: &log, Progress: &log}
	d.TokenDir = a.tokenDir
	d.Bundle = packed(a.t)
	err := d.Run(a.t.Context())
	return log.String(), err
}

// says demands that the deploy succeeds, and that what it prints has each part, or lacks it after a "!".
func (a *account) says(d deploy.Deployment, parts ...string) string {
	a.t.Helper()
	log, err := a.deploy(d)
	for _, part := range parts {
		if text, lacks := strings.CutPrefix(part, "!"); err != nil || strings.Contains(log, text) == lacks {
			a.t.Errorf("want %q; got %v:\n%s", part, err, log)
		}
	}
	return log
}
