package signals

import (
	"cmp"
	"regexp"
	"strings"

	"assay/ingest/registries/links"
	"assay/internal/domain/fact"
)

// Week is the span of most counts of mentions.
const Week = 7 * day

// Phrase is what the operator has declared that people call it, or "".
func (t Target) Phrase() string { return t.Link(string(links.Phrase)).Name() }

// Name is its own name as a text would have it, or "" where that could be an ordinary word.
func (t Target) Name() string {
	name := t.ID.Name()
	if t.ID.Kind() == fact.FoundationModel {
		_, name, _ = strings.Cut(name, "/")
	}
	const shortest = 3 // "o3" is also ozone, and a compiler's flag
	if !strings.ContainsAny(name, "0123456789/-_.") || strings.ContainsAny(name, "\"\\ ") || len(name) < shortest || len(name) > fact.MaxLabelLength {
		return ""
	}
	return name
}

// Term is what a text must say to mean it, or "" if nothing is safe to count.
func (t Target) Term() string { return cmp.Or(t.Phrase(), t.Name()) }

// HasTerm wants the targets that can be searched for.
func HasTerm(t Target) bool { return t.Term() != "" }

// UncheckedTerm is Term for a search that ignores punctuation and whose hits cannot be checked.
// There "command-a" would find "command a", so a name needs a digit or an owner.
func (t Target) UncheckedTerm() string {
	if t.Phrase() == "" && !strings.ContainsAny(t.Name(), "0123456789/") {
		return ""
	}
	return t.Term()
}

// Mention matches a term, but not as part of a longer one: "gpt-5" is not in "gpt-5.1" or "gpt-5-mini".
// A term with a digit may have spaces for its hyphens. Without one it would then be ordinary words.
func Mention(term string) *regexp.Regexp {
	spelled := strings.ReplaceAll(regexp.QuoteMeta(term), " ", `\s+`)
	if strings.ContainsAny(term, "0123456789") {
		spelled = strings.ReplaceAll(spelled, "-", "[- ]")
	}
	return regexp.MustCompile(`(?i)(?:^|[^\w-])` + spelled + `(?:\.git)?(?:$|[^\w.-]|[.-](?:$|\W))`)
}
