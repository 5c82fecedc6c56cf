package report

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/store/journal"
	"assay/scoring"
)

// revisionGap is how long after a revision a slight change waits for the next.
const revisionGap = 24 * time.Hour

// ErrUnsettled means that facts of a week are newer than what the refresher has rolled up.
var ErrUnsettled = errors.New("facts of this week or an earlier one are still coming in")

// Publisher freezes reports. It reads what the refresher has rolled up, so that must be current.
type Publisher struct {
	Market    market.Market
	Simulated bool

	began         *time.Time           // the date of the first fact
	seen          uint64               // the newest generation at the last CatchUp
	lastUndelayed time.Time            // the last CatchUp at which nothing had to wait
	weeks         map[string]*progress // by name
	indexes       progress
}

// Publish gives a finished week's newest revision. It makes one first if there is none, or if the facts now say something else.
// A report whose probes have been removed stays as it is.
func (p *Publisher) Publish(ctx context.Context, week Week) (*Report, error) {
	if week.End().After(p.Market.Clock.Now()) {
		return nil, fact.Refuse("%s is not over until %s", week, week.End().Format(time.RFC3339))
	}
	last, err := Find(ctx, p.Market.Deriver.Store.Journal, week.String(), 0)
	if err != nil || last != nil && p.Market.Clock.Since(last.PublishedAt) < revisionGap && p.checkSettled(ctx, week, last.CutOff) == nil {
		return last, err
	}
	horizon, err := p.Market.Deriver.Store.DB.Horizon(ctx)
	switch {
	case err != nil:
		return nil, err
	case week.outlived(horizon.At) && last == nil:
		return nil, &facts.RemovedError{Horizon: horizon.At, So: week.String() + " can have no report"}
	case week.outlived(horizon.At):
		return last, nil
	}
	generation, err := p.Market.Deriver.Store.Generations.LatestGeneration(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.checkSettled(ctx, week, generation.Watermark); err != nil {
		return nil, err
	}
	published, _, err := p.publish(ctx, newComputer(p.Market), week, generation)
	if published == nil && err == nil {
		err = fact.Refuse("nothing was recorded by the end of %s, so it has no report", week)
	}
	return published, err
}

// checkSettled fails if a fact dated by the week's end was stored after the cut-off. A report takes many queries,
// and only this check after the last of them shows that they all read the same facts.
func (p *Publisher) checkSettled(ctx context.Context, week Week, cutOff time.Time) error {
	late, err := p.Market.Deriver.Store.Generations.NewFactsWithin(ctx, clickhouse.Stored{After: cutOff, UpTo: cutOff.AddDate(100, 0, 0)})
	if slices.ContainsFunc(late, func(a generations.NewFacts) bool { return !a.Earliest.After(week.End()) }) {
		return ErrUnsettled
	}
	return err
}

// publish gives the newest revision, and tells whether a slight change has been put off.
func (p *Publisher) publish(ctx context.Context, c *computer, week Week, cutOff generations.Generation) (newest *Report, putOff bool, err error) {
	st, clock := p.Market.Deriver.Store, p.Market.Clock
	last, err := Find(ctx, st.Journal, week.String(), 0)
	if err != nil {
		return nil, false, err
	}
	// A new method of scoring is no reason to revise. Only late facts are.
	if last != nil && last.ScoreMethod != scoring.MethodVersion {
		if err := p.checkSettled(ctx, week, last.CutOff); !errors.Is(err, ErrUnsettled) {
			return last, false, err
		}
	}
	content, err := c.content(ctx, week)
	if err == nil {
		err = p.checkSettled(ctx, week, cutOff.Watermark)
	}
	if err != nil || content == nil || last != nil && reflect.DeepEqual(last.Content, *content) {
		return last, false, err
	}
	next := Report{
		Week: week.String(), Revision: 1, MethodVersion: MethodVersion, ScoreMethod: scoring.MethodVersion, Start: week.Start, End: week.End(),
		PublishedAt: fact.Moment(clock.Now()), CutOff: cutOff.Watermark.UTC(), Simulated: p.Simulated, Content: *content,
	}
	if last != nil {
		if clock.Since(last.PublishedAt) < revisionGap && slices.EqualFunc(last.Figures, content.Figures, Figure.closeTo) {
			return last, true, nil
		}
		next.Revision = last.Revision + 1
	}
	document, err := json.Marshal(next)
	if err != nil {
		return nil, false, err
	}
	stored := journal.StoredReport{Week: next.Week, Revision: next.Revision, PublishedAt: next.PublishedAt, Generation: cutOff.Number, Document: string(document)}
	if err := st.Journal.InsertReport(ctx, stored); err != nil {
		return nil, false, err
	}
	newest, err = Find(ctx, st.Journal, next.Week, next.Revision) // another process may have stored this number first
	return newest, false, err
}

// closeTo tells whether two figures are the same but for less than 1% in their numbers.
func (f Figure) closeTo(g Figure) bool {
	near := func(a, b *float64) bool {
		if a == nil || b == nil {
			return a == b
		}
		return min(*a, *b) >= 0.99*max(*a, *b)
	}
	return f.Section == g.Section && f.Key == g.Key && f.Metric == g.Metric && reflect.DeepEqual(f.Note, g.Note) &&
		near(f.Value, g.Value) && near(f.Denominator, g.Denominator) && near(f.Previous, g.Previous)
}
