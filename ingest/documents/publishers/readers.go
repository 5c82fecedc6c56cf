// Package publishers reads what approved publishers put out: skills, API descriptions, pages with tools, and release feeds.
package publishers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/domain/task"
	"assay/internal/platform/yamlfile"
)

// Limits on what is kept of one file.
const (
	maxActions           = 1000
	maxActionDescription = 500
)

var readers = map[string]func(body []byte, contentType string) (fact.Documentation, error){
	"skill": readSkill, "openapi": readOpenAPI, "webmcp": readWebMCP, "feed": readFeed,
}

// read reduces a file of one of the formats to what it documents, cut to the limits.
func read(format string, body []byte, contentType string) (fact.Documentation, error) {
	reader, known := readers[format]
	if !known {
		return fact.Documentation{}, fmt.Errorf("unknown format %q", format)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return fact.Documentation{}, errors.New("the file is empty")
	}
	d, err := reader(body, contentType)
	d.Format, d.Title, d.Version = format, fact.Clip(d.Title, fact.MaxNameLength), fact.Clip(d.Version, fact.MaxLabelLength)
	d.Summary = fact.Clip(d.Summary, fact.MaxDescriptionLength)
	d.Actions = d.Actions[:min(len(d.Actions), maxActions)]
	for i, action := range d.Actions {
		d.Actions[i] = fact.Action{Name: fact.Clip(action.Name, fact.MaxLabelLength), Description: fact.Clip(action.Description, maxActionDescription)}
	}
	return d, err
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\z)`)
	// Real skills write "description: Use when: …", which is not YAML.
	colonInValue = regexp.MustCompile(`(?m)^([\w-]+): +([^\s"'|>].*:\s.*?)$`)
)

func readSkill(body []byte, contentType string) (fact.Documentation, error) {
	text, err := page.Plain(body, contentType)
	if err != nil {
		return fact.Documentation{}, err
	}
	front := frontMatter.FindSubmatch(text)
	if front == nil {
		return fact.Documentation{}, errors.New("a SKILL.md starts with YAML between two --- lines")
	}
	type fields struct {
		Name, Description string
		Metadata          struct{ Version string }
	}
	skill, err := yamlfile.Lenient[fields](front[1])
	if err != nil {
		skill, err = yamlfile.Lenient[fields](colonInValue.ReplaceAll(front[1], []byte("$1: >-\n  $2")))
	}
	if err != nil {
		return fact.Documentation{}, fmt.Errorf("the skill's front matter is not valid: %w", err)
	}
	if !task.IsID(skill.Name) || skill.Description == "" {
		return fact.Documentation{}, errors.New("a skill needs a description, and a name of lower-case words joined by hyphens")
	}
	return fact.Documentation{
		Title: skill.Name, Summary: skill.Description, Version: skill.Metadata.Version,
		Actions: []fact.Action{{Name: skill.Name, Description: skill.Description}},
	}, nil
}

func readWebMCP(body []byte, contentType string) (fact.Documentation, error) {
	var d fact.Documentation
	root, err := page.ParseHTML(body, contentType)
	if err != nil {
		return d, err
	}
	for n := range root.Descendants() {
		switch {
		case n.DataAtom == atom.Title && n.FirstChild != nil:
			d.Title = cmp.Or(d.Title, n.FirstChild.Data)
		case n.DataAtom == atom.Meta && strings.EqualFold(attribute(n, "name"), "description"):
			d.Summary = attribute(n, "content")
		case n.DataAtom == atom.Form && attribute(n, "toolname") != "":
			d.Actions = append(d.Actions, fact.Action{Name: attribute(n, "toolname"), Description: attribute(n, "tooldescription")})
		}
	}
	if len(d.Actions) == 0 {
		return d, errors.New("the page has no form with a toolname; tools that a script registers cannot be read")
	}
	return d, nil
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

// release finds a version in an entry's title. A pre-release has a suffix, and is not the product's version.
var release = regexp.MustCompile(`(?:^|[\s@vV])(\d+(?:\.\d+)+)(-?[A-Za-z][\w.]*)?`)

func readFeed(body []byte, _ string) (fact.Documentation, error) {
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(body))
	if err != nil {
		return fact.Documentation{}, fmt.Errorf("the file is no RSS, Atom or JSON feed: %w", err)
	}
	d := fact.Documentation{Title: feed.Title, Summary: feed.Description}
	var newest time.Time
	for _, item := range feed.Items {
		at := *cmp.Or(item.PublishedParsed, item.UpdatedParsed, &time.Time{})
		if found := release.FindStringSubmatch(item.Title); found != nil && found[2] == "" && (d.Version == "" || at.After(newest)) {
			d.Version, newest = found[1], at
		}
	}
	return d, nil
}
