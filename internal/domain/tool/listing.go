package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// Limits of one listing.
const (
	MaxTools             = 5000
	maxInstructionsBytes = 64 << 10
)

// restateAfter is how often a listing that has not changed is stored again, which tells how fresh it is.
const restateAfter = 23 * time.Hour

// Listing is all the tools that a server offered at one moment. Its key is entity and time.
type Listing struct {
	Entity  fact.ID
	At      time.Time
	Source  fact.Source // a connection check or an import
	Version string      // the listed version at the time, or empty
	// Unstable says that the tools differed from those known, and a second listing did not confirm it. The fields below are then empty.
	Unstable bool

	Digest       string // of the instructions and all the tools
	Instructions string
	Names        []string // sorted, and cut to the length of a label
	Digests      []string // for each name

	Definitions []Definition // for each name, in a listing that is yet to be stored
}

// NewListing reads the tools of all pages of tools/list.
func NewListing(received []json.RawMessage, instructions string) (Listing, error) {
	if len(received) > MaxTools {
		return Listing{}, fmt.Errorf("there are %d tools, and the limit is %d", len(received), MaxTools)
	}
	type named struct {
		name string
		Definition
	}
	tools := make([]named, len(received))
	for i, text := range received {
		definition, err := Parse(text)
		if err != nil {
			return Listing{}, fmt.Errorf("tool %d: %w", i+1, err)
		}
		tools[i] = named{fact.Clip(definition.Name(), fact.MaxLabelLength), definition}
	}
	slices.SortFunc(tools, func(a, b named) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.Digest, b.Digest)) })
	l := Listing{Instructions: bounded(strings.TrimSpace(instructions))}
	for _, t := range slices.Compact(tools) {
		l.Names = append(l.Names, t.name)
		l.Digests = append(l.Digests, t.Digest)
		l.Definitions = append(l.Definitions, t.Definition)
	}
	whole := struct {
		Instructions string   `json:"instructions"`
		Tools        []string `json:"tools"`
	}{l.Instructions, append([]string{}, l.Digests...)}
	slices.Sort(whole.Tools)
	text, err := canonical(whole)
	l.Digest = digestOf(text)
	return l, err
}

// bounded ends instructions that it cuts with their digest, so that a change past the cut still shows.
func bounded(instructions string) string {
	if len(instructions) <= maxInstructionsBytes {
		return instructions
	}
	return strings.ToValidUTF8(instructions[:maxInstructionsBytes], "") + "… (cut; sha256:" + digestOf(instructions) + ")"
}

// Standing is what is known of a server's tools at one moment. Its zero value is that of a server that never listed any.
type Standing struct {
	Listing       // the newest that is not unstable
	UnconfirmedAt time.Time
}

// InDoubt tells whether the newest listing is an unstable one.
func (s Standing) InDoubt() bool { return s.UnconfirmedAt.After(s.At) }

// Brief keeps only what Note reads.
func (s Standing) Brief() Standing {
	return Standing{Listing{At: s.At, Source: s.Source, Digest: s.Digest}, s.UnconfirmedAt}
}

// Note takes in what a check found, and tells whether to store it: when it is news, and otherwise about daily.
func (s *Standing) Note(l Listing) (store bool) {
	if l.Unstable {
		store = !s.InDoubt() || l.At.Sub(s.UnconfirmedAt) >= restateAfter
		if store {
			s.UnconfirmedAt = l.At
		}
		return store
	}
	store = s.InDoubt() || l.Digest != s.Digest || l.Source != s.Source || l.At.Sub(s.At) >= restateAfter
	if store {
		*s = Standing{Listing: l}.Brief()
	}
	return store
}

// Summary is what search and the task rules read of a tool. It is stored as JSON.
type Summary struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"` // its first SummaryLength characters
}

// Purpose is the description's first sentence or line. The rest mostly tells of arguments and of other tools.
func (s Summary) Purpose() string {
	line, _, _ := strings.Cut(s.Description, "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	return sentence
}

// Limits on what an entity keeps in memory of its tools.
const (
	SummaryLength = 500
	MaxSummaries  = 500
)
