package manual_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

var (
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	namedPage    = regexp.MustCompile(`\bdocs/[\w/-]+\.(?:md|json)(?:#[\w-]+)?`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// linksOf returns a page's links into the repository, as paths from its root with their anchors.
func linksOf(t *testing.T, page string) []string {
	var links []string
	for _, match := range markdownLink.FindAllStringSubmatch(manual.Prose(t, page), -1) {
		link := match[1]
		switch {
		case strings.Contains(link, "://"):
		case strings.HasPrefix(link, "#"):
			links = append(links, page+link)
		default:
			links = append(links, path.Join(path.Dir(page), link))
		}
	}
	return links
}

// anchorsOf returns the anchors that GitHub gives to the headings of a page.
func anchorsOf(t *testing.T, page string) []string {
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(manual.Prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func checkLink(t *testing.T, from, link string) {
	t.Helper()
	file, anchor, hasAnchor := strings.Cut(link, "#")
	if _, err := os.Stat(filepath.Join(rig.Root(t), file)); err != nil {
		t.Errorf("%s refers to %s, which does not exist", from, file)
	} else if hasAnchor && !slices.Contains(anchorsOf(t, file), anchor) {
		t.Errorf("%s refers to %s, and that page has no such heading", from, link)
	}
}

func TestLinksBetweenPagesAreAlive(t *testing.T) {
	for _, page := range projectFiles(t, ".md") {
		for _, link := range linksOf(t, page) {
			checkLink(t, page, link)
		}
	}
}

// Messages, comments, the OpenAPI file and the packages' READMEs name a page by its path from the root.
func TestPagesThatAreNamedExist(t *testing.T) {
	sources := projectFiles(t, ".go", ".ts", ".js", ".py", ".html", ".yaml", ".toml", ".md", "Makefile", "Dockerfile")
	named := 0
	for _, file := range sources {
		for _, link := range namedPage.FindAllString(manual.Read(t, file), -1) {
			named++
			checkLink(t, file, link)
		}
	}
	if named == 0 {
		t.Error("no file names a page")
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	listed := linksOf(t, index)
	for _, page := range projectFiles(t, ".md") {
		if strings.HasPrefix(page, "docs/") && page != index && !slices.Contains(listed, page) {
			t.Errorf("%s does not link to %s", index, page)
		}
	}
}
