package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store"
)

type gauges []prometheus.Metric

// add takes labels as name, value, name, value.
func (g *gauges) add(name, help string, value float64, labels ...string) {
	named := prometheus.Labels{}
	for i := 0; i < len(labels); i += 2 {
		named[labels[i]] = labels[i+1]
	}
	*g = append(*g, prometheus.MustNewConstMetric(prometheus.NewDesc("assay_"+name, help, nil, named), prometheus.GaugeValue, value))
}

// census is what the entities of one kind add up to.
type census struct {
	entities                         int
	passed, failed, expected, missed float64
	lastChecked                      time.Time
	health                           map[entity.Health]int
}

func takeCensus(entities row.Set) map[fact.Kind]*census {
	byKind := map[fact.Kind]*census{}
	for r := range entities.Select(row.Filter{}) {
		c := byKind[r.Kind()]
		if c == nil {
			c = &census{health: map[entity.Health]int{}}
			byKind[r.Kind()] = c
		}
		c.entities++
		if !r.Measured() {
			continue
		}
		c.health[entity.Health(r.Text(row.Health))]++
		c.passed += r.Count(row.Passed)
		c.failed += r.Count(row.Failed)
		c.expected += r.Count(row.Expected)
		c.missed += r.Count(row.Missed)
		if checked := r.Time(row.LastChecked); checked.After(c.lastChecked) {
			c.lastChecked = checked
		}
	}
	return byKind
}

func (g *gauges) ofEntities(entities row.Set, now time.Time) {
	g.add("snapshot_age_seconds", "Age of the figures that this process serves.", now.Sub(entities.Moment()).Seconds())
	for k, c := range takeCensus(entities) {
		kind := string(k)
		g.add("entities", "Entities shown.", float64(c.entities), "kind", kind)
		for health, count := range c.health {
			g.add("services", "Services by their last probe.", float64(count), "kind", kind, "health", string(health))
		}
		if !c.lastChecked.IsZero() {
			g.add("window_probes", "Probes of the last 30 days.", c.passed, "kind", kind, "result", "passed")
			g.add("window_probes", "Probes of the last 30 days.", c.failed, "kind", kind, "result", "failed")
			g.add("last_probe_timestamp_seconds", "When the newest probe was made.", float64(c.lastChecked.Unix()), "kind", kind)
		}
		if c.expected > 0 {
			g.add("window_expected_checks", "Scheduled checks of the last 30 days.", c.expected, "kind", kind)
			g.add("window_missed_checks", "Scheduled checks of the last 30 days that were not made.", c.missed, "kind", kind)
		}
	}
}

func (g *gauges) ofStore(ctx context.Context, st *store.Store) error {
	lag, err := st.Generations.IngestLag(ctx)
	if err != nil {
		return err
	}
	if lag != nil {
		g.add("ingest_lag_seconds", "How long the oldest fact that is not yet in the figures has waited.", lag.Seconds())
	}
	// A ClickHouse of the operator's own may not grant its system tables.
	if health, err := st.DB.Health(ctx); err == nil {
		g.add("data_bytes", "Size of the database on disk.", float64(health.DataBytes))
		g.add("disk_free_bytes", "Room left on ClickHouse's fullest disk.", float64(health.FreeBytes))
	}
	runs, err := st.Journal.SourceRuns(ctx, "", 1)
	for _, run := range runs {
		g.add("source_outcome", "1 for how a source's newest run went.", 1, "source", run.Source, "outcome", string(run.Outcome))
		g.add("source_failures", "A source's failed runs in a row.", float64(run.Failures), "source", run.Source)
		if !run.Watermark.IsZero() {
			g.add("source_complete_timestamp_seconds", "When a source's last complete pass began.", float64(run.Watermark.Unix()), "source", run.Source)
		}
	}
	return err
}
