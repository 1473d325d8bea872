//go:build clients

package clients

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

var promisedLine = regexp.MustCompile(`(?m)console\.log\(.*\); // (.*)$`)

// A jsExample is a compiled program, and the lines that the comments after its console.log calls promise.
type jsExample struct{ program, output string }

func promisedOutput(t *testing.T, source string) (output string) {
	t.Helper()
	for _, match := range promisedLine.FindAllStringSubmatch(source, -1) {
		output += match[1] + "\n"
	}
	if output == "" {
		t.Fatalf("this example promises no output:\n%s", source)
	}
	return output
}

func jsText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// packTarball returns the package as make dist builds it, under the name that its README gives.
func packTarball(t *testing.T) string {
	dist := t.TempDir()
	stdoutOf(t, jsCommand(t, rig.Root(t), nil, "make", "dist-js", "DIST="+dist))
	return filepath.Join(dist, regexp.MustCompile(`ringkv-\S+\.tgz`).FindString(jsText(t, jsSource(t, "README.md"))))
}

// installTarball returns a new project that has the package, and nothing else.
func installTarball(t *testing.T, tarball string) string {
	project := t.TempDir()
	stdoutOf(t, jsCommand(t, project, nil, "npm", "install", "--prefix=.", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", tarball))
	return project
}

// compileExamples makes one program of each page's TypeScript, checked against the installed declarations.
func compileExamples(t *testing.T, project string, pages ...string) []jsExample {
	examples := make([]jsExample, len(pages))
	args := []string{"--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext"}
	for i, page := range pages {
		source := fenced(t, page, "ts")
		name := filepath.Join(project, strings.ReplaceAll(page, "/", "-"))
		if err := os.WriteFile(name+".mts", []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		examples[i], args = jsExample{name + ".mjs", promisedOutput(t, source)}, append(args, name+".mts")
	}
	stdoutOf(t, jsCommand(t, project, nil, jsTool(t, "tsc"), args...))
	return examples
}

func (e jsExample) run(t *testing.T, store *rig.Server, runtime string, args ...string) {
	e.runWith(t, reaching(store), runtime, args...)
}

func (e jsExample) runWith(t *testing.T, settings []string, runtime string, args ...string) {
	if got := stdoutOf(t, jsCommand(t, filepath.Dir(e.program), settings, runtime, append(args, e.program)...)); got != e.output {
		t.Errorf("it printed\n%s\nand promises\n%s", got, e.output)
	}
}

// No cache of Next.js or a browser keeps a request, mirrors do not stall a browser, and a one-time token
// works once. The hosts are in client/js/test/hosts, which has its own lock file.
func TestJavaScriptAsInstalled(t *testing.T) {
	t.Parallel()
	tarball := packTarball(t)
	project := installTarball(t, tarball)
	t.Run("under its hosts", func(t *testing.T) {
		t.Parallel()
		runUnderHosts(t, tarball, project)
	})
	readmes := compileExamples(t, project, "client/js/README.md", "README.md")
	for _, e := range readmes {
		t.Run(filepath.Base(e.program)+" against serve", func(t *testing.T) { e.run(t, rig.Serve(t, storeSettings()...), "node") })
	}
	readme := readmes[0]
	t.Run("through the Lambda's REST events", func(t *testing.T) {
		readme.run(t, rig.Gateway{Shape: rig.RESTAPI, Stage: "prod"}.Start(t, rig.StartLambda(t, storeSettings()...)), "node")
	})
	t.Run("under Deno", func(t *testing.T) {
		readme.run(t, rig.Serve(t, storeSettings()...), denoProgram(t), "run", "--allow-net=127.0.0.1", "--allow-env=KV_URL,KV_TOKEN")
	})
	t.Run("in Chromium", func(t *testing.T) {
		headers := jsExample{jsBundle(t, "test/browser.ts"), promisedOutput(t, jsText(t, jsSource(t, "test", "browser.ts")))}
		runInChromium(t, project, readme, headers)
	})
	t.Run("the manual", func(t *testing.T) {
		for _, host := range []string{"keyv", "unstorage", "express", "express-session", "@types"} {
			if err := os.Symlink(jsSource(t, "node_modules", host), filepath.Join(project, "node_modules", host)); err != nil {
				t.Fatal(err)
			}
		}
		compileExamples(t, project, "docs/reference/javascript.md")[0].run(t, rig.Serve(t, storeSettings()...), "node")
	})
}
