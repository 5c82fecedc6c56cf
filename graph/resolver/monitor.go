package resolver

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// Source is one that this build can run.
type Source struct {
	Name         string
	On, Internal bool
}

func (r queryResolver) Status(ctx context.Context) (*model.MonitorStatus, error) {
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	// The rest is in memory, so that the figures' age can be asked for while ClickHouse is away.
	var runs []fact.SourceRun
	if slices.Contains(graphql.CollectAllFields(ctx), "sources") {
		runs, err = r.Store.Journal.SourceRuns(ctx, "", 1)
	}
	type key struct{}
	status := snapshot.Memo(snap, key{}, func() model.MonitorStatus { return checkStatus(snap) })
	status.DataAgeSeconds = int(r.Clock.Since(snap.At).Seconds())
	status.Sources, status.ChecksOn = convertAll(runs, r.sourceStatus), r.Config.ProbesOn()
	for _, source := range r.Sources {
		if !source.On {
			status.SourcesOff = append(status.SourcesOff, source.Name)
		}
	}
	return &status, err
}

func checkStatus(snap *snapshot.Snapshot) model.MonitorStatus {
	status := model.MonitorStatus{DataAsOf: snap.At}
	overdueBefore := map[string]time.Time{}
	for _, interval := range fact.Intervals {
		if interval != fact.Never {
			overdueBefore[strings.ToUpper(string(interval))] = interval.AddSlots(snap.At, -1)
		}
	}
	var (
		expected, missed int
		newest           time.Time
	)
	for service := range snap.Select(row.Filter{}.Services()) {
		last := service.Time(row.LastChecked)
		if last.After(newest) {
			newest, status.LastCheckedAt = last, &newest
		}
		if slots, scheduled := service.Figure(row.Expected); scheduled {
			expected, missed = expected+int(slots), missed+int(service.Count(row.Missed))
			status.ExpectedChecks, status.MissedChecks = &expected, &missed
		}
		if limit, checked := overdueBefore[service.Text(row.Interval)]; checked {
			status.Scheduled++
			if last.Before(limit) {
				status.Backlog++
			}
		}
	}
	return status
}

func (r *Resolver) sourceStatus(run fact.SourceRun) model.SourceStatus {
	status := model.SourceStatus{
		Name: run.Source, Outcome: run.Outcome, Problem: model.OrNull(run.Problem), StartedAt: run.StartedAt, UpdatedAt: run.UpdatedAt,
		Read: int(run.Read), Stored: int(run.Stored), SetAside: int(run.SetAside), //nolint:gosec // counts of one bounded run
		FailingTargets: run.Failing, Internal: slices.ContainsFunc(r.Sources, func(s Source) bool { return s.Name == run.Source && s.Internal }),
	}
	if run.Outcome != fact.RunRunning && run.Outcome != fact.RunNotConfigured {
		status.NextAt = &run.NextAt
	}
	if !run.Watermark.IsZero() {
		status.CompleteAsOf = &run.Watermark
	}
	return status
}

func (r queryResolver) Stats(ctx context.Context, asOf *time.Time) ([]model.KindStats, error) {
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	counts, err := r.Store.Facts.CheckCounts(ctx, snap.At.Add(-24*time.Hour), snap.At)
	byKind := map[fact.Kind]model.KindStats{}
	for _, c := range counts {
		byKind[fact.ID(c.Prefix).Kind()] = model.KindStats{Checked24h: int(c.Services), Passed24h: int(c.Passed), Failed24h: int(c.Failed)}
	}
	type key struct{}
	shown := snapshot.ProfileMemo(snap, key{}, func() map[fact.Kind]int {
		shown := map[fact.Kind]int{}
		for e := range snap.Select(row.Filter{}) {
			shown[e.Kind()]++
		}
		return shown
	})
	return convertAll(slices.DeleteFunc(slices.Clone(fact.Kinds), fact.Kind.Scored), func(kind fact.Kind) model.KindStats {
		stats := byKind[kind]
		stats.Kind, stats.Services = kind, shown[kind]
		return stats
	}), err
}
