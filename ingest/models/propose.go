package models

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/internal/domain/fact"
)

// Proposal is a model that an unmatched name may stand for. Only a person's alias makes it a match.
type Proposal struct {
	Model  fact.ID
	Reason string
}

var (
	// stamp is a date or a serial number, in a normal name.
	stamp = regexp.MustCompile(`-(?:20\d{6}|\d{4}|00\d|[01]\d-[0-3]\d|[01]\d-20\d\d)\b`)
	// minorWords often differ between two names of one model. Sizes, versions and words such as "mini" never do.
	minorWords = []string{"api", "app", "beta", "chat", "exp", "experimental", "hf", "latest", "preview", "reasoner", "reasoning", "thinking", "web", "webapp"}
)

// nameShape is a name as the words that tell models apart, and the rest.
type nameShape struct {
	core   string
	stamps []string
	minor  []string
}

func shapeOf(name, vendor string) nameShape {
	shape := nameShape{stamps: stamp.FindAllString(name, -1)}
	var words, numbers []string
	for word := range strings.SplitSeq(stamp.ReplaceAllString(name, ""), "-") {
		switch {
		case word == vendor:
		case slices.Contains(minorWords, word):
			shape.minor = append(shape.minor, word)
		case strings.ContainsAny(word, "0123456789"):
			numbers = append(numbers, word)
		default:
			words = append(words, word)
		}
	}
	slices.Sort(words)
	shape.core = strings.Join(append(words, numbers...), " ")
	return shape
}

// sameDate is true unless both names carry a date and these differ. "0309" may be "20260309".
func (s nameShape) sameDate(other nameShape) bool {
	digits := func(stamps []string) string { return strings.ReplaceAll(strings.Join(stamps, ""), "-", "") }
	a, b := digits(s.stamps), digits(other.stamps)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func (s nameShape) differences(other nameShape) []string {
	own, others := slices.Concat(s.minor, s.stamps), slices.Concat(other.minor, other.stamps)
	var differing []string
	for _, word := range slices.Concat(own, others) {
		if slices.Contains(own, word) != slices.Contains(others, word) {
			differing = append(differing, strings.TrimPrefix(word, "-"))
		}
	}
	return differing
}

// Propose gives the one model of the catalogue whose name is nearest, if the two differ only in order, dates and minor words.
func (m *Matcher) Propose(boardName string) (Proposal, bool) {
	if _, decided := m.decide(boardName); decided || isAgent(boardName) {
		return Proposal{}, false
	}
	name := withoutEffort(normalName(boardName))
	_, date, dated := cutDate(name)
	nearest, fewest := map[fact.ID][]string{}, 0
	for model, released := range m.released {
		if dated && !released.IsZero() && released.Sub(date).Abs() > sameRelease {
			continue
		}
		own, other := shapeOf(name, model.Provider()), shapeOf(normalName(model.Name()), model.Provider())
		if own.core == "" || own.core != other.core || !own.sameDate(other) || !dated && !own.sameDate(shapeOf(m.slugs[model], "")) {
			continue
		}
		differing := own.differences(other)
		if len(nearest) > 0 && len(differing) > fewest {
			continue
		}
		if len(differing) < fewest {
			clear(nearest)
		}
		nearest[model], fewest = differing, len(differing)
	}
	if len(nearest) != 1 {
		return Proposal{}, false
	}
	model := slices.Collect(maps.Keys(nearest))[0]
	if fewest == 0 {
		return Proposal{model, "the same words"}, true
	}
	return Proposal{model, "differs by " + strings.Join(nearest[model], ", ")}, true
}
