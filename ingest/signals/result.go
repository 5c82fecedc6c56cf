package signals

import (
	"net/http"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/scoring"
)

// Result is what was read for one target. A value that could not be read is simply not in it.
type Result struct {
	Entity    fact.ID
	At        time.Time
	Readings  []fact.Reading
	Sightings []candidate.Sighting
}

// Add keeps only the signals that count for the entity's kind, or that a flag reads.
func (r *Result) Add(name Name, value float64) {
	signal, _ := scoring.SignalNamed(string(name))
	flagOnly := len(signal.ApplicationPillars)+len(signal.ModelPillars) == 0
	if value >= 0 && (flagOnly || name.CountsFor(r.Entity)) {
		r.Readings = append(r.Readings, fact.Reading{Entity: r.Entity, At: r.At, Signal: string(name), Value: value})
	}
}

// AddCount adds a count, unless it is unknown.
func (r *Result) AddCount(name Name, count *int) {
	if count != nil {
		r.Add(name, float64(*count))
	}
}

// packagesRead is how many of an entity's packages are asked for downloads.
const packagesRead = 3

// AddHighest adds the highest count of a project's packages, which install each other and so cannot be summed.
// It adds nothing unless every package was read: the one that failed might be the highest.
func (r *Result) AddHighest(signal Name, packages []fact.ID, downloads func(name string) (*int, error)) error {
	var highest *int
	for _, id := range packages[:min(len(packages), packagesRead)] {
		count, err := downloads(id.Name())
		err = source.IgnoreStatus(err, http.StatusNotFound)
		if err != nil {
			return err
		}
		if count != nil && (highest == nil || *count > *highest) {
			highest = count
		}
	}
	r.AddCount(signal, highest)
	return nil
}
