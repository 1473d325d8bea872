//go:build deploy

package deploy

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// One deploy shows all three, since each takes a quarter of a minute: the MFA code, the check, and the access log.
func TestADeployWithAnMFACodeEndsWithTheCheck(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.CreateStack(t, "roles", `{"Resources":{"Role":{"Type":"AWS::IAM::Role","Properties":{"RoleName":"deployer",
		"AssumeRolePolicyDocument":{"Statement":[{"Effect":"Allow","Principal":{"AWS":"*"},"Action":"sts:AssumeRole"}]},
		"Policies":[{"PolicyName":"all","PolicyDocument":{"Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}}]}}}}`)
	config := filepath.Join(a.home, "config")
	if err := os.WriteFile(config, []byte("[profile me]\naws_access_key_id = test\naws_secret_access_key = test\n[profile guarded]\nsource_profile = me\n"+
		"role_arn = arn:aws:iam::000000000000:role/deployer\nmfa_serial = arn:aws:iam::000000000000:mfa/me\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	// The stack's address is known, and its gateway can be completed, only once the check begins.
	checking, opened := make(chan struct{}), make(chan struct{})
	var stack *url.URL
	var once sync.Once
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		once.Do(func() { close(checking) })
		select {
		case <-opened:
			(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(stack) }}).ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(relay.Close)

	cmd := a.command(t, "make", "deploy", "STACK=test-check", "PARAMS=AccessLog=true", "CHECK_URL="+relay.URL)
	cmd.Env = append(slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.Contains(v, "ACCESS_KEY") }), "AWS_CONFIG_FILE="+config, "AWS_PROFILE=guarded")
	cmd.Env = append(cmd.Env, "AWS_ENDPOINT_URL_STS="+a.URL) // the SDK assumes a profile's role without heeding AWS_ENDPOINT_URL
	cmd.Stdin = strings.NewReader("123456\n")
	ended := make(chan string, 1)
	go func() {
		log, _ := cmd.CombinedOutput() // its status is looked at below
		ended <- string(log)
	}()
	select {
	case log := <-ended:
		t.Fatalf("make deploy ended without a check:\n%s", log)
	case <-checking:
	}
	stack = must(url.Parse(a.open(t, "test-check").url))(t)
	close(opened)
	log := <-ended

	// The emulator's gateway decodes paths, but its events have a version, as an HTTP API's do. So none is decoded twice.
	if !cmd.ProcessState.Success() || !strings.Contains(log, "\nok    clean-up") {
		t.Errorf("want the check to pass:\n%s", log)
	}
	if strings.Count(log, "MFA code") != 1 {
		t.Errorf("want one question for the code:\n%s", log)
	}
	query := `{"logGroupName":"` + a.Resource(t, "test-check", "KVLogGroup") + `"}`
	a.Await(t, "the check's txn in the access log", func() bool {
		return strings.Contains(string(a.Call(t, 200, "logs", "POST", "Logs_20140328.FilterLogEvents", query)), `\"access\",\"op\":\"txn\",\"caller\":\"(admin)\"`)
	})
}
