//go:build derive

// Command commands writes the help of each ringkv command to stdout, as one page of the manual.
// Run it by make generate.
//
// It asks a built program, so the page says what users see, and the program needs no code for it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

const introduction = `<!-- Code generated from cmd/ringkv by make generate. DO NOT EDIT. -->
# Commands and their flags

This is what each command's help prints. [The command line](cli.md) says what they have in common.
`

var (
	commandList = regexp.MustCompile(`(?m)^Available Commands:\n((?:  .*\n)+)`)
	// repeated matches what would stand under every command.
	repeated = regexp.MustCompile(`(?m)^Global Flags:\n(  .*\n)+\n?|^Flags:\n  -h, --help .*\n(\n|\z)|^  -h, --help .*\n|^Use ".*\n`)
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: commands PROGRAM")
	}
	page, err := sections(os.Args[1], "ringkv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(introduction, page)
}

// sections returns the section of a command such as "ringkv index", and those of its subcommands.
func sections(program, command string) (string, error) {
	arguments := append(strings.Fields(command)[1:], "--help")
	help, err := exec.Command(program, arguments...).Output()
	if err != nil {
		return "", fmt.Errorf("%s --help: %w", command, err)
	}
	text := strings.TrimSpace(repeated.ReplaceAllString(string(help), ""))
	page := fmt.Sprintf("\n## %s\n\n```text\n%s\n```\n", command, text)
	for _, name := range subcommands(string(help)) {
		section, err := sections(program, command+" "+name)
		if err != nil {
			return "", err
		}
		page += section
	}
	return page, nil
}

// subcommands returns those that a help text lists, without the two that cobra adds to any program.
func subcommands(help string) (names []string) {
	list := commandList.FindStringSubmatch(help)
	if list == nil {
		return nil
	}
	for line := range strings.Lines(list[1]) {
		name := strings.Fields(line)[0]
		if name != "help" && name != "completion" {
			names = append(names, name)
		}
	}
	return names
}
