//go:build clients

package clients

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

const githubGuide = "docs/guides/github-actions.md"

// A workflowRun is what GitHub knows of a run, and puts in its JWT.
type workflowRun struct{ repositoryID, ref, event string }

func TestTheGitHubActionsGuide(t *testing.T) {
	t.Parallel()
	const ours, main, pull = "123456789", "refs/heads/main", "refs/pull/7/merge"
	l := prepareLesson(t, githubGuide)
	for _, c := range []struct {
		name string
		run  workflowRun
		// saysEvent is the event that the script goes by, which whoever edits the workflow can change.
		saysEvent string
		want      string
	}{
		{"a push to main", workflowRun{ours, main, "push"}, "push", "writes"},
		{"a pull request", workflowRun{ours, pull, "pull_request"}, "pull_request", "reads"},
		{"a pull request that asks to write", workflowRun{ours, pull, "pull_request"}, "push", "403"},
		{"another branch", workflowRun{ours, "refs/heads/topic", "push"}, "push", "401"},
		{"another event on main", workflowRun{ours, main, "pull_request_target"}, "push", "401"},
		{"another repository's main", workflowRun{"5", main, "push"}, "push", "401"},
		{"another repository's pull request", workflowRun{"5", pull, "pull_request"}, "pull_request", "401"},
	} {
		t.Run(c.name, func(t *testing.T) {
			token, got := logIn(t, l, c.run, c.saysEvent)
			if token != "" {
				got = rightsUnderCI(t, l, token)
			}
			if !strings.HasSuffix(got, c.want) {
				t.Errorf("got %q, want %s", got, c.want)
			}
		})
	}
}

// logIn runs the workflow's step as GitHub does, and returns the token that it leaves, or else why it failed.
func logIn(t *testing.T, l lesson, run workflowRun, event string) (token, failure string) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(fenced(t, githubGuide, "yaml")), &workflow); err != nil {
		t.Fatal(err)
	}
	laterSteps := filepath.Join(t.TempDir(), "env")
	settings := []string{
		"HOME=" + t.TempDir(),
		"KV_URL=" + l.store.URL,
		"GITHUB_ENV=" + laterSteps,
		"GITHUB_EVENT_NAME=" + event,
		"ACTIONS_ID_TOKEN_REQUEST_URL=" + startGitHub(t, l, run) + "/?api-version=2.0",
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN=of-the-job",
	}
	out, err := command("", settings, "bash", "-eo", "pipefail", "-c", workflow.Jobs["build"].Steps[0].Run).CombinedOutput()
	printed := strings.TrimSpace(string(out))
	if err != nil {
		return "", printed
	}
	line, err := os.ReadFile(laterSteps)
	token, isSet := strings.CutPrefix(strings.TrimSpace(string(line)), "KV_TOKEN=")
	if err != nil || !isSet || printed != "::add-mask::"+token {
		t.Fatalf("the step printed %q, and left %q (%v)", printed, line, err)
	}
	return token, ""
}

// startGitHub stands in for the address at which a job asks for its JWT.
func startGitHub(t *testing.T, l lesson, run workflowRun) string {
	subject := "repo:example/shop:ref:" + run.ref
	if run.event == "pull_request" {
		subject = "repo:example/shop:pull_request"
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer of-the-job" {
			t.Error("the step asks for a JWT without the job's own token")
		}
		_ = json.NewEncoder(w).Encode(object{"value": l.issuer.Sign(t, object{
			"aud":                 r.FormValue("audience"),
			"sub":                 subject,
			"repository":          "example/shop",
			"repository_id":       run.repositoryID,
			"repository_owner_id": "42",
			"ref":                 run.ref,
			"event_name":          run.event,
		})})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func rightsUnderCI(t *testing.T, l lesson, token string) string {
	kv, err := client.New(l.store.URL, client.Options{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := kv.Get(t.Context(), op.Get{Key: "ci:missing"}); !errors.Is(err, op.ErrNotFound) {
		t.Fatalf("the token cannot read: %v", err)
	}
	_, err = kv.Put(t.Context(), op.Put{Key: "ci:build", Value: "1"})
	if errors.Is(err, op.ErrForbidden) {
		return "reads"
	}
	if err != nil {
		t.Fatal(err)
	}
	return "writes"
}
