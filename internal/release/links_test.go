package main

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page []byte) (names []string) {
	for _, match := range heading.FindAllSubmatch(fencedBlock.ReplaceAll(page, nil), -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(string(match[1])), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

// brokenLinks lists the relative links that lead to no file or heading of the archive.
func brokenLinks(a archive) (broken []string) {
	for name, page := range a {
		if path.Ext(name) != ".md" {
			continue
		}
		prose := codeSpan.ReplaceAll(fencedBlock.ReplaceAll(page, nil), nil)
		for _, match := range linkTarget.FindAllStringSubmatch(string(prose), -1) {
			link := match[1]
			if strings.Contains(link, ":") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			content, found := a[target]
			if !found || anchor != "" && !slices.Contains(anchors(content), anchor) {
				broken = append(broken, fmt.Sprintf("%s: %s", name, link))
			}
		}
	}
	slices.Sort(broken)
	return broken
}

// The manual is also read from the archive, so a link must stay among the files that are shipped.
func TestEveryLinkInTheManualResolves(t *testing.T) {
	a := archive{}
	require.NoError(t, a.add(os.DirFS("../.."), shipped...))
	require.Empty(t, strings.Join(brokenLinks(a), "\n"))
}

func TestALinkToAMissingFileOrHeadingIsFound(t *testing.T) {
	a := archive{
		"README.md": []byte("# Top\n[a](#top) [b](docs/a.md#the-logins-flags) [c](https://example.com) `[d](code)` [e](docs/a.md#comment) [f](a.md)"),
		"docs/a.md": []byte("## The login's `flags`\n```sh\n# comment\n```\n[g](../README.md) [h](#top)"),
	}
	require.Equal(t, []string{"README.md: a.md", "README.md: docs/a.md#comment", "docs/a.md: #top"}, brokenLinks(a))
}
