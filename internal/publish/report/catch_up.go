package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/publish/rebalance"
	"assay/internal/store/generations"
	"assay/scoring"
)

const (
	// settleDelay lets the facts dated just before a week's end arrive.
	settleDelay = 5 * time.Minute
	// catchUpWeeks is how far back the server publishes unasked. It revises a report of any age whose probes are kept.
	catchUpWeeks = 53
	// maxWait is the longest that the server waits for a whole round without late facts before it tries anyway.
	maxWait     = 15 * time.Minute
	pollEvery   = 10 * time.Second
	leaseLength = 20 * time.Second
)

// Run catches up whenever this process can get the lease, until ctx ends.
func (p *Publisher) Run(ctx context.Context, client *redis.Client, log zerolog.Logger) {
	lease.Repeat(ctx, client, lease.Job{Name: "weekly-reports", Length: leaseLength, Every: pollEvery, Step: p.CatchUp}, log)
}

// progress is what the publisher remembers of computing a week, or the rebalances.
type progress struct {
	generation uint64      // in which it was last found right; 0 for never
	dueAt      time.Time   // of a slight change that was put off; zero with none
	tries      []time.Time // of the last day
}

// backedOff doubles the pause with each try of the last day. So an import is followed at once,
// and a steady trickle of late facts costs about ten computations a day.
func (l *progress) backedOff(now time.Time) bool {
	l.tries = slices.DeleteFunc(l.tries, func(t time.Time) bool { return now.Sub(t) > 24*time.Hour })
	return len(l.tries) == 0 || now.Sub(l.tries[len(l.tries)-1]) >= pollEvery<<(len(l.tries)-1)
}

// round is one CatchUp's view of the facts that have come. It keeps its first error.
type round struct {
	now      time.Time
	previous uint64 // the newest generation in the round before
	mayWait  bool
	waiting  bool
	load     func(generation uint64) (*time.Time, error)
	earliest map[uint64]*time.Time
	err      error
}

// reaches tells whether a fact dated at or before t came after a generation.
func (r *round) reaches(generation uint64, t time.Time) bool {
	earliest, loaded := r.earliest[generation]
	if !loaded && r.err == nil {
		earliest, r.err = r.load(generation)
		r.earliest[generation] = earliest
	}
	return earliest != nil && !earliest.After(t)
}

// due tells whether to compute something that depends on the facts up to t.
func (r *round) due(l *progress, t time.Time) bool {
	outdated := l.generation == 0 || !l.dueAt.IsZero() && !r.now.Before(l.dueAt) || r.reaches(l.generation, t)
	if !outdated || !l.backedOff(r.now) {
		return false
	}
	// While such facts are still coming in, as during an import, it waits for the next round.
	if r.mayWait && r.reaches(r.previous, t) {
		r.waiting = true
		return false
	}
	return true
}

// CatchUp publishes the finished weeks that have no report, and revises the rebalances and reports that late facts have changed.
func (p *Publisher) CatchUp(ctx context.Context) error {
	st := p.Market.Deriver.Store
	now := p.Market.Clock.Now()
	generation, err := st.Generations.LatestGeneration(ctx)
	if err != nil {
		return err
	}
	r := &round{
		now: now, previous: p.seen, mayWait: now.Sub(p.lastUndelayed) < maxWait, earliest: map[uint64]*time.Time{},
		load: func(generation uint64) (*time.Time, error) {
			return st.Generations.EarliestNewFactSince(ctx, generation)
		},
	}
	monday := scoring.LastRebalance(now)
	indexesDue := r.due(&p.indexes, monday)
	weeks, err := p.dueWeeks(ctx, r)
	if err = errors.Join(err, r.err); err != nil {
		return err
	}
	p.seen = generation.Number
	if !r.waiting {
		p.lastUndelayed = now
	}
	if indexesDue {
		outdated, err := rebalance.Log{Market: p.Market}.Revise(ctx, fact.Earliest, monday)
		if outdated {
			p.indexes.tries = append(p.indexes.tries, now)
		}
		if err != nil {
			return fmt.Errorf("revising the rebalances: %w", err)
		}
		p.indexes.generation = generation.Number
	}
	c := newComputer(p.Market)
	for _, week := range weeks {
		if err := p.examine(ctx, c, week, generation); err != nil && !errors.Is(err, ErrUnsettled) {
			return fmt.Errorf("%s: %w", week, err)
		}
	}
	return nil
}

func (p *Publisher) examine(ctx context.Context, c *computer, week Week, generation generations.Generation) error {
	if err := p.checkSettled(ctx, week, generation.Watermark); err != nil {
		return err
	}
	l := p.progressOf(week.String())
	newest, putOff, err := p.publish(ctx, c, week, generation)
	if err == nil || errors.Is(err, ErrUnsettled) {
		l.tries = append(l.tries, p.Market.Clock.Now())
	}
	if err != nil {
		return err
	}
	l.generation = generation.Number
	l.dueAt = time.Time{}
	if putOff {
		l.dueAt = newest.PublishedAt.Add(revisionGap)
	}
	return nil
}

func (p *Publisher) progressOf(week string) *progress {
	if p.weeks == nil {
		p.weeks = map[string]*progress{}
	}
	if p.weeks[week] == nil {
		p.weeks[week] = &progress{}
	}
	return p.weeks[week]
}

// dueWeeks lists, newest first, the weeks worth computing.
func (p *Publisher) dueWeeks(ctx context.Context, r *round) (due []Week, err error) {
	st := p.Market.Deriver.Store
	// Finding the first fact reads them all, so it is looked for again only when one as early has come.
	if p.began == nil || r.reaches(p.seen, WeekOf(*p.began).End()) {
		p.began, err = st.Analytics.MonitoringBegan(ctx)
	}
	if err != nil || p.began == nil {
		return nil, err
	}
	horizon, err := st.DB.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	revisions, err := st.Journal.ReportRevisions(ctx)
	for _, stored := range revisions {
		l := p.progressOf(stored.Week)
		l.generation = max(l.generation, stored.Generation)
	}
	week := WeekOf(r.now.Add(-settleDelay)).Previous()
	for n := 0; week.End().After(*p.began) && !week.outlived(horizon.At); n, week = n+1, week.Previous() {
		if (n < catchUpWeeks || p.weeks[week.String()] != nil) && r.due(p.progressOf(week.String()), week.End()) {
			due = append(due, week)
		}
	}
	return due, err
}
