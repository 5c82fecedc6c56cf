package simprojects

import (
	"time"

	"assay/ingest/standin"
	"assay/internal/domain/fact"
)

// linkedProject is the first of the sample.
const linkedProject fact.ID = "github:sim-labs-0/sim-heron-coder"

// linkedCounts has each link with its usual count.
var linkedCounts = map[fact.ID]float64{
	"crates:sim-heron": 60_000, "docker:sim-labs/heron": 2e6, "discord:sim-heron": 14_000, "producthunt:sim-heron": 600,
	"wikipedia:en/Sim_Heron": 900, "stackoverflow:sim-heron": 4,
}

// Links is what an operator would import for one of the sample's projects.
func Links(at time.Time) []fact.Listing {
	var listings []fact.Listing
	for link := range linkedCounts {
		listing := fact.Listing{Entity: linkedProject, At: at, Source: fact.SourceLinks, RecordID: link.Prefix()}
		listing.Details.Links = []fact.ID{link}
		listings = append(listings, listing)
	}
	return listings
}

func (s *sample) addLinkedCounts() {
	s.Counts = map[string]int{}
	for link, usual := range linkedCounts {
		s.Counts[string(link)] = s.level(usual, len(link))
	}
	for n := range s.Counts["stackoverflow:sim-heron"] {
		s.Questions = append(s.Questions, standin.Question{Title: "A simulated question", Tags: []string{"sim-heron"}, At: s.now.Add(-time.Duration(1+n) * day)})
	}
}
