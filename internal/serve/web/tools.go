package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// diffPatience bounds the search for the smallest diff. Past it the diff is still right, but coarser.
	diffPatience = 30 * time.Millisecond
	// diffContext is how many unchanged characters are shown on each side of a change.
	diffContext = 160
)

type toolListing struct {
	Digest, Source string
	Count          int
	ListedAt       *moment
	Unstable       bool
}

type tool struct {
	Name, Title, Description        string
	ReadOnlyHint                    bool
	InputSchema, OutputSchema, JSON jsonText
}

type toolChange struct {
	At                                    *moment
	Tool                                  string
	Kinds, Marks                          words
	Before, After                         tool
	InstructionsBefore, InstructionsAfter string
}

type installOption struct {
	Transport, URL, Command, AddCommand, Config, VSCode string
	Notes                                               []string
	Package                                             *struct{ RegistryType, Identifier, Version string }
	Inputs                                              []struct {
		Name, Description string
		Required, Secret  bool
	}
}

type paidCall struct {
	Source, Method, Tool                                   string
	InputSchema, InputExample, OutputSchema, OutputExample jsonText
}

type jsonText string

func (j jsonText) Indented() string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(j), "", "  ") != nil {
		return string(j)
	}
	return indented.String()
}

// MoreTools is the offset of the next tools, or 0 at the end.
func (p *page) MoreTools() int {
	if next := p.offset() + len(p.Entity.Tools); next < p.Entity.ToolListing.Count {
		return next
	}
	return 0
}

// edit is a run of text that was added, removed or kept.
type edit struct {
	Text           string
	Added, Removed bool
}

// Diff shows the change within its surroundings.
func (c toolChange) Diff() []edit {
	before, after := c.Before.JSON.Indented(), c.After.JSON.Indented()
	if c.Tool == "" {
		before, after = c.InstructionsBefore, c.InstructionsAfter
	}
	runs := diffWords(before, after)
	edits := make([]edit, len(runs))
	for i, run := range runs {
		text := run.Text
		if run.Type == diffmatchpatch.DiffEqual {
			text = shortened(text, i > 0, i < len(runs)-1)
		}
		edits[i] = edit{Text: visible(text), Added: run.Type == diffmatchpatch.DiffInsert, Removed: run.Type == diffmatchpatch.DiffDelete}
	}
	return edits
}

var wordOrSign = regexp.MustCompile(`(?s)[\pL\pN]+|.`)

// diffWords never splits a word. The library compares characters, so each different word stands for one.
func diffWords(before, after string) []diffmatchpatch.Diff {
	const firstCode = 0x10000 // past the surrogates, and with room for more words than a definition can hold
	var words []string
	codes := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for _, word := range wordOrSign.FindAllString(text, -1) {
			if codes[word] == 0 {
				codes[word], words = firstCode+rune(len(words)), append(words, word)
			}
			encoded = append(encoded, codes[word])
		}
		return encoded
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = diffPatience
	runs := differ.DiffCleanupSemantic(differ.DiffMainRunes(encode(before), encode(after), false))
	for i, run := range runs {
		var text strings.Builder
		for _, code := range run.Text {
			text.WriteString(words[code-firstCode])
		}
		runs[i].Text = text.String()
	}
	return runs
}

// shortened keeps the ends of unchanged text that touch a change.
func shortened(text string, keepStart, keepEnd bool) string {
	letters := []rune(text)
	if len(letters) <= 2*diffContext {
		return text
	}
	var start, end string
	if keepStart {
		start = string(letters[:diffContext])
	}
	if keepEnd {
		end = string(letters[len(letters)-diffContext:])
	}
	return start + " […] " + end
}

// visible spells out the characters that a reader would not see, since a model still reads them.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, "⟨%U⟩", r)
		}
	}
	return shown.String()
}
