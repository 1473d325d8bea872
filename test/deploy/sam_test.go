//go:build deploy

package deploy

import (
	"path/filepath"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// samBuild runs sam build on the template in a folder, and returns the path of the built one.
func (a account) samBuild(t *testing.T, source string) string {
	t.Helper()
	built := filepath.Join(t.TempDir(), "build")
	// These are the flags of the other builds, whose compiled packages then serve.
	a.run(t, "env", "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false -tags=lambda.norpc -ldflags=-s",
		"sam", "build", "--template-file", filepath.Join(source, "template.yaml"), "--build-dir", built, "--cache-dir", t.TempDir())
	return filepath.Join(built, "template.yaml")
}

func (a account) samDeploy(t *testing.T, stack, template string, flags ...string) {
	t.Helper()
	a.run(t, "sam", append([]string{"deploy", "--stack-name", stack, "--template-file", template,
		"--resolve-s3", "--capabilities", "CAPABILITY_IAM", "--no-confirm-changeset"}, flags...)...)
}

func TestAStackOfTheLastReleaseIsUpgradedInPlace(t *testing.T) {
	t.Parallel()
	a, source := newAccount(t), filepath.Join(".tools", "releases", string(rig.ReleaseOfFormat2))
	a.run(t, "make", filepath.Join(source, "unpacked"))
	a.samDeploy(t, "test-old", a.samBuild(t, source), "--parameter-overrides", "AdminTokenSha256="+hash("chosen"), "Nodes=east,west")
	old := a.open(t, "test-old")
	old.token = "chosen"
	old.putValues(t)

	upgraded := a.deploy(t, "test-old", "VERSION=v9.0.0")
	old.mentions(t, "GET", "/_/health", `"v9.0.0"`)
	old.hasValues(t)
	for name, value := range old.parameters {
		if upgraded.parameters[name] != value {
			t.Errorf("%s went from %q to %q", name, value, upgraded.parameters[name])
		}
	}
	if log, err := a.tryDeploy(t, "test-old"); err == nil {
		t.Errorf("an older version replaced v9.0.0:\n%s", log)
	}
	a.deploy(t, "test-old", "ALLOW_DOWNGRADE=1")
	old.hasValues(t)
}
