package importfile_test

import (
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

func TestSettingsOnWhichNodeAndPythonAgree(t *testing.T) {
	for text, want := range map[string]op.Put{
		"export  REGION=north":     {Key: "REGION", Value: "north"},
		"export\t2FA = on # note":  {Key: "2FA", Value: "on"},
		"retry-count=3":            {Key: "retry-count", Value: "3"},
		"export=a\tb":              {Key: "export", Value: "a\tb"},
		`K={"beta":true}`:          {Key: "K", Value: `{"beta":true}`},
		`K=it's "so" \n`:           {Key: "K", Value: `it's "so" \n`},
		`K= # nothing`:             {Key: "K"},
		`K="C:\Users\d+\n"#note`:   {Key: "K", Value: "C:\\Users\\d+\n"},
		"K=\"good \\\nmorning\"":   {Key: "K", Value: "good \\\nmorning"},
		"K='a\\\n\n# b\nC=\"d\"' ": {Key: "K", Value: "a\\\n\n# b\nC=\"d\""},
	} {
		got := readText(t, text, options{})
		if got.expect(t, want); len(got.warnings) > 0 {
			t.Errorf("%s: %q", text, got.warnings)
		}
	}
}

func TestSettingInJSONsEscapes(t *testing.T) {
	got := readText(t, `a/b="\"caf\u00e9\"\t\\"`+"\nC=\"\\\\\n\"", options{})
	if got.expect(t, op.Put{Key: "a/b", Value: "\"café\"\t\\"}, op.Put{Key: "C", Value: "\\\n"}); len(got.warnings) != 1 {
		t.Errorf("the warnings are %q", got.warnings)
	}
}

func TestTwoBackslashesInSingleQuotesStayWithAWarning(t *testing.T) {
	got := readText(t, `SHARE='\\host\files'`, options{})
	if got.expect(t, op.Put{Key: "SHARE", Value: `\\host\files`}); len(got.warnings) != 1 {
		t.Errorf("the warnings are %q", got.warnings)
	}
}

func TestOneUnreadableSettingSpoilsTheFile(t *testing.T) {
	many := strings.Repeat("A=b\n", 20_000)
	for _, bad := range []string{
		"CERT=-----BEGIN THING-----\nSECRET\nQUJDRA==\n-----END THING-----", "JSON={\nSECRET=1\n}",
		"SECRET", "K: SECRET", "K=SECRET#1", "K=#SECRET", "K=`SECRET`", `K="a"SECRET`, `K='it\'s SECRET'`, `K="SECRET\dir\table"`, `K="SECRET\a"`, `K="SECRET`,
	} {
		if message := readText(t, "A=b\n"+bad+"\nZ=y\n", options{}).refusedWhole(t, "line "); strings.Contains(message, "SECRET") {
			t.Errorf("a message shows the line: %s", message)
		}
	}
	readText(t, many+"oops\n", options{}).refusedWhole(t, "line 20001")
	readText(t, many+"B=caf\xe9\n", options{}).refusedWhole(t, "line 20001")
}

func TestVercelsLinesAreKnownWithoutItsHeader(t *testing.T) {
	for line, want := range map[string]string{`K="{"a":"b"}"`: `{"a":"b"}`, `K="E:\tmp\"`: `E:\tmp\`, `K=""so""`: `"so"`} {
		readText(t, line+"\n# note\nTAB=\"\\t\"\n", options{}).expect(t, op.Put{Key: "K", Value: want}, op.Put{Key: "TAB", Value: `\t`})
		readText(t, line+"\nBARE=x\nZ=\"z\"\n", options{}).refusedWhole(t, "line 1")
	}
}

func TestLinesAddedToVercelsFileAreReadAsUsual(t *testing.T) {
	readText(t, "# Created by Vercel CLI\nA=bare\nB='\\n'\nC=\"c\" # or \"d\"\nD=\"1\n2\"\n", options{}).expect(t,
		op.Put{Key: "A", Value: "bare"}, op.Put{Key: "B", Value: `\n`}, op.Put{Key: "C", Value: "c"}, op.Put{Key: "D", Value: "1\n2"})
}
