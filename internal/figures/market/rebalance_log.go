package market

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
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

// lastDue is the newest Monday that may be logged.
func (m Market) lastDue() time.Time { return scoring.LastRebalance(m.Clock.Now().Add(-logDelay)) }

func firstMonday(last time.Time, weeks int) time.Time {
	return last.Add(-time.Duration(min(weeks, MaxWeeks)-1) * scoring.RebalanceEvery)
}

// rebalancesInForce gives every index's last rebalance at or before t. One that is not due yet is computed and not logged.
func (m Market) rebalancesInForce(ctx context.Context, t time.Time) (week []journal.Rebalance, err error) {
	monday := scoring.LastRebalance(t)
	if !monday.After(m.lastDue()) {
		return m.logged(ctx, monday, monday)
	}
	err = oneAtATime(ctx, func() (err error) {
		week, err = (&chooser{market: m}).choose(ctx, monday, false)
		return err
	})
	return week, err
}

// logged gives the rebalances of the Mondays from first to last that are due, oldest first.
// It logs those that were never computed. A Monday on which no entity had a score has none.
func (m Market) logged(ctx context.Context, first, last time.Time) ([]journal.Rebalance, error) {
	if due := m.lastDue(); last.After(due) {
		last = due
	}
	all, err := m.Deriver.Store.Journal.Rebalances(ctx, first, last)
	if mondays := int(last.Sub(first)/scoring.RebalanceEvery) + 1; err != nil || len(all) >= mondays*len(scoring.Indexes()) {
		return all, err
	}
	missing, err := m.neverComputed(ctx, first, last)
	if err != nil {
		return nil, err
	}
	c := &chooser{market: m}
	for _, monday := range missing {
		err := oneAtATime(ctx, func() error {
			// Another request may have computed it meanwhile.
			computed, err := m.Deriver.Store.Journal.RebalanceCutOffs(ctx, monday, monday)
			if err != nil || len(computed) > 0 {
				return err
			}
			return c.log(ctx, monday)
		})
		if err != nil {
			return nil, err
		}
	}
	return m.Deriver.Store.Journal.Rebalances(ctx, first, last)
}

func (m Market) neverComputed(ctx context.Context, first, last time.Time) ([]time.Time, error) {
	computed, err := m.Deriver.Store.Journal.RebalanceCutOffs(ctx, first, last)
	var missing []time.Time
	for monday := first; !monday.After(last); monday = monday.Add(scoring.RebalanceEvery) {
		if !slices.ContainsFunc(computed, func(c journal.RebalanceCutOff) bool { return c.Monday.Equal(monday) }) {
			missing = append(missing, monday)
		}
	}
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	began, err := m.Deriver.Store.Journal.ScoresBegin(ctx)
	return slices.DeleteFunc(missing, func(monday time.Time) bool { return began == nil || began.After(monday) }), err
}

// CatchUp logs the rebalances that have fallen due since the last one logged.
func (m Market) CatchUp(ctx context.Context) error {
	due := m.lastDue()
	last, err := m.Deriver.Store.Journal.LastRebalanceLogged(ctx)
	if err != nil || last != nil && !last.Before(due) {
		return err
	}
	weeks := 1
	if last != nil {
		weeks = int(due.Sub(*last) / scoring.RebalanceEvery)
	}
	_, err = m.logged(ctx, firstMonday(due, weeks), due)
	return err
}

// Revise computes again the Mondays with from ≤ at ≤ to that late facts bear on, and logs a revision of each
// rebalance that differs. It tells whether there was such a Monday.
func (m Market) Revise(ctx context.Context, from, to time.Time) (outdated bool, err error) {
	computed, err := m.Deriver.Store.Journal.RebalanceCutOffs(ctx, from, to)
	if err != nil {
		return false, err
	}
	c := &chooser{market: m}
	for _, last := range computed {
		late, err := m.Deriver.Store.Journal.RebalanceOutdated(ctx, last)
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
func (m Market) Rebuild(ctx context.Context) error {
	computed, err := m.Deriver.Store.Journal.RebalanceCutOffs(ctx, fact.Earliest, m.lastDue())
	c := &chooser{market: m}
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
	market Market
	cutOff time.Time // from before its first read
	last   []journal.Rebalance
}

// choose gives nothing for a Monday on which no entity had a score, unless evenIfEmpty.
func (c *chooser) choose(ctx context.Context, monday time.Time, evenIfEmpty bool) ([]journal.Rebalance, error) {
	then, err := c.market.scoredAt(ctx, monday)
	if err != nil || !evenIfEmpty && len(then.List([]snapshot.Condition{ranked}, snapshot.Order{})) == 0 {
		return nil, err
	}
	if before := monday.Add(-scoring.RebalanceEvery); len(c.last) == 0 || !c.last[0].At.Equal(before) {
		earlier, err := c.market.scoredAt(ctx, before)
		if err != nil {
			return nil, err
		}
		c.last = choose(earlier, nil)
	}
	c.last = choose(then, c.last)
	return c.last, nil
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
func revisionsOf(logged, week []journal.Rebalance) []journal.Rebalance {
	var revisions []journal.Rebalance
	for _, r := range week {
		if last := only(logged, r.Index); len(last) > 0 {
			if sameChoice(last[0], r) {
				continue
			}
			r.Revision = last[0].Revision + 1
		}
		revisions = append(revisions, r)
	}
	return revisions
}

func sameChoice(a, b journal.Rebalance) bool {
	return slices.Equal(a.Members, b.Members) && slices.Equal(a.Scores, b.Scores) && slices.Equal(a.Came, b.Came) && slices.Equal(a.Left, b.Left)
}
