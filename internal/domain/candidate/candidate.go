// Package candidate holds the rules that decide which discovered projects become entities, and their tags.
package candidate

import (
	"strconv"
	"time"

	"assay/internal/domain/fact"
)

// The sources that only mention a repository. The others are the ones that issue listings.
const (
	SourceArxiv      fact.Source = "arxiv"
	SourceHackerNews fact.Source = "hacker-news"
)

// SourceFormerRepository marks a sighting which says that its Record's name has passed to another repository at its time.
// RepositoryID is the repository that had the name, and ActiveAt when it was last seen under it.
// Gone is set once the two are told apart; Candidate is then the first one's new name, or the Record if it was deleted.
const SourceFormerRepository fact.Source = "github-former"

// FormerRepository is the sighting of a repository whose name has passed to another.
func FormerRepository(name fact.ID, number int64, lastSeen, noticed time.Time) Sighting {
	return Sighting{
		Source: SourceFormerRepository, Record: name, Item: strconv.FormatInt(number, 10), Candidate: name, At: noticed,
		Facts: Facts{RepositoryID: number, ActiveAt: lastSeen},
	}
}

// Sighting is the last thing that one source said about one of its records.
type Sighting struct {
	Source    fact.Source
	Record    fact.ID // what was seen: a repository under the name asked for, a package, a model, an MCP server
	Item      string  // the story or paper that mentions it
	Candidate fact.ID // what it belongs to: its repository under today's name, or else itself
	At        time.Time
	Facts
}

// Facts is what a source can say. It is stored as JSON, so a field keeps its name for good.
type Facts struct {
	Name         string    `json:"name,omitempty"`
	Description  string    `json:"description,omitempty"`
	Context      string    `json:"context,omitempty"` // the title of the story or paper that links to it
	URL          string    `json:"url,omitempty"`
	Version      string    `json:"version,omitempty"`
	Topics       []string  `json:"topics,omitempty"`
	Dependencies []string  `json:"dependencies,omitempty"`
	License      string    `json:"license,omitempty"`    // an SPDX id
	Ecosystems   []string  `json:"ecosystems,omitempty"` // where it is published as a package
	Links        []fact.ID `json:"links,omitempty"`
	RepositoryID int64     `json:"repositoryId,omitempty"` // GitHub's number, which a rename keeps
	Stars        int       `json:"stars,omitempty"`
	Downloads    int       `json:"downloads,omitempty"`
	Points       int       `json:"points,omitempty"`
	ActiveAt     time.Time `json:"activeAt,omitzero"`  // the last push or release
	Archived     bool      `json:"archived,omitempty"` // or disabled
	Gone         bool      `json:"gone,omitempty"`     // the source says that the record does not exist
}

// Verdict is where a candidate stands.
type Verdict string

// The verdicts, spelled as the API spells them.
const (
	Admitted Verdict = "ADMITTED"
	Pending  Verdict = "PENDING"
	Rejected Verdict = "REJECTED"
	Waiting  Verdict = "WAITING" // a repository that GitHub has not yet described
	Merged   Verdict = "MERGED"  // found to be another name or a part of something else
)

// Verdicts lists them all.
var Verdicts = []Verdict{Admitted, Pending, Rejected, Waiting, Merged}

// Basis is what settled a verdict.
type Basis string

// The bases. Existing marks an entity that was one before: imported, or known under an earlier name.
const (
	ByRules     Basis = "RULES"
	ByReview    Basis = "REVIEW"
	ByCatalogue Basis = "CATALOGUE"
	Existing    Basis = "EXISTING"
)

// Judgement is a candidate's standing from At on.
type Judgement struct {
	Candidate   fact.ID
	At          time.Time
	Name        string
	Description string
	Sources     []string
	Points      float64
	Axes        []AxisScore
	Verdict     Verdict
	Basis       Basis
	Reason      string
}

// AxisScore is what one axis or bonus gave, and why.
type AxisScore struct {
	Axis   string  `json:"axis"`
	Points float64 `json:"points"`
	Reason string  `json:"reason"`
}

// MaxNoteLength is the longest note of a review, in characters.
const MaxNoteLength = 1000

// Review is an operator's decision on a candidate. The newest one stands.
type Review struct {
	Candidate fact.ID
	At        time.Time
	Admit     bool
	Note      string
}
