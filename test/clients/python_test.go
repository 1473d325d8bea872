//go:build clients

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// installed returns a path under .tools, and fails the test if make has not put it there.
func installed(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(rig.Root(t), ".tools", path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("run make test-clients, which installs this: %v", err)
	}
	return path
}

// command runs a program in dir, with none of the caller's settings.
func command(dir string, settings []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(rig.Env("PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1"), settings...)
	return cmd
}

// outputOf returns the stdout and stderr of a command that has to succeed.
func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func reaching(store *rig.Server) []string {
	return []string{"KV_URL=" + store.URL, "KV_TOKEN=" + adminToken}
}

// restAPI starts the Lambda behind the gateway that the template has.
func restAPI(t *testing.T) *rig.Server {
	return rig.Gateway{Shape: rig.RESTAPI, Stage: "prod"}.Start(t, rig.StartLambda(t, storeSettings()...))
}

// python runs the interpreter that has Django and httpx, on the package's source.
func python(t *testing.T, settings []string, args ...string) *exec.Cmd {
	source := filepath.Join(rig.Root(t), "client", "python")
	settings = append(settings, "PYTHONPATH="+filepath.Join(source, "src"))
	return command(filepath.Join(source, "tests"), settings, installed(t, "python/bin/python"), args...)
}

func pythonDriver(t *testing.T) *exec.Cmd { return python(t, nil, "driver.py") }

func asyncPythonDriver(t *testing.T) *exec.Cmd { return python(t, nil, "driver.py", "--async") }

func TestPythonPackage(t *testing.T) {
	for _, module := range []string{"test_client", "test_connections", "test_django", "test_imports", "test_lock", "test_merging", "test_mirror", "test_token_function"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			runPythonTests(t, rig.Serve(t, storeSettings()...), module)
		})
	}
}

func runPythonTests(t *testing.T, store *rig.Server, modules ...string) {
	t.Helper()
	out := outputOf(t, python(t, reaching(store), append([]string{"-m", "unittest"}, modules...)...))
	if !regexp.MustCompile(`Ran [1-9]\d* tests`).MatchString(out) {
		t.Errorf("no test ran:\n%s", out)
	}
}

// fenced returns a page's blocks of code in one language, joined.
func fenced(t *testing.T, page, language string) string {
	t.Helper()
	code := manual.Join(manual.Blocks(t, page), language)
	if code == "" {
		t.Fatalf("%s has no %s", page, language)
	}
	return code
}

// printsItsComments runs Python code, whose every print must write what the comment on its line says.
func printsItsComments(t *testing.T, code string, interpreter *exec.Cmd) {
	t.Helper()
	var want strings.Builder
	for _, line := range regexp.MustCompile(`print\(.*\)  # (.*\n)`).FindAllStringSubmatch(code, -1) {
		want.WriteString(line[1])
	}
	interpreter.Stdin = strings.NewReader(code)
	if diff := cmp.Diff(want.String(), outputOf(t, interpreter)); diff != "" {
		t.Errorf("the examples' output (-want +got):\n%s", diff)
	}
}

func TestPythonExamples(t *testing.T) {
	const useTheSettings = `
import django.conf
django.conf.settings.configure(CACHES=CACHES, SESSION_ENGINE=SESSION_ENGINE)
from django.core.cache import cache
cache.set("n", 7)
print(kv.get("django:shop:1:n").text)  # 7
`
	for page, more := range map[string]string{"README.md": "", "docs/reference/python.md": useTheSettings} {
		t.Run(page, func(t *testing.T) {
			printsItsComments(t, fenced(t, page, "python")+more, python(t, reaching(rig.Serve(t, storeSettings()...))))
		})
	}
}

func TestPythonInstalls(t *testing.T) {
	for name, build := range map[string]func(*testing.T) string{"the wheel": wheel, "a git URL": gitURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			interpreter, tools := filepath.Join(home, "bin", "python"), installed(t, "python/bin/python")
			outputOf(t, command(home, nil, tools, "-m", "venv", "--without-pip", home))
			offline := []string{"HOME=" + home, "PIP_CONFIG_FILE=" + os.DevNull, "PIP_NO_INDEX=1", "PIP_FIND_LINKS=" + installed(t, "wheels/files")}
			outputOf(t, command(home, offline, tools, "-m", "pip", "--python", interpreter, "install", "--no-compile", build(t)))

			const hasItsTypes = `
import importlib.resources
print(importlib.resources.files("ringkv").joinpath("py.typed").is_file())  # True
`
			for _, store := range []*rig.Server{rig.Serve(t, storeSettings()...), restAPI(t)} {
				printsItsComments(t, fenced(t, "client/python/README.md", "python")+hasItsTypes, command(home, reaching(store), interpreter))
			}
		})
	}
}

// wheel builds the wheel as make dist does.
func wheel(t *testing.T) string {
	dist := t.TempDir()
	outputOf(t, command(rig.Root(t), []string{"HOME=" + t.TempDir()}, "make", "dist-python", "DIST="+dist))
	wheels, _ := filepath.Glob(filepath.Join(dist, "ringkv-*-py3-none-any.whl"))
	if len(wheels) != 1 {
		t.Fatalf("make built the wheels %q", wheels)
	}
	return wheels[0]
}

// gitURL commits a copy of the package's folder, at its place in the repository.
func gitURL(t *testing.T) string {
	repository := t.TempDir()
	if err := os.CopyFS(filepath.Join(repository, "client", "python"), os.DirFS(filepath.Join(rig.Root(t), "client", "python"))); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"} {
		outputOf(t, command(repository, []string{"GIT_CONFIG_NOSYSTEM=1"}, "git", strings.Fields(args)...))
	}
	return "git+file://" + repository + "#subdirectory=client/python"
}
