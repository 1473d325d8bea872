package deploy_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ringkv/ringkv/internal/deploy"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/internal/settings"
	"github.com/ringkv/ringkv/store/memory"
)

// An account stands in for AWS and the SAM CLI, for what the emulator of test/deploy cannot
// show. Its one stack has the parameters that sam deploy was given, and serves a real store.
type account struct {
	t *testing.T
	// calls is the file where sam notes its arguments and its session token.
	calls, tokenDir string
	// containers is the account's limit. With 0, the user may not ask for it.
	containers int
	outputs    map[string]string
	engine     *memory.Store
}

// fakeSAM notes each call. Its build is a copy of the template.
const fakeSAM = `#!/bin/sh
PATH=/bin:/usr/bin
echo "$* session=$AWS_SESSION_TOKEN" >>"${0%/*}/calls"
if [ "$1" = build ]; then
	mkdir -p .aws-sam/stacks/test/build
	cp template.yaml .aws-sam/stacks/test/build
fi
`

func newAccount(t *testing.T) *account {
	bin := t.TempDir()
	a := &account{t: t, calls: filepath.Join(bin, "calls"), tokenDir: t.TempDir(), containers: 1000, engine: memory.New(memory.Options{})}
	if err := os.WriteFile(filepath.Join(bin, "sam"), []byte(fakeSAM), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	template, err := os.ReadFile("../../template.yaml")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("template.yaml", template, 0o600); err != nil {
		t.Fatal(err)
	}
	a.outputs = map[string]string{"Url": a.front(func(*http.Request) {})}
	return a
}

func (a *account) samCalls() string {
	text, _ := os.ReadFile(a.calls) // there is none before the first call
	return string(text)
}

func (a *account) parameters() map[string]string {
	parameters := map[string]string{"MaxConcurrency": "0", "QueueConcurrency": "5"}
	for _, match := range regexp.MustCompile(`(\w+)="([^"]*)"`).FindAllStringSubmatch(a.samCalls(), -1) {
		parameters[match[1]] = match[2]
	}
	return parameters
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
	members := func(kind string, values map[string]string) (xml string) {
		for name, value := range values {
			xml += fmt.Sprintf("<member><%[1]sKey>%[2]s</%[1]sKey><%[1]sValue>%[3]s</%[1]sValue></member>", kind, name, value)
		}
		return "<" + kind + "s>" + xml + "</" + kind + "s>"
	}
	switch asksLimit := strings.Contains(r.URL.Path, "account-settings"); {
	case asksLimit && a.containers == 0:
		w.WriteHeader(http.StatusForbidden)
	case asksLimit:
		fmt.Fprintf(w, `{"AccountLimit":{"ConcurrentExecutions":1000,"UnreservedConcurrentExecutions":%d}}`, a.containers)
	case strings.Contains(a.samCalls(), "deploy "):
		fmt.Fprint(w, "<DescribeStacksResponse><DescribeStacksResult><Stacks><member><StackStatus>CREATE_COMPLETE</StackStatus>",
			members("Parameter", a.parameters()), members("Output", a.outputs), "</member></Stacks></DescribeStacksResult></DescribeStacksResponse>")
	default:
		http.Error(w, "<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack does not exist</Message></Error></ErrorResponse>", http.StatusBadRequest)
	}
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
	d.Stack, d.TokenDir, d.Out, d.Progress = "test", a.tokenDir, &log, &log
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
