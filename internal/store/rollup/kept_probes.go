package rollup

import (
	"context"
	"math"
	"time"

	"assay/internal/domain/incident"
	"assay/internal/store/clickhouse"
)

// probesPerSlice bounds the memory that insertKept takes.
const probesPerSlice = 1_000_000

// insertKept picks, of each service's trail before a Monday, what the scheduler, the feed, incidents and outages still need:
// the first probe, the last pass, the moments before and at the start of a lasting outage, and the last few of each location.
// Failures come last within a moment and decide it, so a probe is kept with the rest of its moment.
const insertKept = `
	INSERT INTO kept_probes (horizon, entity, at, location, passed, status, latency_ms, method, verb, reason, protocols, stored_at, checks, failures)
	SELECT toDate({until:DateTime64(3, 'UTC')}), id, piece[1].1, piece[1].3, NOT piece[1].2, piece[1].4, piece[1].5, piece[1].6, piece[1].7, piece[1].8,
		piece[1].9, piece[1].10, arraySum(piece.11), arraySum(piece.12)
	FROM (
		WITH sorted.1 AS moments,
			arrayLast((moment, failed) -> NOT failed, moments, sorted.2) AS last_pass,
			arrayLast((moment, failed, following) -> NOT failed AND moment != following, moments, sorted.2, arrayShiftLeft(moments, 1)) AS last_up,
			arrayFirst(moment -> moment > last_up, moments) AS first_down,
			arrayReverse(arrayEnumerateUniq(arrayReverse(sorted.3))) AS ages,
			arrayMap((moment, age) -> age <= {newest:UInt32} OR moment = last_pass OR moment = last_up OR moment = first_down, moments, ages) AS needed
		SELECT id, arraySplit((probe, kept_moment) -> probe.1 = kept_moment, sorted, arrayFill((moment, keep) -> keep, moments, needed)) AS pieces
		FROM (
			SELECT CAST(any(entity), 'String') AS id, arraySort(probe -> (probe.1, probe.2, probe.3), groupArray((
				at, NOT passed, CAST(location, 'String'), status, latency_ms, CAST(method, 'String'), CAST(verb, 'String'), CAST(reason, 'String'),
				protocols, stored_at, checks, failures))) AS sorted
			FROM probe_trail_in_force
			WHERE at < {until:DateTime64(3, 'UTC')} AND entity_hash BETWEEN {first_hash:UInt64} AND {last_hash:UInt64}
			GROUP BY entity_hash
		)
	)
	ARRAY JOIN pieces AS piece`

// insertCorrected keeps the originals of a span's corrected probes, since a correction is shown with what it changed.
const insertCorrected = `
	INSERT INTO corrected_probes (entity, at, location, passed, status, latency_ms, method, verb, reason, protocols)
	SELECT entity, at, location, passed, status, latency_ms, method, verb, reason, protocols FROM probe_facts FINAL
	WHERE ` + clickhouse.InSpan + `
		AND (entity_hash, at, location) IN (SELECT entity_hash, at, key_parts[1] FROM correction_facts WHERE fact = 'probe')`

// keepProbes stores the trail as it will be once the weeks before until are sealed. They have about so many probes.
func (s Store) keepProbes(ctx context.Context, until time.Time, probes uint64) error {
	width := math.MaxUint64 / (probes/probesPerSlice + 1)
	for first := uint64(0); ; first += width + 1 {
		last := first + min(width, math.MaxUint64-first)
		args := clickhouse.Args{"until": until, "newest": incident.ChecksKept, "first_hash": first, "last_hash": last}
		if err := s.db.Exec(ctx, clickhouse.Query{SQL: insertKept, Args: args}); err != nil || last == math.MaxUint64 {
			return err
		}
	}
}
