package main

import (
	"fmt"
	"slices"
)

// A platform is an operating system and a processor, in each packager's words.
type platform struct {
	goos, goarch  string
	npmOS, npmCPU string
	// wheelTags are PyPI's names. The program is static, so one for Linux serves both C libraries.
	wheelTags []string
}

// Go 1.26 needs macOS 12.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", []string{"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}},
	{"linux", "arm64", "linux", "arm64", []string{"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}},
	{"darwin", "amd64", "darwin", "x64", []string{"macosx_12_0_x86_64"}},
	{"darwin", "arm64", "darwin", "arm64", []string{"macosx_12_0_arm64"}},
	// Under Wine 8, with a stand-in for bcryptprimitives.dll, serve, put, get and throwaway run,
	// but throwaway cannot remove its folder. Nothing has run on Windows itself.
	{"windows", "amd64", "win32", "x64", []string{"win_amd64"}},
}

func (p platform) String() string { return p.goos + "/" + p.goarch }

func (p platform) programName() string {
	if p.goos == "windows" {
		return "ringkv.exe"
	}
	return "ringkv"
}

// platformsNamed returns the platforms with names like "linux/amd64", or all if there is no name.
func platformsNamed(names []string) (chosen []platform, err error) {
	if len(names) == 0 {
		return platforms, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("the platform %q is not one of %v", name, platforms)
		}
		chosen = append(chosen, platforms[i])
	}
	return chosen, nil
}
