package projects

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"assay/ingest/internal/source"
	"assay/internal/candidate"
	"assay/internal/fact"
	"assay/internal/store"
	"assay/scoring"
)

const (
	// collectEvery is how often a collector looks for targets that are due. One is due this much early.
	collectEvery = 5 * time.Minute

	targetsPerRun  = 2000
	targetsPerSave = 50
	failuresInARow = 3
	neverRead      = 30 * day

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
}

// turn is a target that is due.
type turn struct {
	target
	last    time.Time
	failed  bool
	urgency float64
}

// attemptsKey holds, by target, the Unix time of its last attempt: negative if that failed.
func attemptsKey(run *source.Run) string { return "assay:collected:" + run.Source }

// due orders the targets by how late they are, over the square root of their place. Under a short quota the
// best scored are read most often and none is left out for good. Those that failed come last.
func (p *Projects) due(ctx context.Context, run *source.Run, c collector) ([]turn, error) {
	targets, err := c.targets(ctx)
	if err != nil {
		return nil, err
	}
	attempts, err := p.env.Redis.HGetAll(ctx, attemptsKey(run)).Result()
	var fresh, failed []turn
	for place, t := range slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !c.wants(t) }) {
		stamp, _ := strconv.ParseInt(attempts[string(t.id)], 10, 64)
		next := turn{target: t, last: time.Unix(max(stamp, -stamp), 0), failed: stamp < 0}
		age := min(run.StartedAt.Sub(next.last), neverRead)
		next.urgency = age.Hours() / math.Sqrt(float64(place+1))
		if next.failed {
			failed = append(failed, next)
		} else if age >= c.refresh-collectEvery {
			fresh = append(fresh, next)
		}
	}
	slices.SortStableFunc(fresh, func(a, b turn) int { return cmp.Compare(b.urgency, a.urgency) })
	slices.SortStableFunc(failed, func(a, b turn) int { return a.last.Compare(b.last) })
	return append(fresh, failed...), err
}

// round is a run of a collector, with what it has not stored yet.
type round struct {
	*Projects
	run      *source.Run
	gathered harvest
	attempts map[string]string
	failure  error // the first
	inARow   int
}

func (p *Projects) collect(c collector) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		turns, err := p.due(ctx, run, c)
		if err != nil {
			return err
		}
		r := &round{Projects: p, run: run, attempts: map[string]string{}}
		err = r.take(ctx, c, turns)
		return cmp.Or(r.save(ctx), err, r.failure)
	}
}

func (r *round) take(ctx context.Context, c collector, turns []turn) error {
	for i, next := range turns {
		if i == targetsPerRun || r.env.Clock.Since(r.run.StartedAt) > runLength {
			if slices.ContainsFunc(turns[i:], func(t turn) bool { return t.last.Unix() < r.run.PassStart.Unix() }) {
				return source.ErrMore
			}
			return nil
		}
		if err := r.read(ctx, c, next.target); err != nil {
			return err
		}
		if len(r.attempts) < targetsPerSave {
			continue
		}
		if err := r.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// read returns an error only if the run should stop. What was read before a failure is true, and is kept.
func (r *round) read(ctx context.Context, c collector, t target) error {
	h := harvest{entity: t.id, at: fact.Moment(r.env.Clock.Now())}
	err := c.read(ctx, t, &h)
	r.gathered.readings = append(r.gathered.readings, h.readings...)
	r.gathered.sightings = append(r.gathered.sightings, h.sightings...)
	switch {
	case endsRun(ctx, err):
		// One that needs more than a whole quota must not hold the first place for ever.
		if len(h.readings) > 0 && r.run.Read == 0 {
			r.attempts[string(t.id)] = strconv.FormatInt(h.at.Unix(), 10)
		}
		return err
	case err != nil:
		r.attempts[string(t.id)] = strconv.FormatInt(-h.at.Unix(), 10)
		r.failure = cmp.Or(r.failure, fmt.Errorf("%s: %w", t.id, err))
		r.run.Count(1, 0, 1)
		if r.inARow++; r.inARow == failuresInARow {
			return r.failure
		}
	default:
		r.attempts[string(t.id)], r.inARow = strconv.FormatInt(h.at.Unix(), 10), 0
		r.run.Count(1, 0, 0)
	}
	return nil
}

func (r *round) save(ctx context.Context) error {
	if len(r.attempts)+len(r.gathered.readings) == 0 {
		return nil
	}
	if err := r.record(ctx, r.run, r.gathered.sightings); err != nil {
		return err
	}
	if err := store.Readings.Insert(ctx, r.env.Store, r.gathered.readings); err != nil {
		return err
	}
	r.run.Count(0, len(r.gathered.readings), 0)
	if len(r.attempts) > 0 {
		if err := r.env.Redis.HSet(ctx, attemptsKey(r.run), r.attempts).Err(); err != nil {
			return err
		}
	}
	r.gathered, r.attempts = harvest{}, map[string]string{}
	return r.run.Save(ctx, "")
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
