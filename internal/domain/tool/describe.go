package tool

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/internal/domain/fact"
)

const (
	describedChanges = 20
	describedName    = 64 // characters
)

// Describe puts changes in one line for the feed and for alerts. Of the publisher's text it has only the tools' names.
// Those with a mark of their own come first, so that many small changes cannot push one out.
func Describe(changes []Change) string {
	var marked, others []string
	for _, c := range changes {
		marks := slices.DeleteFunc(slices.Clone(c.Marks), func(m Mark) bool { return m == NoNewVersion })
		text := "the instructions changed"
		if c.Tool != nil {
			text = plainName(*c.Tool) + ": " + inWords(c.Kinds)
		}
		if len(marks) > 0 {
			marked = append(marked, text+" ("+inWords(marks)+")")
		} else {
			others = append(others, text)
		}
	}
	parts := slices.Concat(marked, others)
	if more := len(parts) - describedChanges; more > 0 {
		parts = append(parts[:describedChanges], fmt.Sprintf("and %d more", more))
	}
	if len(changes) > 0 && slices.Contains(changes[0].Marks, NoNewVersion) {
		parts = append(parts, "no new version")
	}
	return strings.Join(parts, "; ")
}

func inWords[Code ~string](codes []Code) string {
	words := make([]string, len(codes))
	for i, code := range codes {
		words[i] = strings.ReplaceAll(strings.ToLower(string(code)), "_", " ")
	}
	return strings.Join(words, ", ")
}

// plainName quotes a name that has other characters than the protocol advises, so that it cannot pass for our words.
func plainName(name string) string {
	const advised = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	name = fact.Clip(name, describedName)
	if name != "" && strings.Trim(name, advised) == "" {
		return name
	}
	return strconv.Quote(name)
}
