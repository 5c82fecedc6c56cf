package discovery

import (
	"context"
	"net/http"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/scoring"
)

const (
	// collectEvery is how often a collector looks for targets that are due. One is due this much early.
	collectEvery = 5 * time.Minute

	// packagesRead is how many of an entity's packages are asked for downloads. The highest count stands,
	// because the packages of one project install each other.
	packagesRead = 3
)

// harvest is what was read for one target. A value that could not be read is simply not in it.
type harvest struct {
	entity    fact.ID
	at        time.Time
	readings  []fact.Reading
	sightings []candidate.Sighting
}

// add keeps only the signals that count for the entity's kind, or that a flag reads.
func (h *harvest) add(name string, value float64) {
	signal, _ := scoring.SignalNamed(name)
	witness := len(signal.ApplicationPillars)+len(signal.ModelPillars) == 0
	if value >= 0 && (witness || len(signal.Pillars(scoring.Kind(h.entity.Kind()))) > 0) {
		h.readings = append(h.readings, fact.Reading{Entity: h.entity, At: h.at, Signal: name, Value: value})
	}
}

func (h *harvest) addCount(name string, count *int) {
	if count != nil {
		h.add(name, float64(*count))
	}
}

// collector reads some signals of each target that it wants, once in each refresh if its quota allows.
type collector struct {
	refresh time.Duration
	targets func(context.Context) ([]target, error) // the most wanted first
	wants   func(target) bool
	read    func(context.Context, target, *harvest) error
	check   func(context.Context) error // if set, it says before each run whether the upstream is fit to be read
}

// addHighest gives no reading unless every package was read: the one that failed might be the highest.
func (h *harvest) addHighest(signal string, packages []fact.ID, downloads func(name string) (*int, error)) error {
	var highest *int
	for _, id := range packages[:min(len(packages), packagesRead)] {
		count, err := downloads(id.Name())
		if err = unless(err, http.StatusNotFound); err != nil {
			return err
		}
		if count != nil && (highest == nil || *count > *highest) {
			highest = count
		}
	}
	h.addCount(signal, highest)
	return nil
}
