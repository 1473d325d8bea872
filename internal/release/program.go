package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/ringkv/ringkv/internal/deploy/archive"
	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

// embeddedFolder is what package bundle embeds.
const embeddedFolder = "internal/deploy/bundle/embedded"

// A build is the program for one platform, and the notices that must go wherever it goes.
type build struct {
	platform
	program, notices archive.File
}

// stageBundle writes the template and the zips to stage. It returns the path of an overlay, which
// has the compiler find them in embeddedFolder, so that no later build from this clone embeds them.
func (r release) stageBundle(ctx context.Context, stage string) (string, error) {
	replacements := map[string]string{filepath.Join(embeddedFolder, bundle.TemplateFile): bundle.TemplateFile}
	for _, processor := range r.processors {
		for _, f := range bundle.Functions {
			zip, err := r.source.Zip(ctx, f, processor)
			if err != nil {
				return "", err
			}
			name := f.PackedName(processor)
			if err := os.WriteFile(filepath.Join(stage, name), zip, 0o600); err != nil {
				return "", err
			}
			replacements[filepath.Join(embeddedFolder, name)] = filepath.Join(stage, name)
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replacements})
	if err != nil {
		return "", err
	}
	path := filepath.Join(stage, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

func (r release) build(ctx context.Context, p platform, overlay string) (build, error) {
	program, err := r.source.Build(ctx, "cmd/ringkv", p.goos, p.goarch, "-overlay", overlay)
	if err != nil {
		return build{}, err
	}
	notices, err := r.notices(ctx, p)
	return build{p, archive.File{Name: p.programName(), Data: program, Executable: true}, notices}, err
}
