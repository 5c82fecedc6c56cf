package main

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
)

// blockRows is the size at which the driver sends fastest.
const blockRows = 1 << 13

// probeColumns is probes in the form in which the driver takes them fastest.
type probeColumns struct {
	entity, location, method, verb, reason []string
	at                                     []time.Time
	seniority                              []int64 // may be left empty
	passed                                 []bool
	status                                 []*uint16
	latencyMs                              []*uint32
	protocols                              []uint8
}

func (c *probeColumns) add(p fact.Probe) {
	c.entity, c.at, c.location = append(c.entity, string(p.Entity)), append(c.at, p.At), append(c.location, p.Location)
	c.passed, c.status, c.latencyMs = append(c.passed, p.Passed), append(c.status, p.Status), append(c.latencyMs, p.LatencyMs)
	c.method, c.verb, c.reason = append(c.method, p.Method), append(c.verb, p.Verb), append(c.reason, p.Reason)
	c.protocols = append(c.protocols, uint8(p.Protocols))
}

// insert is a bare clickhouse-go insert of some blocks. A small one leaves the driver's buffers small.
func insert(ctx context.Context, conn driver.Conn, blocks ...probeColumns) error {
	names := "entity, at, location, passed, status, latency_ms, method, verb, reason, protocols"
	if blocks[0].seniority != nil {
		names += ", seniority"
	}
	batch, err := conn.PrepareBatch(ctx, "INSERT INTO probe_facts ("+names+")")
	if err != nil {
		return err
	}
	defer func() { _ = batch.Close() }()
	for _, c := range blocks {
		columns := []any{c.entity, c.at, c.location, c.passed, c.status, c.latencyMs, c.method, c.verb, c.reason, c.protocols, c.seniority}
		for i := range batch.Columns() {
			if err := batch.Column(i).Append(columns[i]); err != nil {
				return err
			}
		}
		if err := batch.Flush(); err != nil {
			return err
		}
	}
	return batch.Send()
}
