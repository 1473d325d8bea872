//go:build deploy

package deploy

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/ringkv/ringkv/test/emulated"
	"github.com/ringkv/ringkv/test/rig"
)

// A second deploy keeps the data and the token, and deleting the stack keeps the data. Each client and
// Chromium move 50 MiB that the Lambda never sees.
// Each step needs the one before it.
func TestLifeOfAStack(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	step := func(name string, run func(t *testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}
	site := rig.StartWebsite(t)
	first := a.deploy(t, "test-life", "NODES=east, west", "PARAMS=MemorySize=256 CorsOrigins="+site.URL)

	step("only the token's hash is passed", func(t *testing.T) {
		if first.parameters["AdminTokenSha256"] != hash(first.token) || strings.Contains(first.log, first.token) {
			t.Errorf("the token is %q, and make deploy printed:\n%s", first.token, first.log)
		}
		front{url: first.url}.expect(t, 401, "GET", "/small", nil)
	})
	step("the printed curl line works", func(t *testing.T) {
		line := regexp.MustCompile(`(?m)^curl .*$`).FindString(first.log)
		must(a.command(t, "sh", "-c", strings.Replace(line, first.outputs["Url"], first.url, 1)).Output())(t)
		first.mentions(t, "GET", "/my-key", "hello world")
	})
	step("the role suffices", func(t *testing.T) {
		first.mentions(t, "GET", "/_/health", `"dynamodb"`)
		first.mentions(t, "POST", "/_/ring", `"west"`)
		first.putValues(t)
		first.hasValues(t)
		first.expect(t, 200, "DELETE", "/my-key", nil)
		first.expect(t, 200, "POST", "/_/maintain", []byte("{}"))
	})
	step("large values bypass the function", func(t *testing.T) { first.passesLargeValues(t, site) })
	step("a second deploy keeps data, token and parameters", func(t *testing.T) {
		second := a.deploy(t, "test-life", "PARAMS=LogRetentionDays=7")
		want := maps.Clone(first.parameters)
		want["LogRetentionDays"] = "7"
		if !maps.Equal(second.parameters, want) || second.token != first.token {
			t.Errorf("the parameters are %v, want %v and the same token", second.parameters, want)
		}
		second.hasValues(t)
	})
	step("the token is replaced only on request, and with no gap", func(t *testing.T) {
		elsewhere := a
		elsewhere.home = t.TempDir()
		if log := elsewhere.deploy(t, "test-life").log; !strings.Contains(log, "NEW_TOKEN=1") {
			t.Errorf("no word on how to replace the token:\n%s", log)
		}
		first.hasValues(t)
		elsewhere.deploy(t, "test-life", "NEW_TOKEN=1", "OLD_TOKEN=keep").hasValues(t)
		first.hasValues(t)
		elsewhere.deploy(t, "test-life", "OLD_TOKEN=drop").hasValues(t)
		first.expect(t, 401, "GET", "/small", nil)
	})
	step("the schedule reaches maintain", func(t *testing.T) {
		query := `{"logGroupName":"` + a.Resource(t, "test-life", "KVLogGroup") + `"}`
		a.Await(t, "the schedule's line in the log", func() bool {
			time.Sleep(time.Second)
			return bytes.Contains(a.Call(t, 200, "logs", "POST", "Logs_20140328.FilterLogEvents", query), []byte(`\"maintained\"`))
		})
	})
	step("a new stack finds the data of a deleted one", func(t *testing.T) {
		if out, err := a.command(t, "make", "destroy", "STACK=test-life").CombinedOutput(); err == nil || !strings.Contains(string(out), "add --yes") {
			t.Fatalf("with nobody to ask, got %v:\n%s", err, out)
		}
		code := a.open(t, "test-life").parameters["CodeBucket"]
		said := a.run(t, "make", "destroy", "STACK=test-life", "ARGS=--yes")
		for _, part := range []string{"delete-table --region us-east-1 --table-name " + first.outputs["TableName"], "ExistingBucket=" + first.outputs["BucketName"]} {
			if !strings.Contains(said, part) {
				t.Errorf("want %q in:\n%s", part, said)
			}
		}
		a.Call(t, 404, "s3", "GET", "/"+code, "")
		a.Call(t, 404, "lambda", "GET", "/2015-03-31/functions/"+first.outputs["FunctionName"], "")
		heir := a.deploy(t, "test-heir", "NODES=east,west",
			"PARAMS=ExistingTable="+first.outputs["TableName"]+" ExistingBucket="+first.outputs["BucketName"])
		heir.hasValues(t)
		a.hasTables(t, 1)

		// Without this the steps above would also pass on an emulator that ignores the role.
		a.Call(t, 200, "iam", "POST", "/?Action=DeleteRolePolicy&PolicyName=storage&RoleName="+a.Resource(t, "test-heir", "KVRole"), "")
		heir.expect(t, 503, "GET", "/small", nil)
	})
}

func (a account) hasTables(t *testing.T, want int) {
	t.Helper()
	if got := must(dynamodb.NewFromConfig(rig.AWSConfig(a.URL)).ListTables(t.Context(), nil))(t).TableNames; len(got) != want {
		t.Errorf("the account has the tables %v, want %d", got, want)
	}
}

func TestStacksSideBySide(t *testing.T) {
	t.Parallel()
	a := newAccount(t)

	// The first deploy of one is cut off once CloudFormation has begun.
	var cut atomic.Bool
	var executed atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(a.URL))(t))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || cut.Load() {
			http.Error(w, "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>", http.StatusForbidden)
			return
		}
		cut.Store(bytes.Contains(body, []byte("Action=ExecuteChangeSet")) && executed.Add(1) == 2) // the first makes the code's bucket
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	flaky := a
	flaky.Account = &emulated.Account{Emulator: &rig.Emulator{URL: proxy.URL}}
	if log, err := flaky.tryDeploy(t, "test-dev", "PARAMS=Store=memory EnableFunctionUrl=true"); err == nil || !cut.Load() {
		t.Fatalf("the deploy was not cut off midway:\n%s", log)
	}
	began := a.open(t, "test-dev")
	dev := a.deploy(t, "test-dev")
	if hash(dev.token) != began.parameters["AdminTokenSha256"] {
		t.Error("the token of the interrupted deploy was lost")
	}
	dev.mentions(t, "GET", "/_/health", `"memory"`)
	dev.expect(t, 200, "PUT", "/dev-only", nil)
	a.hasTables(t, 0)
	if dev.outputs["BucketName"] != "" || dev.outputs["FunctionUrl"] == "" {
		t.Errorf("the outputs are %v, want a Function URL and no bucket", dev.outputs)
	}

	// The other is built by SAM, and deployed by its own dialogue.
	built := a.samBuild(t, rig.Root(t))
	config := filepath.Join(t.TempDir(), "samconfig.toml")
	if err := os.WriteFile(config, must(os.ReadFile(filepath.Join(rig.Root(t), "samconfig.toml")))(t), 0o600); err != nil {
		t.Fatal(err)
	}
	guided := a.command(t, "sam", "deploy", "--guided", "--stack-name", "test-prod", "--config-file", config,
		"--template-file", built, "--parameter-overrides", "AdminTokenSha256="+hash("chosen"))
	// Defaults for name, region and each parameter. Then: confirm changes, create roles, disable
	// rollback, no authentication (once per route), save the answers.
	defaults := 2 + len(readTemplate(t).within("Parameters").under(".Type"))
	guided.Stdin = strings.NewReader(strings.Repeat("\n", defaults) + "n\ny\nn\ny\ny\nn\n")
	if out, err := guided.CombinedOutput(); err != nil {
		t.Fatalf("sam deploy --guided: %v\n%s", err, out)
	}
	prod := a.open(t, "test-prod")
	front{url: prod.url, token: dev.token}.expect(t, 401, "GET", "/dev-only", nil)
	chosen := front{url: prod.url, token: "chosen"}
	chosen.expect(t, 404, "GET", "/dev-only", nil)

	// Either tool takes over from the other.
	chosen.putValues(t)
	a.deploy(t, "test-prod")
	chosen.hasValues(t)
	a.samDeploy(t, "test-prod", built)
	a.open(t, "test-prod")
	chosen.hasValues(t)
	a.hasTables(t, 1)
}

