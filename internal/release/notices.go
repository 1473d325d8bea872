package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/internal/deploy/archive"
)

const noticesHeading = "ringkv and its Lambda functions contain the following work of others, under these terms.\n"

// noticeName matches the files that a licence asks to be passed on, and not source such as license.go.
var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents)([-_][\w-]+)?(\.(md|txt))?$`)

// listFormat has go list print each package's module, that module's folder and its own, for other modules than ringkv.
const listFormat = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"

// notices gathers the notices of all that is linked into the platform's program and the functions inside it.
func (r release) notices(ctx context.Context, p platform) (archive.File, error) {
	file := archive.File{Name: "THIRD-PARTY-NOTICES.txt", Data: []byte(noticesHeading)}
	program, err := r.source.Go(ctx, p.goos, p.goarch, "list", "-deps", "-f", listFormat, "./cmd/ringkv")
	if err != nil {
		return file, err
	}
	functions, err := r.source.Go(ctx, "linux", "amd64", "list", "-deps", "-f", listFormat, "./functions/...")
	if err != nil {
		return file, err
	}
	goRoot, err := r.source.Go(ctx, p.goos, p.goarch, "list", "-f", "Go\t{{.Root}}\t{{.Root}}", "runtime")
	if err != nil {
		return file, err
	}

	paths := map[string]string{}
	for line := range strings.Lines(string(slices.Concat(program, functions, goRoot))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		found, err := noticesOf(fields[0], fields[1], fields[2])
		if err != nil {
			return file, err
		}
		maps.Copy(paths, found)
	}
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[title])
		if err != nil {
			return file, err
		}
		file.Data = fmt.Appendf(file.Data, "\n======== %s ========\n\n%s", title, text)
	}
	return file, nil
}

// noticesOf returns the paths of a package's notices, by their titles. It looks in each folder
// up to the module's root, because code that a module has copied in keeps its own licence.
func noticesOf(module, root, folder string) (map[string]string, error) {
	paths := map[string]string{}
	for ; strings.HasPrefix(folder, root); folder = filepath.Dir(folder) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
				path := filepath.Join(folder, entry.Name())
				paths[module+": "+filepath.ToSlash(path[len(root)+1:])] = path
			}
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, root)
	}
	return paths, nil
}
