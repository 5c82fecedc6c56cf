package main

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// followLinks visits one address of each shape that the pages link to.
func followLinks(t *testing.T, demo *serving) {
	_, dictionary := demo.get(t, "/fields")
	queue, seen := []string{"/", "/entity?id=service:alder.example-search", "/entity?id=mcp:example.basalt/extract"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		status, body := demo.get(t, queue[0])
		require.Equal(t, http.StatusOK, status, "%s: %s", queue[0], body)
		if !strings.Contains(body, "/static/site.css") {
			continue
		}
		require.Contains(t, body, "All data here is simulated", queue[0])
		require.NotContains(t, body, "Part of this page is missing", queue[0])
		for _, link := range ownLinks(t, body) {
			if link.Path == "/fields" && link.Fragment != "" {
				require.True(t, strings.Contains(dictionary, `id="`+link.Fragment+`"`), "%s links to %s", queue[0], link)
			}
			if shape := shapeOf(link); !seen[shape] {
				seen[shape], queue = true, append(queue, link.RequestURI())
			}
		}
	}
	require.Greater(t, len(seen), 40)
}

func ownLinks(t *testing.T, page string) (links []*url.URL) {
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for node := range root.Descendants() {
		for _, attribute := range node.Attr {
			if (attribute.Key == "href" || attribute.Key == "src") && strings.HasPrefix(attribute.Val, "/") {
				link, err := url.Parse(attribute.Val)
				require.NoError(t, err)
				links = append(links, link)
			}
		}
	}
	return links
}

// shapeOf is the same for links that differ only in a name, or in which filters they combine.
func shapeOf(link *url.URL) string {
	shape := link.Path
	if folder, file := filepath.Split(link.Path); folder != "/" {
		shape = folder + filepath.Ext(file)
	}
	if prefix, _, _ := strings.Cut(link.Query().Get("id"), ":"); link.Path == "/entity" {
		shape += prefix
	}
	for _, name := range []string{"after", "sort", "signal", "days", "category", "task", "network", "of", "by", "check"} {
		if link.Query().Has(name) {
			return shape + "?" + name
		}
	}
	return shape
}