func TestArchitectureIsKeptForTheBuild(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.deploy(t, "test-arm", "ARCH=arm64")
	second := a.deploy(t, "test-arm")
	code := a.Call(t, 200, "s3", "GET", "/"+second.parameters["CodeBucket"]+"/"+second.parameters["KVFunctionKey"], "")
	files := must(zip.NewReader(bytes.NewReader(code), int64(len(code))))(t)
	built := must(elf.NewFile(bytes.NewReader(must(fs.ReadFile(files, "bootstrap"))(t))))(t)
	if !strings.Contains(second.log, "is up to date") {
		t.Errorf("the same code changed the stack:\n%s", second.log)
	}
	if second.parameters["Architecture"] != "arm64" || built.Machine != elf.EM_AARCH64 {
		t.Errorf("the stack is %s and its program %s", second.parameters["Architecture"], built.Machine)
	}
}

func TestAFailedDeployNamesItsCause(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.CreateStack(t, "rival", `{"Resources":{"Bus":{"Type":"AWS::Events::EventBus","Properties":{"Name":"test-clash-bus"}}}}`)
	log, err := a.tryDeploy(t, "test-clash", "PARAMS=EnableBus=true")
	if err == nil || !regexp.MustCompile(`(?m)^ringkv: .*Bus \(AWS::Events::EventBus\) failed: .*exists`).MatchString(log) {
		t.Fatalf("got %v:\n%s", err, log)
	}
	if log, err := a.tryDeploy(t, "test-clash"); err == nil || !strings.Contains(log, "ringkv destroy --stack test-clash") {
		t.Fatalf("on a stack that was rolled back, got %v:\n%s", err, log)
	}
	a.run(t, "make", "destroy", "STACK=test-clash", "ARGS=--yes")
	a.deploy(t, "test-clash").expect(t, 200, "PUT", "/key", nil)
}

func TestMistakesAreRefusedBeforeBuilding(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.CreateStack(t, "foreign", `{"Resources":{"Queue":{"Type":"AWS::SQS::Queue"}}}`)
	for _, c := range []struct{ arg, names string }{
		{"STACK=foreign", "foreign"},
		{"STACK=a/b", "name"},
		{"ARCH=amd64", "x86_64"},
		{"PARAMS=Memory=1", "MemorySize"},
		{"PARAMS=AdminTokenSha256=secret", "SHA-256"},
	} {
		log, err := a.tryDeploy(t, "test-mistake", c.arg)
		if !regexp.MustCompile(`(?m)^ringkv: .*`+c.names).MatchString(log) || err == nil || strings.Contains(log, "Deploying") {
			t.Errorf("%s: %v, want a refusal that names %s:\n%s", c.arg, err, c.names, log)
		}
	}
}
