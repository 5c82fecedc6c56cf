// Package demo makes up a world to try Assay on. Every name is under .example, and every listing says that it is simulated.
//
// A fact is a function of its entity and its time, so loading again, at any later time, contradicts nothing.
package demo

import (
	"context"
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"assay/internal/domain/fact"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

const (
	day = 24 * time.Hour
	// History is how far back the world reaches when it is first loaded.
	History = 35 * day
	// Tag is on every simulated listing.
	Tag = "simulated"
)

// Load stores the world's facts of the 35 days up to now.
func Load(ctx context.Context, s *store.Store, now time.Time) error {
	began := fact.Daily.SlotStart(now.Add(-History))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return write(ctx, s, facts.Listings, listings(began)) })
	group.Go(func() error { return write(ctx, s, facts.Schedules, schedules(began)) })
	group.Go(func() error { return s.Facts.DefineBenchmarks(ctx, benchmarks) })
	group.Go(func() error { return write(ctx, s, facts.BenchmarkResults, benchmarkResults(began)) })
	group.Go(func() error { return loadSpan(ctx, s, began, now) })
	if err := group.Wait(); err != nil {
		return err
	}
	return loadAmendments(context.WithoutCancel(ctx), s, began)
}

// Continue goes on storing the world's readings and probes as their times come.
func Continue(ctx context.Context, s *store.Store, clock clockwork.Clock, loaded time.Time) error {
	for wait.On(ctx, clock, time.Minute) == nil {
		now := clock.Now()
		if err := loadSpan(ctx, s, loaded, now); err != nil {
			return err
		}
		loaded = now
	}
	return nil
}

func loadSpan(ctx context.Context, s *store.Store, from, until time.Time) error {
	if err := write(ctx, s, facts.Readings, readings(projects, from, until)); err != nil {
		return err
	}
	if err := loadNewcomers(ctx, s, from, until); err != nil {
		return err
	}
	return write(ctx, s, facts.Probes, probes(from, until))
}

func write[T any](ctx context.Context, s *store.Store, table facts.Table[T], rows iter.Seq[T]) error {
	writer := clickhouse.NewWriter(ctx, clickhouse.WriterOptions{}, func(ctx context.Context, batch []T) error { return table.Insert(ctx, s.DB, batch) })
	for row := range rows {
		if err := writer.Add(row); err != nil {
			return err
		}
	}
	return writer.Close()
}

// loadAmendments adds a renamed repository, and a mistyped reading with its correction.
func loadAmendments(ctx context.Context, s *store.Store, began time.Time) error {
	renamed := projects[1].id
	former := renamed + "-classic"
	mistyped := fact.Reading{Entity: former, At: began.Add(time.Minute), Signal: "discord_members", Value: 48_000}
	mended := mistyped
	mended.Value = 4800
	if err := facts.Readings.Insert(ctx, s.DB, []fact.Reading{mistyped}); err != nil {
		return err
	}
	if _, err := facts.Readings.Correct(ctx, s.DB, []fact.Reading{mended}, fact.Amendment{Reason: "Simulated: a zero too many was typed."}); err != nil {
		return err
	}
	return facts.Aliases.Insert(ctx, s.DB, []fact.Alias{{Entity: former, At: began.Add(time.Hour), Target: renamed, Reason: "Simulated: the repository was renamed."}})
}

func listings(began time.Time) iter.Seq[fact.Listing] {
	return func(yield func(fact.Listing) bool) {
		var all []fact.Listing
		for _, p := range projects {
			all = append(all, p.listing)
		}
		for _, s := range services {
			all = append(all, s.listing)
		}
		for _, listing := range all {
			listing.At, listing.Source, listing.Tags = began, fact.SourceImport, append([]string{Tag}, listing.Tags...)
			if !yield(listing) {
				return
			}
		}
	}
}

// seededRand gives the same numbers whenever it is asked about the same thing.
func seededRand(about string, n int64) *rand.Rand {
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(about))
	return rand.New(rand.NewPCG(seed.Sum64(), uint64(n)*0x9e3779b97f4a7c15))
}

// slots yields the start of each slot that overlaps [from, until].
func slots(interval fact.Interval, from, until time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for start := interval.SlotStart(from); !start.After(until) && yield(start); {
			start = interval.AddSlots(start, 1)
		}
	}
}

var makers = []string{"alder", "basalt", "cinder", "dune", "ember", "fjord", "garnet", "heron", "isle", "juniper", "kelp", "larch"}
