// Package incidents keeps the stored incidents equal to what the probes say.
//
// It follows the probes by when they were stored, and computes a service's incidents again from its earliest new one.
// So late, imported and corrected probes need no other path, and a step can be repeated. It does not wait for the refresher,
// which is what lets an alert follow a check at once.
package incidents

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/platform/lease"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

const (
	leaseLength     = 8 * time.Second
	checkpointEvery = time.Minute
	// Services are computed together if their new checks begin within batchSpan, or within an eighth of their age,
	// so that none is read much further back than it needs.
	servicesPerBatch, batchSpan, ageShare = 4000, time.Hour, 8
	// recentChecks is how far back the checks before a new one are looked for first.
	recentChecks = 2 * incident.FreshFor
)

// Tracker writes the incidents. Several may run at once, to no harm and no use.
type Tracker struct {
	Store *store.Store
	// Woken ends the pause between two steps, and Changed is raised after a step that changed an incident. Both may be nil.
	Woken, Changed wait.Signal

	watermark, saved time.Time
	unsaved          bool // it has read probes since the checkpoint
}

// Run tracks whenever this process can get the lease, until ctx ends. The pause is how long another process's probes can wait.
func (t *Tracker) Run(ctx context.Context, client *redis.Client, pause time.Duration, log zerolog.Logger) {
	lease.Repeat(ctx, client, lease.Job{Name: "incidents", Length: leaseLength, Every: pause, Woken: t.Woken, Step: t.Advance}, log)
}

// Advance takes in every probe that is stored.
func (t *Tracker) Advance(ctx context.Context) (err error) {
	now, mark, err := t.Store.DB.Watermark(ctx)
	if err == nil && now.Sub(t.watermark) > checkpointEvery { // another process may have gone on meanwhile
		t.saved, err = t.Store.Journal.IncidentCheckpoint(ctx)
		t.watermark = slices.MaxFunc([]time.Time{t.watermark, t.saved}, time.Time.Compare)
	}
	if err != nil {
		return err
	}
	// It reads beyond the watermark, which a long insert holds back, and reads that part again next time.
	arrived, err := t.Store.Facts.NewChecksWithin(ctx, clickhouse.Stored{After: t.watermark, UpTo: now.Add(time.Hour)})
	if err != nil {
		return err
	}
	for _, batch := range slices.Backward(batches(arrived, now)) { // the newest first, so that an import delays no alert
		if err := t.recompute(ctx, batch, now); err != nil {
			return err
		}
	}
	t.unsaved = t.unsaved || len(arrived) > 0
	if t.unsaved && mark.Sub(t.saved) >= checkpointEvery {
		if err := t.Store.Journal.SaveIncidentCheckpoint(ctx, mark); err != nil {
			return err
		}
		t.saved, t.unsaved = mark, false
	}
	t.watermark = mark
	return nil
}

// batches each lie in one stretch of the table, which spares an import reading every granule many times.
func batches(byEarliest []facts.NewChecks, now time.Time) (all [][]facts.NewChecks) {
	for len(byEarliest) > 0 {
		first := byEarliest[0].Earliest
		until := first.Add(max(batchSpan, now.Sub(first)/ageShare))
		alike := byEarliest[:sort.Search(len(byEarliest), func(i int) bool { return !byEarliest[i].Earliest.Before(until) })]
		byEarliest = byEarliest[len(alike):]
		slices.SortFunc(alike, func(a, b facts.NewChecks) int { return cmp.Compare(a.Hash, b.Hash) })
		all = slices.AppendSeq(all, slices.Chunk(alike, servicesPerBatch))
	}
	return all
}

func (t *Tracker) recompute(ctx context.Context, batch []facts.NewChecks, now time.Time) error {
	since := slices.MinFunc(batch, func(a, b facts.NewChecks) int { return a.Earliest.Compare(b.Earliest) }).Earliest
	stored, err := t.Store.Journal.UnresolvedBefore(ctx, clickhouse.Mapped(batch, func(n facts.NewChecks) fact.ID { return n.Entity }), since)
	if err != nil {
		return err
	}
	var ids []fact.ID
	replays := map[fact.ID]*incident.Replay{}
	for _, arrived := range batch {
		if id := arrived.Entity; mayChange(arrived, stored[id]) {
			ids = append(ids, id)
			replays[id] = incident.NewReplay(id, since, stored[id])
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := t.addChecksBefore(ctx, ids, since, replays); err != nil {
		return err
	}
	if err := t.Store.Facts.EachCheckSince(ctx, ids, since, func(id fact.ID, c incident.Check) { replays[id].Add(c) }); err != nil {
		return err
	}
	var changes []incident.Incident
	for _, id := range ids {
		changes = append(changes, replays[id].Changes()...)
	}
	if len(changes) == 0 {
		return nil
	}
	defer t.Changed.Raise()
	return t.Store.Journal.SaveIncidents(ctx, changes, now)
}

// mayChange is false for what most checks are: passes of a service that is up, and failures of one that is down.
func mayChange(arrived facts.NewChecks, stored []incident.Incident) bool {
	if len(stored) == 0 {
		return arrived.Failed
	}
	return arrived.Passed || !stored[0].Open() || !stored[0].OpenedAt.Before(arrived.Earliest)
}

// addChecksBefore reads a service's whole history only if it has no recent check.
func (t *Tracker) addChecksBefore(ctx context.Context, ids []fact.ID, since time.Time, replays map[fact.ID]*incident.Replay) error {
	for _, reach := range []time.Time{since.Add(-recentChecks), fact.Earliest.Add(-time.Millisecond)} {
		checks, err := t.Store.Facts.LastChecks(ctx, ids, reach, since.Add(-time.Millisecond), incident.ChecksKept)
		if err != nil {
			return err
		}
		for id, probes := range checks {
			for _, p := range probes {
				replays[id].Add(incident.CheckOf(p))
			}
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id fact.ID) bool { return len(checks[id]) > 0 })
		if len(ids) == 0 {
			break
		}
	}
	return nil
}
