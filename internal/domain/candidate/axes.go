package candidate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/domain/fact"
)

// MethodVersion names these rules.
const MethodVersion = "admission/1"

// Thresholds, in hundredths like the points, so that sums are exact.
const (
	AdmitFrom   = 60
	RejectUnder = 40
)

const day = 24 * time.Hour

// Axis is one test that earns a candidate points.
type Axis struct {
	Name       string
	Hundredths int
	Rule       string

	test func(p Profile, now time.Time) (met bool, reason string)
}

var axes = []Axis{
	{"llm", 40, "Names or depends on a language model, a vendor of one, or a framework for them", usesLLM},
	{"agent", 20, "Uses the vocabulary of agents", func(p Profile, _ time.Time) (bool, string) {
		if phrase, found := p.words.Find(agentVocabulary); found {
			return true, fmt.Sprintf("says %q", phrase)
		}
		return false, "uses no word for an agent"
	}},
	{"traction", 20, "Has 50 stars, 1,000 downloads or 50 points on Hacker News, or is in the MCP Registry", hasTraction},
	{"active", 10, "Had a push or a release in the last 90 days", func(p Profile, now time.Time) (bool, string) {
		return within(p.activeAt, now, 90, "push or release")
	}},
	{"packaged", 10, "Is published as a package", packagedIn(1)},
	{"topics", 5, "Has 3 topics or more", func(p Profile, _ time.Time) (bool, string) {
		return len(p.topics) >= 3, fmt.Sprintf("topics: %d", len(p.topics))
	}},
	{"described", 5, "Has a description of 80 characters or more", func(p Profile, _ time.Time) (bool, string) {
		length := utf8.RuneCountInString(p.description())
		return length >= 80, fmt.Sprintf("characters in the description: %d", length)
	}},
	{"ecosystems", 5, "Is packaged in 2 ecosystems or more", packagedIn(2)},
	{"fresh", 5, "Had a commit pushed in the last 14 days", func(p Profile, now time.Time) (bool, string) {
		if p.own == nil || p.own.Source != fact.SourceGitHub {
			return false, "no repository is known"
		}
		return within(p.own.ActiveAt, now, 14, "push")
	}},
}

// Axes lists the axes, then the bonuses.
func Axes() []Axis { return slices.Clone(axes) }

func usesLLM(p Profile, _ time.Time) (bool, string) {
	if phrase, found := p.words.Find(llmVocabulary); found {
		return true, fmt.Sprintf("names %q", phrase)
	}
	if phrase, found := p.depends.Find(llmVocabulary); found {
		return true, fmt.Sprintf("depends on %q", phrase)
	}
	return false, "names no language model, vendor or framework"
}

func hasTraction(p Profile, _ time.Time) (bool, string) {
	switch {
	case p.stars >= 50:
		return true, "has 50 stars or more"
	case p.downloads >= 1000:
		return true, "has 1,000 downloads or more"
	case p.points >= 50:
		return true, "has 50 points or more on Hacker News"
	case p.listed:
		return true, "is in the MCP Registry"
	}
	return false, "no source shows enough use"
}

func packagedIn(least int) func(Profile, time.Time) (bool, string) {
	return func(p Profile, _ time.Time) (bool, string) {
		return len(p.ecosystems) >= least, "packages: " + cmp.Or(strings.Join(p.ecosystems, ", "), "none known")
	}
}

// within leaves the date out of its reason, so that a judgement does not change with every push.
func within(at, now time.Time, days int, event string) (bool, string) {
	if now.Sub(at) <= time.Duration(days)*day {
		return true, fmt.Sprintf("a %s within %d days", event, days)
	}
	return false, fmt.Sprintf("no %s known within %d days", event, days)
}

// Judge scores the candidate at a moment, by the rules alone.
func (p Profile) Judge(now time.Time) Judgement {
	j := Judgement{
		Candidate: p.ID, At: now, Basis: ByRules, Description: p.description(),
		Name: cmp.Or(p.first(func(s Sighting) string { return s.Name }), p.ID.Name()),
	}
	for _, s := range p.Sightings {
		j.Sources = append(j.Sources, string(s.Source))
	}
	j.Sources = distinct(j.Sources)
	total := 0
	for _, axis := range axes {
		met, reason := axis.test(p, now)
		score := AxisScore{Axis: axis.Name, Reason: reason}
		if met {
			total += axis.Hundredths
			score.Points = float64(axis.Hundredths) / 100
		}
		j.Axes = append(j.Axes, score)
	}
	j.Points = float64(total) / 100
	j.Verdict, j.Reason = p.verdict(total)
	return j
}

func (p Profile) verdict(hundredths int) (Verdict, string) {
	switch {
	case p.own == nil:
		return Waiting, "only others have mentioned it, and its own record is still to be read"
	case p.own.Gone:
		return Rejected, "it no longer exists"
	case p.own.Archived:
		return Rejected, "it is archived or disabled"
	case hundredths >= AdmitFrom:
		return Admitted, "it has enough points"
	case hundredths < RejectUnder:
		return Rejected, "it has too few points"
	}
	return Pending, "its points leave the decision to a review"
}
