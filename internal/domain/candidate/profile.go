package candidate

import (
	"cmp"
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// Profile is all that the sources say about one candidate.
type Profile struct {
	ID        fact.ID
	Sightings []Sighting // by the precedence of their sources, then the most downloaded first

	own        *Sighting
	words      Words
	depends    Words
	topics     []string
	ecosystems []string
	activeAt   time.Time
	listed     bool
	stars      int
	downloads  int
	points     int
}

// NewProfile merges the sightings of one candidate.
func NewProfile(id fact.ID, sightings []Sighting) Profile {
	p := Profile{ID: id, Sightings: slices.Clone(sightings)}
	slices.SortFunc(p.Sightings, func(a, b Sighting) int {
		return cmp.Or(a.Source.Precedence()-b.Source.Precedence(), b.Downloads-a.Downloads, cmp.Compare(a.Record, b.Record))
	})
	var texts, dependencies []string
	for i, s := range p.Sightings {
		if s.Record == id && s.Source.DecidesStatus(id) {
			p.own = &p.Sightings[i]
		}
		if s.Gone {
			continue
		}
		texts = append(append(texts, s.Name, s.Description, s.Context), s.Topics...)
		dependencies = append(dependencies, s.Dependencies...)
		p.topics = append(p.topics, s.Topics...)
		p.ecosystems = append(p.ecosystems, s.Ecosystems...)
		p.stars = max(p.stars, s.Stars)
		p.downloads = max(p.downloads, s.Downloads)
		p.points = max(p.points, s.Points)
		p.listed = p.listed || s.Source == fact.SourceMCPRegistry
		if s.ActiveAt.After(p.activeAt) {
			p.activeAt = s.ActiveAt
		}
	}
	p.words = WordsOf(texts...)
	p.depends = WordsOf(dependencies...)
	p.topics = distinct(p.topics)
	p.ecosystems = distinct(p.ecosystems)
	return p
}

// Own is what the source that issues the candidate's id says about it; nil if it has not been asked.
func (p Profile) Own() *Sighting { return p.own }

// Links lists the repository, packages, Hugging Face models and MCP listings that belong together.
func (p Profile) Links() []fact.ID {
	var links []fact.ID
	for _, s := range p.Sightings {
		if s.Gone {
			continue
		}
		for _, link := range append([]fact.ID{s.Record}, s.Links...) {
			if link != p.ID && link.Prefix() != "github" && !slices.Contains(links, link) && len(links) < maxLinks {
				links = append(links, link)
			}
		}
	}
	return links
}

const maxLinks = 50

func (p Profile) first(field func(Sighting) string) string {
	for _, s := range p.Sightings {
		if value := field(s); value != "" {
			return value
		}
	}
	return ""
}

func (p Profile) description() string {
	return p.first(func(s Sighting) string { return s.Description })
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}
