package report

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/fact"
	"assay/internal/lease"
	"assay/internal/market"
	"assay/internal/store"
)

const (
	revisionGap = 24 * time.Hour
	// settleDelay lets the facts dated just before a week's end arrive.
	settleDelay = 5 * time.Minute
	// catchUpWeeks is how far back the server publishes and revises unasked.
	catchUpWeeks = 53
	// maxWait is the longest that reports wait for facts that keep coming in.
	maxWait     = 15 * time.Minute
	lookEvery   = 10 * time.Second
	leaseLength = 20 * time.Second
)

// Publisher freezes reports. It reads what the refresher has rolled up, so that must be current.
type Publisher struct {
	Market    market.Market
	Simulated bool

	began      *time.Time                    // the date of the first fact
	seen       uint64                        // the newest generation at the last CatchUp
	unhindered time.Time                     // the last CatchUp at which no week had to wait
	examined   map[string]store.StoredReport // by week, when and in which generation it was last computed
}

// Publish gives a finished week's newest revision. It makes one first if there is none, or if the
// last is a day old and the facts now say something else.
func (p *Publisher) Publish(ctx context.Context, week Week) (*Report, error) {
	if week.End().After(p.Market.Clock.Now()) {
		return nil, fact.Refuse("%s is not over until %s", week, week.End().Format(time.RFC3339))
	}
	generation, err := p.Market.Deriver.Store.LatestGeneration(ctx)
	if err != nil {
		return nil, err
	}
	published, err := p.publish(ctx, newComputer(p.Market), week, generation)
	if published == nil && err == nil {
		err = fact.Refuse("nothing was recorded by the end of %s, so it has no report", week)
	}
	return published, err
}

func (p *Publisher) publish(ctx context.Context, c *computer, week Week, cutOff store.Generation) (*Report, error) {
	st, clock := p.Market.Deriver.Store, p.Market.Clock
	last, err := Find(ctx, st, week.String(), 0)
	if err != nil || last != nil && clock.Since(last.PublishedAt) < revisionGap {
		return last, err
	}
	content, err := c.content(ctx, week)
	if err != nil || content == nil || last != nil && reflect.DeepEqual(last.Content, *content) {
		return last, err
	}
	next := Report{
		Week: week.String(), Revision: 1, MethodVersion: MethodVersion, Start: week.Start, End: week.End(),
		PublishedAt: fact.Moment(clock.Now()), CutOff: cutOff.Watermark.UTC(), Simulated: p.Simulated, Content: *content,
	}
	if last != nil {
		next.Revision = last.Revision + 1
	}
	document, err := json.Marshal(next)
	if err != nil {
		return nil, err
	}
	stored := store.StoredReport{Week: next.Week, Revision: next.Revision, PublishedAt: next.PublishedAt, Generation: cutOff.Number, Document: string(document)}
	if err := st.InsertReport(ctx, stored); err != nil {
		return nil, err
	}
	return Find(ctx, st, next.Week, next.Revision) // another process may have stored this number first
}

// CatchUp publishes the finished weeks that have no report, and revises those that late facts have changed.
func (p *Publisher) CatchUp(ctx context.Context) error {
	st := p.Market.Deriver.Store
	generation, err := st.LatestGeneration(ctx)
	if err != nil {
		return err
	}
	weeks, err := p.dueWeeks(ctx)
	if err != nil {
		return err
	}
	p.seen = generation.Number
	c := newComputer(p.Market)
	for _, week := range weeks {
		if _, err := p.publish(ctx, c, week, generation); err != nil {
			return fmt.Errorf("%s: %w", week, err)
		}
		p.examined[week.String()] = store.StoredReport{PublishedAt: p.Market.Clock.Now(), Generation: generation.Number}
	}
	return nil
}

// dueWeeks lists, newest first, the weeks worth computing.
func (p *Publisher) dueWeeks(ctx context.Context) ([]Week, error) {
	st, clock := p.Market.Deriver.Store, p.Market.Clock
	news := newsSince(ctx, st)
	// Finding the first fact reads them all, so it is looked for again only when one as early has come.
	var err error
	if p.began == nil || news.reaches(p.seen, WeekOf(*p.began)) {
		p.began, err = st.MonitoringBegan(ctx)
	}
	if err != nil || p.began == nil {
		p.unhindered = clock.Now()
		return nil, err
	}
	known, err := p.lastLooks(ctx)
	if err != nil {
		return nil, err
	}
	var due []Week
	patient, waiting := clock.Since(p.unhindered) < maxWait, false
	week := WeekOf(clock.Now().Add(-settleDelay)).Previous()
	for n := 0; n < catchUpWeeks && week.End().After(*p.began); n, week = n+1, week.Previous() {
		last, looked := known[week.String()]
		if looked && (clock.Since(last.PublishedAt) < revisionGap || !news.reaches(last.Generation, week)) {
			continue
		}
		// A week whose facts are still coming in, as during an import, waits for the next look.
		if patient && news.reaches(p.seen, week) {
			waiting = true
		} else {
			due = append(due, week)
		}
	}
	if !waiting {
		p.unhindered = clock.Now()
	}
	return due, news.err
}

// lastLooks gives, by week, when and in which generation it was last computed.
func (p *Publisher) lastLooks(ctx context.Context) (map[string]store.StoredReport, error) {
	if p.examined == nil {
		p.examined = map[string]store.StoredReport{}
	}
	revisions, err := p.Market.Deriver.Store.ReportRevisions(ctx)
	for _, r := range revisions {
		if r.PublishedAt.After(p.examined[r.Week].PublishedAt) {
			p.examined[r.Week] = r
		}
	}
	return p.examined, err
}

// news tells how far back the facts that came after a generation are dated. It keeps its first error.
type news struct {
	load     func(generation uint64) (*time.Time, error)
	earliest map[uint64]*time.Time
	err      error
}

func newsSince(ctx context.Context, st *store.Store) *news {
	return &news{earliest: map[uint64]*time.Time{}, load: func(generation uint64) (*time.Time, error) { return st.EarliestNewsSince(ctx, generation) }}
}

func (n *news) reaches(generation uint64, week Week) bool {
	earliest, loaded := n.earliest[generation]
	if !loaded && n.err == nil {
		earliest, n.err = n.load(generation)
		n.earliest[generation] = earliest
	}
	return earliest != nil && !earliest.After(week.End())
}

// Run catches up whenever this process can get the lease, until ctx ends.
func (p *Publisher) Run(ctx context.Context, client *redis.Client, log zerolog.Logger) {
	lease.Repeat(ctx, client, lease.Job{Name: "weekly-reports", Length: leaseLength, Every: lookEvery, Step: p.CatchUp}, log)
}
