// Package rebalance chooses each index's members on Mondays, and keeps the log of those choices.
package rebalance

import (
	"context"
	"reflect"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
	"assay/scoring"
)

const (
	// MaxWeeks is how many rebalances one call reaches.
	MaxWeeks = 53

	// logDelay lets the facts dated just before a rebalance arrive.
	logDelay = 5 * time.Minute
)

// Log reads the logged rebalances, and first logs any that are due and missing. It keeps no state.
type Log struct {
	Market market.Market
}

func (l Log) journal() journal.Store { return l.Market.Deriver.Store.Journal }

// lastDue is the newest Monday that may be logged.
func (l Log) lastDue() time.Time { return scoring.LastRebalance(l.Market.Clock.Now().Add(-logDelay)) }

func firstMonday(last time.Time, weeks int) time.Time {
	return last.Add(-time.Duration(min(weeks, MaxWeeks)-1) * scoring.RebalanceEvery)
}

// rebalancesInForce gives every index's last rebalance at or before t. One that is not due yet is computed and not logged.
func (l Log) rebalancesInForce(ctx context.Context, t time.Time) (week []fact.Rebalance, err error) {
	monday := scoring.LastRebalance(t)
	if !monday.After(l.lastDue()) {
		return l.logged(ctx, monday, monday)
	}
	err = oneAtATime(ctx, func() (err error) {
		week, err = (&chooser{market: l.Market}).choose(ctx, monday, false)
		return err
	})
	return week, err
}

// logged gives the rebalances of the Mondays from first to last that are due, oldest first.
// It logs those that were never computed. A Monday on which no entity had a score has none.
func (l Log) logged(ctx context.Context, first, last time.Time) ([]fact.Rebalance, error) {
	if due := l.lastDue(); last.After(due) {
		last = due
	}
	all, err := l.journal().Rebalances(ctx, first, last)
	if mondays := int(last.Sub(first)/scoring.RebalanceEvery) + 1; err != nil || len(all) >= mondays*len(scoring.Indexes()) {
		return all, err
	}
	missing, err := l.neverComputed(ctx, first, last)
	if err != nil {
		return nil, err
	}
	c := &chooser{market: l.Market}
	for _, monday := range missing {
		err := oneAtATime(ctx, func() error {
			// Another request may have computed it meanwhile.
			computed, err := l.journal().RebalanceCutOffs(ctx, monday, monday)
			if err != nil || len(computed) > 0 {
				return err
			}
			return c.log(ctx, monday)
		})
		if err != nil {
			return nil, err
		}
	}
	return l.journal().Rebalances(ctx, first, last)
}

func (l Log) neverComputed(ctx context.Context, first, last time.Time) ([]time.Time, error) {
	computed, err := l.journal().RebalanceCutOffs(ctx, first, last)
	var missing []time.Time
	for monday := first; !monday.After(last); monday = monday.Add(scoring.RebalanceEvery) {
		if !slices.ContainsFunc(computed, func(c journal.RebalanceCutOff) bool { return c.Monday.Equal(monday) }) {
			missing = append(missing, monday)
		}
	}
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	began, err := l.journal().ScoresBegin(ctx)
	return slices.DeleteFunc(missing, func(monday time.Time) bool { return began == nil || began.After(monday) }), err
}

// CatchUp logs the rebalances that have fallen due since the last one logged.
func (l Log) CatchUp(ctx context.Context) error {
	due := l.lastDue()
	last, err := l.journal().LastRebalanceLogged(ctx)
	if err != nil || last != nil && !last.Before(due) {
		return err
	}
	weeks := 1
	if last != nil {
		weeks = int(due.Sub(*last) / scoring.RebalanceEvery)
	}
	_, err = l.logged(ctx, firstMonday(due, weeks), due)
	return err
}

// Revise computes again the Mondays with from ≤ at ≤ to that late facts bear on, and logs a revision of each
// rebalance that differs. It tells whether there was such a Monday.
func (l Log) Revise(ctx context.Context, from, to time.Time) (outdated bool, err error) {
	computed, err := l.journal().RebalanceCutOffs(ctx, from, to)
	if err != nil {
		return false, err
	}
	c := &chooser{market: l.Market}
	for _, last := range computed {
		late, err := l.journal().RebalanceOutdated(ctx, last)
		if late {
			outdated = true
			err = oneAtATime(ctx, func() error { return c.log(ctx, last.Monday) })
		}
		if err != nil {
			return outdated, err
		}
	}
	return outdated, nil
}

