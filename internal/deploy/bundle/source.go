package bundle

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ringkv/ringkv/internal/deploy/archive"
)

const versionVariable = "github.com/ringkv/ringkv/internal/base/buildinfo.Version"

// goarch has Go's name for each of Lambda's processors.
var goarch = map[string]string{"x86_64": "amd64", "arm64": "arm64"}

// Source is a clone, whose functions the go command compiles when they are asked for.
type Source struct {
	Dir string
	// Version is what the built programs report.
	Version string
}

// Template implements Bundle.
func (s Source) Template() ([]byte, error) { return os.ReadFile(filepath.Join(s.Dir, TemplateFile)) }

// Zip implements Bundle.
func (s Source) Zip(ctx context.Context, f Function, architecture string) ([]byte, error) {
	if goarch[architecture] == "" {
		return nil, fmt.Errorf("the processor is %q: use x86_64 or arm64", architecture)
	}
	program, err := s.Build(ctx, "functions/"+f.Name, "linux", goarch[architecture])
	if err != nil {
		return nil, err
	}
	return archive.Zip([]archive.File{{Name: "bootstrap", Data: program, Executable: true}})
}

// Build returns the program of a main package, static and stripped. The flags go to go build.
func (s Source) Build(ctx context.Context, pkg, goos, goarch string, flags ...string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "ringkv-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "program")
	release := []string{"-trimpath", "-buildvcs=false", "-ldflags=-s -X " + versionVariable + "=" + s.Version, "-o", program}
	if _, err := s.Go(ctx, goos, goarch, "build", slices.Concat(release, flags, []string{"./" + pkg})...); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// Go runs go build or go list in the clone, with the files that a release for the platform has, and returns its output.
func (s Source) Go(ctx context.Context, goos, goarch, command string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", append([]string{command, "-tags=lambda.norpc"}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s/%s: %w: %s", command, goos, goarch, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return out, nil
}
