package deploy_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/internal/deploy"
	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

func TestEventsAreShownOnceAndAFailureNamesItsFirstCause(t *testing.T) {
	a, d := newAccount(t), deploy.Deployment{NoCheck: true}
	a.says(d, "CREATE_COMPLETE")

	a.events = []string{
		"test UPDATE_IN_PROGRESS", "Queue CREATE_FAILED Resource creation cancelled", "KVRole UPDATE_FAILED not authorized",
		"Api UPDATE_FAILED something later", "test UPDATE_ROLLBACK_IN_PROGRESS some failed", "test UPDATE_ROLLBACK_COMPLETE",
	}
	log, err := a.deploy(d)
	if want := "deploy test: KVRole (AWS::Some::Thing) failed: not authorized (the stack is now UPDATE_ROLLBACK_COMPLETE)"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	shown := strings.Split(strings.TrimSpace(log), "\n")[1:]
	for i, line := range shown {
		if len(shown) != len(a.events) || strings.Join(strings.Fields(line)[1:], " ") != a.events[i] {
			t.Fatalf("want only this deploy's events, in order:\n%s", log)
		}
	}

	a.events = []string{"Old DELETE_FAILED in use", "test UPDATE_COMPLETE"}
	a.says(d, "in use", "URL: ")
}

func TestAChangeSetThatFails(t *testing.T) {
	a, d := newAccount(t), deploy.Deployment{NoCheck: true}
	a.says(d, "URL: ")
	for _, a.planFailure = range []string{"No updates are to be performed.", "The submitted information didn't contain changes."} {
		a.says(d, "up to date", "URL: ")
	}
	a.planFailure = "Give ExistingTable and ExistingBucket together."
	if _, err := a.deploy(d); err == nil || !strings.Contains(err.Error(), a.planFailure) {
		t.Errorf("got %v", err)
	}
}

func TestAnOlderVersionNeedsAFlag(t *testing.T) {
	for _, c := range []struct {
		deployed, ours string
		refused        bool
	}{
		{"v1.10.0", "v1.9.0", true},
		{"v1.2.0+abc", "v1.1.0", true},
		{"v1.2.0", "dev", true},
		{"v1.9.0", "v1.10.0", false},
		{"v1.2.0+fff", "v1.2.0+aaa-dirty", false},
		{"dev", "v0.1.0", false},
	} {
		a := newAccount(t)
		a.says(deploy.Deployment{NoCheck: true, Version: c.deployed}, "URL: ")
		before := a.changes
		_, err := a.deploy(deploy.Deployment{NoCheck: true, Version: c.ours})
		if errors.As(err, new(deploy.Refusal)) != c.refused || (a.changes == before) != c.refused {
			t.Errorf("%s over %s: %v, after %d changes", c.ours, c.deployed, err, a.changes-before)
		}
		a.says(deploy.Deployment{NoCheck: true, Version: c.ours, AllowDowngrade: true}, "URL: ")
	}
}

func TestTheTemplateFitsARequest(t *testing.T) {
	if size := len(newAccount(t).deployedTemplate("us-east-1", "EnableFunctionUrl=true")); size > 51_200 {
		t.Errorf("the template has %d bytes, which CloudFormation takes only from a bucket", size)
	}
}

func TestABuildWithoutZipsSaysWhereToGetThem(t *testing.T) {
	if _, err := bundle.Embedded(); err == nil || !strings.Contains(err.Error(), "ringkv-server") {
		t.Errorf("got %v", err)
	}
}

func TestAWrittenTemplateAllowsOnlyTheProcessorOfItsZips(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	for _, architecture := range []string{"x86_64", "arm64"} {
		if err := deploy.Write(t.Context(), packed(t), "v1.0.0", []string{"Architecture=" + architecture}, folder); err != nil {
			t.Fatal(err)
		}
		zip, _ := os.ReadFile(filepath.Join(folder, "kv.zip"))
		template, _ := os.ReadFile(filepath.Join(folder, "template.yaml"))
		want := `Default: "` + architecture + `" AllowedValues: - "` + architecture + `" Description:`
		if string(zip) != "kv-"+architecture+".zip" || !strings.Contains(strings.Join(strings.Fields(string(template)), " "), want) {
			t.Errorf("for %s, the zip is %q and the template:\n%.2000s", architecture, zip, template)
		}
	}
}

func TestWritingLeavesAnotherTemplateAlone(t *testing.T) {
	const mine = "Resources: {}\n"
	path := filepath.Join(t.TempDir(), "template.yaml")
	if err := os.WriteFile(path, []byte(mine), 0o600); err != nil {
		t.Fatal(err)
	}
	err := deploy.Write(t.Context(), packed(t), "v1.0.0", nil, filepath.Dir(path))
	if text, _ := os.ReadFile(path); err == nil || string(text) != mine {
		t.Errorf("got %v, and the file holds %.80q", err, text)
	}
}
