package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/internal/deploy/archive"
)

// download returns the archive of the program and the manual.
func (r release) download(b build) (archive.File, error) {
	manual, err := readFiles(".", "README.md", "CHANGELOG.md", "docs")
	if err != nil {
		return archive.File{}, err
	}
	name := fmt.Sprintf("ringkv_%s_%s_%s", r.source.Version, b.goos, b.goarch)
	files := inFolder(name, append(manual, b.program, b.notices)...)
	if b.goos == "windows" {
		return packed(name+".zip", files)
	}
	return packed(name+".tar.gz", files)
}

// packed returns an archive of the kind that its name says.
func packed(name string, files []archive.File) (archive.File, error) {
	write := archive.Zip
	if strings.HasSuffix(name, "gz") {
		write = archive.Tarball
	}
	data, err := write(files)
	return archive.File{Name: name, Data: data}, err
}

// readFiles returns the files at or under the paths, with names that start below root.
func readFiles(root string, paths ...string) (files []archive.File, err error) {
	tree := os.DirFS(root)
	read := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path.Ext(name) == ".pyc" {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files = append(files, archive.File{Name: name, Data: data})
		return err
	}
	for _, start := range paths {
		if err := fs.WalkDir(tree, start, read); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func inFolder(folder string, files ...archive.File) []archive.File {
	moved := slices.Clone(files)
	for i := range moved {
		moved[i].Name = path.Join(folder, moved[i].Name)
	}
	return moved
}
