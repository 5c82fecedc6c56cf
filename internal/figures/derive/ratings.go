package derive

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
	"assay/scoring"
)

// ratings are those of one category at one moment, by id. They are shared, and never changed.
type ratings map[string]scoring.Rating

func (r ratings) of(id fact.ID) *scoring.Rating {
	if rating, rated := r[string(id)]; rated {
		return new(rating)
	}
	return nil
}

// keptRatings is the most that the process keeps, in about 60 MB.
const keptRatings = 400_000

// fitKey names all that a fit depends on by its content, so a kept fit is never out of date, in whichever database.
type fitKey struct {
	results, definitions uint64
	category             benchmark.Category
}

var fits = otter.Must(&otter.Options[fitKey, ratings]{
	MaximumWeight: keptRatings,
	Weigher:       func(_ fitKey, r ratings) uint32 { return uint32(len(r) + 1) },
})

// ratingsWanted asks for the ratings of one category at one moment.
type ratingsWanted struct {
	atMs     int64
	category benchmark.Category
}

// ratingsAt gives the overall ratings at each of the moments, which must rise, and those of some categories at the last.
// It fits only those whose results it has not seen.
func (d Deriver) ratingsAt(ctx context.Context, known Aliases, moments []time.Time, categories []benchmark.Category) (map[ratingsWanted]ratings, error) {
	catalogue, err := d.Store.Facts.Benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	query := generations.ResultsQuery{Aliases: known.facts(), Catalogue: catalogue}
	digests, err := d.Store.Generations.ResultDigests(ctx, query.Aliases, moments)
	if err != nil {
		return nil, err
	}
	definitions := digestOf(catalogue)
	wantedAt := func(t time.Time) []benchmark.Category {
		if t.Equal(moments[len(moments)-1]) {
			return append([]benchmark.Category{benchmark.Overall}, categories...)
		}
		return []benchmark.Category{benchmark.Overall}
	}
	found := map[ratingsWanted]ratings{}
	for i, t := range moments {
		for _, category := range wantedAt(t) {
			if kept, fitted := fits.GetIfPresent(fitKey{digests[i], definitions, category}); fitted || digests[i] == 0 {
				found[ratingsWanted{t.UnixMilli(), category}] = kept
			} else {
				query.Moments = append(query.Moments, t)
			}
		}
	}
	query.Moments = slices.CompactFunc(query.Moments, time.Time.Equal)
	if len(query.Moments) == 0 {
		return found, nil
	}
	spans, err := d.Store.Generations.NewestResults(ctx, query)
	if err != nil {
		return nil, err
	}
	// The key is made from what was read this time, which a result that has just arrived may be part of.
	results, digest := benchmark.Results{}, uint64(0)
	for i, t := range query.Moments {
		digest += spans[i].Digest
		for _, result := range spans[i].Results {
			results.Set(result)
		}
		for _, category := range wantedAt(t) {
			fit := func(context.Context, fitKey) (ratings, error) { return results.Ratings(catalogue, category), nil }
			fitted, err := fits.Get(ctx, fitKey{digest, definitions, category}, otter.LoaderFunc[fitKey, ratings](fit))
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			found[ratingsWanted{t.UnixMilli(), category}] = fitted
		}
	}
	return found, nil
}

func digestOf(catalogue benchmark.Catalogue) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(clickhouse.JSONText(catalogue))) // a hash takes all
	return hash.Sum64()
}

// Standings gives the entities' places at t on each benchmark that they have entered, by benchmark.
func (d Deriver) Standings(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]benchmark.Standing, error) {
	known, err := d.AliasesAt(ctx, t)
	if err != nil {
		return nil, err
	}
	entered, err := d.Store.Generations.BenchmarksEntered(ctx, known.withRelatives(ids))
	if err != nil || len(entered) == 0 {
		return nil, err
	}
	catalogue, err := d.Store.Facts.Benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	spans, err := d.Store.Generations.NewestResults(ctx, generations.ResultsQuery{
		Moments: []time.Time{t}, Aliases: known.facts(), Catalogue: catalogue, Benchmarks: entered,
	})
	if err != nil {
		return nil, err
	}
	results := benchmark.Results{}
	for _, result := range spans[0].Results {
		results.Set(result)
	}
	return results.Standings(catalogue, ids), nil
}
