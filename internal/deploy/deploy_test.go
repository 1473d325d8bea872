package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/internal/deploy"
)

func tokenIn(t *testing.T, log string) string {
	t.Helper()
	_, path, _ := strings.Cut(regexp.MustCompile(`(?m)^Admin token: .*$`).FindString(log), ": ")
	token, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v:\n%s", err, log)
	}
	return strings.TrimSpace(string(token))
}

func TestADeployEndsWithTheCheckOfEachFront(t *testing.T) {
	a := newAccount(t)
	a.says(deploy.Deployment{}, "Checking "+a.outputs["Url"], "read latency", "!FAIL", "!Warning")

	a.outputs["FunctionUrl"] = a.front(func(r *http.Request) { r.Header.Del("If-Match") }) + "/"
	log, err := a.deploy(deploy.Deployment{})
	if err == nil || !strings.Contains(err.Error(), "is deployed, but the check failed: conditions") || !strings.Contains(log, "curl ") {
		t.Errorf("behind a faulty front, got %v:\n%s", err, log)
	}
	a.says(deploy.Deployment{NoCheck: true}, "!Checking")
}

func TestTheCheckSendsOnlyTheStacksTokenAndOnlyToTheStack(t *testing.T) {
	a := newAccount(t)
	a.outputs["Url"] = a.front(func(*http.Request) { t.Error("the stack's Url was called") })
	emulated := deploy.Target{AWS: aws.Config{BaseEndpoint: aws.String("http://127.0.0.1:9")}}
	token := tokenIn(t, a.says(deploy.Deployment{Target: emulated}, "not checked", "CHECK_URL"))

	a.tokenDir = t.TempDir()
	a.says(deploy.Deployment{Token: "of-another-store"}, "not checked", "KV_TOKEN")
	a.says(deploy.Deployment{Target: emulated, Token: token, CheckURL: a.front(func(*http.Request) {})}, "read latency", "!FAIL")
}

func TestChangeoverOfTheAdminToken(t *testing.T) {
	a := newAccount(t)
	var tokens []string
	step := func(d deploy.Deployment, reminder string, working ...int) {
		t.Helper()
		d.NoCheck = true
		if token := tokenIn(t, a.says(d, reminder)); !slices.Contains(tokens, token) {
			tokens = append(tokens, token)
		}
		for i, token := range tokens {
			c, err := client.New(a.outputs["Url"], client.Options{Token: token})
			if err == nil {
				_, err = c.WhoAmI(t.Context())
			}
			if (err == nil) != slices.Contains(working, i) {
				t.Fatalf("token %d gets %v; only %v should work", i, err, working)
			}
		}
	}
	const reminder = "OLD_TOKEN=drop"
	step(deploy.Deployment{}, "!"+reminder, 0)
	step(deploy.Deployment{NewToken: true, OldTokens: "keep"}, reminder, 0, 1)
	step(deploy.Deployment{}, reminder, 0, 1)
	step(deploy.Deployment{OldTokens: "drop"}, "!"+reminder, 1)
	step(deploy.Deployment{NewToken: true, OldTokens: "keep"}, reminder, 1, 2)
	step(deploy.Deployment{NewToken: true}, "!"+reminder, 3)
	if len(tokens) != 4 {
		t.Errorf("%d tokens were made, want 4", len(tokens))
	}
}

func TestWishesThatContradictAreRefused(t *testing.T) {
	a := newAccount(t)
	hash := "AdminTokenSha256=" + strings.Repeat("a", 64)
	for names, d := range map[string]deploy.Deployment{
		"keep or drop": {OldTokens: "1"}, "with --new-token": {OldTokens: "keep"}, "without --new-token": {OldTokens: "drop", Parameters: []string{hash}},
		"only commas": {Parameters: []string{hash + ",secret"}}, "URL must": {CheckURL: "kv.example.com"},
	} {
		if _, err := a.deploy(d); err == nil || !strings.Contains(err.Error(), names) || a.changes > 0 {
			t.Errorf("got %v, want a refusal that has %q before anything changes", err, names)
		}
	}
}

func TestWarningsOnConcurrency(t *testing.T) {
	a := newAccount(t)
	warns := func(containers int, parameters string, parts ...string) {
		t.Helper()
		a.containers = containers
		a.says(deploy.Deployment{NoCheck: true, Parameters: strings.Fields(parameters)}, parts...)
	}
	warns(10, "", "only 10 Lambda containers", "gets 500", "!backlog")
	warns(0, "", "lambda:GetAccountSettings")
	a.outputs["QueueUrl"] = "a-queue"
	warns(1000, "", "!Warning:")
	warns(10, "QueueConcurrency=10", "backlog can take all 10")
	warns(1000, "MaxConcurrency=8", "backlog can take all 8")
	warns(10, "MaxConcurrency=20", "!Warning:")
}

func TestAProfileIsAskedOnceForItsMFACode(t *testing.T) {
	a, codes := newAccount(t), make(chan string, 10)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") != "AssumeRole" {
			a.ServeHTTP(w, r)
			return
		}
		codes <- r.FormValue("TokenCode") + " for " + r.FormValue("DurationSeconds")
		fmt.Fprintf(w, "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>test</AccessKeyId><SecretAccessKey>test</SecretAccessKey>"+
			"<SessionToken>lent</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>", time.Now().UTC().Add(time.Hour).Format(time.RFC3339))
	}))
	defer endpoint.Close()
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte("[profile me]\naws_access_key_id = test\naws_secret_access_key = test\n"+
		"[profile guarded]\nsource_profile = me\nrole_arn = arn:aws:iam::000000000000:role/deployer\nmfa_serial = my-phone\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": config, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "guarded", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_ENDPOINT_URL": endpoint.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ENDPOINT_URL_STS": endpoint.URL, // the SDK assumes a profile's role without heeding AWS_ENDPOINT_URL
	} {
		t.Setenv(name, value)
	}
	run := func(typed string) (string, error) {
		var log strings.Builder
		d := deploy.Deployment{Target: deploy.Target{Stack: "test", Out: &log, Progress: &log}, TokenDir: a.tokenDir, Bundle: packed(t)}
		if err := d.SignIn(t.Context(), "", "", strings.NewReader(typed)); err != nil {
			return "", err
		}
		err := d.Run(t.Context())
		return log.String(), err
	}
	if _, err := run(""); err == nil || !strings.Contains(err.Error(), "needs an MFA code") {
		t.Errorf("with no terminal, got %v", err)
	}
	log, err := run("123456\n")
	if err != nil || len(codes) != 1 || <-codes != "123456 for 3600" || strings.Count(log, "MFA code for my-phone") != 1 {
		t.Errorf("got %v:\n%s", err, log)
	}
}
