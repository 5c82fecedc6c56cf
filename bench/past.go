package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"assay/bench/internal/requests"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// pastLookups is how many each side makes, one at a time.
const pastLookups = 200

// measurePast asks for one service's window at a moment of the last ten days. No moment is asked for twice.
func (s *testbed) measurePast(ctx context.Context) error {
	return s.serving(ctx, func(target requests.Target) error {
		var ours, theirs []time.Duration
		for range pastLookups {
			id := s.world.Services[rand.IntN(len(s.world.Services))]
			t := fact.Moment(s.world.End.Add(-rand.N(10 * 24 * time.Hour)))
			began := time.Now()
			got, err := pastWindow(ctx, target, id, t)
			if err != nil {
				return err
			}
			between := time.Now()
			want, err := s.rawWindow(ctx, id, t)
			ours, theirs = append(ours, between.Sub(began)), append(theirs, time.Since(between))
			if err != nil {
				return err
			}
			if got != want {
				return fmt.Errorf("%s at %s: Assay has %+v and the plain query %+v", id, t, got, want)
			}
		}
		s.results.compare("one entity at a past moment, the median", milliseconds, medianMs(ours), medianMs(theirs))
		return nil
	})
}

type windowFigures struct{ Passed, Failed, LatencyP95Ms uint32 }

func pastWindow(ctx context.Context, target requests.Target, id fact.ID, t time.Time) (windowFigures, error) {
	text, err := requests.Ask(ctx, target, fmt.Sprintf(
		`{entity(id:%q,asOf:%q){id name availability{health passed failed missed passRate latencyP50Ms latencyP95Ms lastCheckedAt}}}`, id, t.Format(time.RFC3339Nano)))
	var reply struct {
		Data struct {
			Entity struct{ Availability windowFigures }
		}
	}
	if err == nil {
		err = json.Unmarshal(text, &reply)
	}
	return reply.Data.Entity.Availability, err
}

// rawWindow is one query of the probes alone: it has no name, schedule, correction or alias.
func (s *testbed) rawWindow(ctx context.Context, id fact.ID, t time.Time) (w windowFigures, err error) {
	var (
		hours     uint64
		last      time.Time
		latencies []uint32
	)
	err = s.conn.QueryRow(ctx, `
		SELECT toUInt32(countIf(passed)), toUInt32(countIf(NOT passed)), quantilesExact(0.5, 0.95)(latency_ms), uniqExact(toStartOfHour(at)), max(at)
		FROM probe_facts FINAL WHERE entity_hash = ? AND at > fromUnixTimestamp64Milli(?) AND at <= fromUnixTimestamp64Milli(?)`,
		id.Hash(), t.Add(-entity.WindowLength).UnixMilli(), t.UnixMilli()).Scan(&w.Passed, &w.Failed, &latencies, &hours, &last)
	if len(latencies) == 2 {
		w.LatencyP95Ms = latencies[1]
	}
	return w, err
}

func medianMs(all []time.Duration) float64 {
	slices.Sort(all)
	return all[len(all)/2].Seconds() * 1000
}