// Rebuild is Revise for every Monday that was ever computed, late facts or none.
func (l Log) Rebuild(ctx context.Context) error {
	computed, err := l.journal().RebalanceCutOffs(ctx, fact.Earliest, l.lastDue())
	c := &chooser{market: l.Market}
	for i := 0; i < len(computed) && err == nil; i++ {
		err = oneAtATime(ctx, func() error { return c.log(ctx, computed[i].Monday) })
	}
	return err
}

// computing lets one Monday be worked out at a time, since that scores every entity.
var computing = make(chan struct{}, 1)

func oneAtATime(ctx context.Context, work func() error) error {
	select {
	case computing <- struct{}{}:
		defer func() { <-computing }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// chooser computes Mondays in rising order, from the facts alone. It keeps the last, which the next is compared with.
type chooser struct {
	market market.Market
	cutOff time.Time // from before its first read
	last   *snapshot.Snapshot
}

// choose gives nothing for a Monday on which no entity had a score, unless evenIfEmpty.
func (c *chooser) choose(ctx context.Context, monday time.Time, evenIfEmpty bool) ([]fact.Rebalance, error) {
	then, err := c.market.ScoredAt(ctx, monday)
	if err != nil {
		return nil, err
	}
	if ranked, err := then.Count(ctx, market.Ranked("")); err != nil || ranked == 0 && !evenIfEmpty {
		return nil, err
	}
	before := monday.Add(-scoring.RebalanceEvery)
	earlier := weekBefore{scored: c.last}
	if c.last == nil || !c.last.At.Equal(before) {
		if earlier.scored, err = c.market.ScoredAt(ctx, before); err != nil {
			return nil, err
		}
	}
	logged, err := c.market.Deriver.Store.Journal.Rebalances(ctx, before, before)
	if err != nil {
		return nil, err
	}
	if underEarlierMethod(logged) {
		earlier.published = logged
	}
	c.last = then
	week := choose(then, earlier)
	return week, explainWeek(ctx, c.market, week, then)
}

// underEarlierMethod tells whether a Monday's rebalances can no longer be computed again. They then stay as they were published.
func underEarlierMethod(logged []fact.Rebalance) bool {
	return slices.ContainsFunc(logged, func(r fact.Rebalance) bool { return r.Method != scoring.MethodVersion })
}

// log makes a Monday's log agree with the facts.
func (c *chooser) log(ctx context.Context, monday time.Time) (err error) {
	st := c.market.Deriver.Store
	if c.cutOff.IsZero() {
		if _, c.cutOff, err = st.DB.Watermark(ctx); err != nil {
			return err
		}
	}
	logged, err := st.Journal.Rebalances(ctx, monday, monday)
	if err != nil {
		return err
	}
	if underEarlierMethod(logged) {
		return st.Journal.SaveRebalanceCutOff(ctx, journal.RebalanceCutOff{Monday: monday, CutOff: c.cutOff})
	}
	week, err := c.choose(ctx, monday, len(logged) > 0)
	if err != nil {
		return err
	}
	if err := st.Journal.LogRebalances(ctx, revisionsOf(logged, week)); err != nil {
		return err
	}
	// Another process may have taken the same numbers. The cut-off is then its to set.
	logged, err = st.Journal.Rebalances(ctx, monday, monday)
	if err != nil || len(revisionsOf(logged, week)) > 0 {
		return err
	}
	return st.Journal.SaveRebalanceCutOff(ctx, journal.RebalanceCutOff{Monday: monday, CutOff: c.cutOff})
}

// revisionsOf numbers those of a week's rebalances that the log lacks or has otherwise.
func revisionsOf(logged, week []fact.Rebalance) []fact.Rebalance {
	var revisions []fact.Rebalance
	for _, r := range week {
		if last := ofIndex(logged, r.Index); len(last) > 0 {
			if sameChoice(last[0], r) {
				continue
			}
			r.Revision = last[0].Revision + 1
		}
		revisions = append(revisions, r)
	}
	return revisions
}

func sameChoice(a, b fact.Rebalance) bool {
	return slices.Equal(a.Members, b.Members) && slices.Equal(a.Scores, b.Scores) && slices.Equal(a.Came, b.Came) && slices.Equal(a.Left, b.Left) &&
		slices.EqualFunc(a.Moves, b.Moves, sameMove)
}

// sameMove leaves out the wording, which may differ between builds.
func sameMove(a, b fact.IndexMove) bool {
	a.Explanation = b.Explanation
	return reflect.DeepEqual(a, b)
}
