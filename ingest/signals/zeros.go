package signals

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/fact"
)

// These decide when zeros mean that a counter is broken. A target "should count" if its last reading was above 0,
// or if it has none and the counter is one of downloads, which are seldom 0.
const (
	outagePercent = 90 // of the targets that should count give 0
	zeroControls  = 3  // targets with the highest last readings are asked, to confirm it

	// A few small counts can all fall to 0, so there must be more at stake: one of these three.
	outageTotal        = 1000 // the sum of the last readings
	outageTargets      = 3    // targets, with
	outageTargetsTotal = 50   // this sum
	outageNewTargets   = 10   // targets without a last reading
)

// zeroTally is what one counter gave for the targets that should count.
type zeroTally struct {
	asked, zeros int
	unread       int     // zeros of targets without a last reading
	lost         float64 // the sum of the last readings of the zeros
}

func (z *zeroTally) add(last, value float64) {
	z.asked++
	if value > 0 {
		return
	}
	z.zeros++
	z.lost += last
	if last == 0 {
		z.unread++
	}
}

func (z *zeroTally) nearlyAll() bool { return z.zeros > 0 && 100*z.zeros >= outagePercent*z.asked }

func (z *zeroTally) enough() bool {
	return z.lost >= outageTotal || z.zeros >= outageTargets && z.lost >= outageTargetsTotal || z.unread >= outageNewTargets
}

// dropFalseZeros takes out of the unsaved readings the zeros of a counter that is out, and returns the outage.
func (r *round) dropFalseZeros(ctx context.Context) error {
	var outage error
	for _, name := range slices.Concat(r.collector.Counters, r.collector.Downloads) {
		signal := string(name)
		isZero := func(reading fact.Reading) bool { return reading.Signal == signal && reading.Value == 0 }
		if !slices.ContainsFunc(r.pending.Readings, isZero) {
			continue
		}
		err := r.checkCounter(ctx, signal)
		if err == nil {
			continue
		}
		outage = cmp.Or(outage, err)
		affected := map[fact.ID]bool{}
		for _, reading := range r.pending.Readings {
			affected[reading.Entity] = affected[reading.Entity] || isZero(reading)
		}
		// What is worked out from the counter, such as the points of the mentions, is 0 as well.
		r.pending.Readings = slices.DeleteFunc(r.pending.Readings, func(reading fact.Reading) bool {
			return affected[reading.Entity] && reading.Value == 0
		})
		for id, is := range affected {
			if is && !source.EndsRun(ctx, err) {
				r.note(id, attempt{At: r.attempts[id].At, Failed: true})
			}
		}
	}
	return outage
}

// checkCounter returns nil if the counter's zeros can be believed.
func (r *round) checkCounter(ctx context.Context, signal string) error {
	last, err := r.lastValues(ctx, signal)
	if err != nil {
		return err
	}
	var tally zeroTally
	for _, reading := range r.pending.Readings {
		before, known := last[reading.Entity]
		if reading.Signal == signal && (before > 0 || !known && slices.Contains(r.collector.Downloads, Name(signal))) {
			tally.add(before, reading.Value)
		}
	}
	if !tally.nearlyAll() {
		return nil
	}
	controls := slices.DeleteFunc(slices.Clone(r.targets), func(t Target) bool {
		_, justRead := r.unsaved[t.ID]
		return justRead || last[t.ID] == 0 || r.attempts[t.ID].Failing != nil
	})
	slices.SortStableFunc(controls, func(a, b Target) int { return cmp.Compare(last[b.ID], last[a.ID]) })
	for _, t := range controls[:min(len(controls), zeroControls)] {
		result, err := r.fetch(ctx, t)
		i := slices.IndexFunc(result.Readings, func(reading fact.Reading) bool { return reading.Signal == signal })
		switch {
		case i >= 0 && result.Readings[i].Value > 0:
			return nil
		case i >= 0:
			tally.add(last[t.ID], 0)
		case source.EndsRun(ctx, err):
			return err
		}
	}
	if !tally.enough() {
		return nil
	}
	return fmt.Errorf("%s is 0 for %d of %d targets that should have a count, so the counter is taken to be out and its zeros are not stored",
		signal, tally.zeros, tally.asked)
}

// lastValues gives each target's newest stored reading of a signal.
func (r *round) lastValues(ctx context.Context, signal string) (map[fact.ID]float64, error) {
	if r.stored == nil {
		var ids []fact.ID
		for _, t := range r.targets {
			ids = append(append(ids, t.ID), t.Aliases...)
		}
		readings, err := r.env.Store.Generations.ReadingsAt(ctx, ids, []time.Time{r.run.StartedAt})
		if err != nil {
			return nil, err
		}
		r.stored = readings
	}
	values := map[fact.ID]float64{}
	for _, t := range r.targets {
		for _, id := range append(slices.Clone(t.Aliases), t.ID) {
			if series := r.stored[id][signal]; len(series) > 0 {
				values[t.ID] = series[len(series)-1].Value
			}
		}
	}
	return values, nil
}
