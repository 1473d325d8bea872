package manual_test

import (
	"regexp"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
)

// declaredTests returns the names of the module's tests and benchmarks, whatever their build tags.
func declaredTests(t *testing.T) map[string]bool {
	t.Helper()
	declaration := regexp.MustCompile(`(?m)^func (\w+)\(\w+ \*testing\.[TBF]\)`)
	names := map[string]bool{}
	for _, file := range projectFiles(t, "_test.go") {
		for _, match := range declaration.FindAllStringSubmatch(manual.Read(t, file), -1) {
			names[match[1]] = true
		}
	}
	return names
}

// Of a citation such as TestServe/*/Scope, only the function is looked up.
func TestCitedTestsExist(t *testing.T) {
	declared := declaredTests(t)
	citation := regexp.MustCompile(`\b(?:Test|Benchmark|Fuzz)[A-Z]\w*`)
	cited := 0
	for _, page := range projectFiles(t, ".md") {
		for _, name := range citation.FindAllString(manual.Read(t, page), -1) {
			cited++
			if !declared[name] {
				t.Errorf("%s cites %s, which does not exist", page, name)
			}
		}
	}
	if cited == 0 {
		t.Error("no page cites a test")
	}
}
