package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/internal/deploy/archive"
)

const pythonSource = "internal/release/pypi"

const wheelMetadata = `Metadata-Version: 2.1
Name: ringkv-server
Version: %s
Summary: The program of ringkv, a serverless key-value store, and a throwaway server for tests
Classifier: Framework :: Pytest
Classifier: Typing :: Typed
Requires-Python: >=3.10
Description-Content-Type: text/markdown

%s`

// wheel returns one platform's wheel. pip puts what is under .data/scripts on the PATH, so
// the command is the program itself, and no Python stands between it and a signal.
func (r release) wheel(b build) (archive.File, error) {
	module, err := readFiles(pythonSource, "ringkv_server")
	if err != nil {
		return archive.File{}, err
	}
	readme, err := os.ReadFile(filepath.Join(pythonSource, "README.md"))
	if err != nil {
		return archive.File{}, err
	}
	format := "Wheel-Version: 1.0\nGenerator: ringkv\nRoot-Is-Purelib: false\n"
	for _, tag := range b.wheelTags {
		format += "Tag: py3-none-" + tag + "\n"
	}
	name := "ringkv_server-" + r.number()
	files := slices.Concat(module, inFolder(name+".data/scripts", b.program), inFolder(name+".dist-info",
		b.notices,
		archive.File{Name: "METADATA", Data: fmt.Appendf(nil, wheelMetadata, r.number(), readme)},
		archive.File{Name: "WHEEL", Data: []byte(format)},
		archive.File{Name: "entry_points.txt", Data: []byte("[pytest11]\nringkv_server = ringkv_server.fixtures\n")},
	))
	files = append(files, record(name+".dist-info/RECORD", files))
	return packed(name+"-py3-none-"+strings.Join(b.wheelTags, ".")+".whl", files)
}

// record lists a wheel's files with their hashes, and itself with none.
func record(name string, files []archive.File) archive.File {
	var lines []byte
	for _, f := range files {
		hash := sha256.Sum256(f.Data)
		lines = fmt.Appendf(lines, "%s,sha256=%s,%d\n", f.Name, base64.RawURLEncoding.EncodeToString(hash[:]), len(f.Data))
	}
	return archive.File{Name: name, Data: fmt.Appendf(lines, "%s,,\n", name)}
}
