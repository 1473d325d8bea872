// Command release is the program behind make dist. It runs in the repository's root, after make has
// built the clients' packages. It builds ringkv for each platform with the stack's bundle inside,
// and wraps that one program as an archive, an npm package and a wheel.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ringkv/ringkv/internal/deploy/archive"
	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

// versionForm is what Go, npm and PyPI all spell alike.
var versionForm = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// A release is one run of make dist.
type release struct {
	source    bundle.Source
	platforms []platform
	// processors are those of the functions' zips.
	processors []string
	// out is the folder to write to, and compiled holds what tsc made of npm/src.
	out, compiled string
}

// number is the version as npm and PyPI write it.
func (r release) number() string { return strings.TrimPrefix(r.source.Version, "v") }

func main() {
	r := release{source: bundle.Source{Dir: "."}}
	flag.StringVar(&r.source.Version, "version", "", "the version, such as v1.2.3")
	flag.StringVar(&r.out, "out", "", "the folder to write to")
	flag.StringVar(&r.compiled, "compiled", "", "the folder of the npm package's JavaScript")
	names := flag.String("platforms", "", "the platforms, such as 'linux/amd64 darwin/arm64'")
	processors := flag.String("processors", "", "the functions' processors, such as 'x86_64 arm64'")
	flag.Parse()
	r.processors = strings.Fields(*processors)

	var err error
	if r.platforms, err = platformsNamed(strings.Fields(*names)); err == nil {
		err = r.run(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// run writes SHA256SUMS last, so a folder that has it is complete.
func (r release) run(ctx context.Context) error {
	if !versionForm.MatchString(r.source.Version) {
		return fmt.Errorf("the version is %q: use the form v1.2.3", r.source.Version)
	}
	written := []string{"ringkv-" + r.number() + ".tgz", "ringkv-" + r.number() + "-py3-none-any.whl"}
	for _, name := range written {
		if _, err := os.Stat(filepath.Join(r.out, name)); err != nil {
			return fmt.Errorf("one number serves all packages, so set %s in client/js/package.json and client/python/pyproject.toml: %w", r.number(), err)
		}
	}
	write := func(a archive.File, err error) error {
		if err != nil {
			return err
		}
		written = append(written, a.Name)
		fmt.Println(filepath.Join(r.out, a.Name))
		return os.WriteFile(filepath.Join(r.out, a.Name), a.Data, 0o644)
	}

	stage, err := os.MkdirTemp("", "ringkv-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	overlay, err := r.stageBundle(ctx, stage)
	if err != nil {
		return err
	}
	for _, p := range r.platforms {
		b, err := r.build(ctx, p, overlay)
		if err != nil {
			return err
		}
		for _, wrap := range []func(build) (archive.File, error){r.download, r.npmPlatform, r.wheel} {
			if err := write(wrap(b)); err != nil {
				return err
			}
		}
	}
	if err := write(r.npmServer()); err != nil {
		return err
	}
	return write(r.checksums(written))
}

func (r release) checksums(names []string) (archive.File, error) {
	sums := archive.File{Name: "SHA256SUMS"}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(r.out, name))
		if err != nil {
			return sums, err
		}
		sums.Data = fmt.Appendf(sums.Data, "%x  %s\n", sha256.Sum256(data), name)
	}
	return sums, nil
}
