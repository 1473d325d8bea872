package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/ringkv/ringkv/internal/deploy/archive"
)

const npmSource = "internal/release/npm"

// npmName is also worked out by npm/src/program.ts.
func (p platform) npmName() string { return "ringkv-server-" + p.npmOS + "-" + p.npmCPU }

// npmPlatform returns the package that holds one platform's program. npm skips those of other platforms.
func (r release) npmPlatform(b build) (archive.File, error) {
	return r.npmPackage(map[string]any{
		"name":        b.npmName(),
		"description": "The program of ringkv-server for " + b.String(),
		"os":          []string{b.npmOS},
		"cpu":         []string{b.npmCPU},
		// Yarn would otherwise keep it in a zip, from which it cannot run.
		"preferUnplugged": true,
	}, b.program, b.notices)
}

// npmServer returns the package that users name. It depends on this very version of each platform's package.
func (r release) npmServer() (archive.File, error) {
	text, err := os.ReadFile(filepath.Join(npmSource, "package.json"))
	if err != nil {
		return archive.File{}, err
	}
	var manifest map[string]any
	if err := json.Unmarshal(text, &manifest); err != nil {
		return archive.File{}, err
	}
	pins := map[string]string{}
	for _, p := range r.platforms {
		pins[p.npmName()] = r.number()
	}
	manifest["optionalDependencies"] = pins

	readme, err := readFiles(npmSource, "README.md")
	if err != nil {
		return archive.File{}, err
	}
	scripts, err := readFiles(r.compiled, ".")
	if err != nil {
		return archive.File{}, err
	}
	return r.npmPackage(manifest, append(readme, inFolder("dist", scripts...)...)...)
}

func (r release) npmPackage(manifest map[string]any, files ...archive.File) (archive.File, error) {
	manifest["version"] = r.number()
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return archive.File{}, err
	}
	files = append(files, archive.File{Name: "package.json", Data: text})
	return packed(manifest["name"].(string)+"-"+r.number()+".tgz", inFolder("package", files...))
}
