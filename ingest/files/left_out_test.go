package files

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

var mending = Options{Amendment: &fact.Amendment{Reason: "mended"}}

func TestAnEntityKeepsWhatARowLeavesOut(t *testing.T) {
	st := storetest.New(t)
	listed := func(times ...time.Time) (texts []string) {
		listings, err := st.Facts.ListingsAt(t.Context(), []fact.ID{"app:a"}, times...)
		require.NoError(t, err)
		for _, l := range listings {
			texts = append(texts, fmt.Sprintf("%s|%s|%s|%s|%s", l.Name, l.Description, l.URL, l.Tags, l.Status))
		}
		return texts
	}
	importText(t, st, "entities", "entity,tags,at\napp:a,y,2026-02-01\napp:a,z,2026-03-01", Options{})
	importText(t, st, "entities", "entity,name,description,url,tags,status,at\napp:a,A,About,https://a.example,x,deleted,2026-01-01\napp:a,B,,,,,2026-02-15", Options{})
	require.Equal(t, []string{"B|About|https://a.example|[z]|deleted"}, listed(importTime))
	require.Equal(t, []string{"B|About|https://a.example|[z]|deleted", "A|About|https://a.example|[y]|deleted"}, listed(january31.AddDate(0, 0, 1), importTime))

	require.Zero(t, importText(t, st, "entities", "entity,at,name,description\napp:a,2026-02-15,C,", mending).Refused)
	require.Zero(t, importText(t, st, "entities", "entity,at,url\napp:a,2026-01-01,", mending).Refused)
	require.Equal(t, []string{"C|About||[z]|deleted"}, listed(importTime))

	importText(t, st, "entities", `{"entity":"app:a","at":"2026-04-01","tags":[],"status":"active"}`, Options{})
	require.Equal(t, []string{"C|About||[]|active"}, listed(importTime))
}

func TestACorrectionKeepsWhatARowLeavesOut(t *testing.T) {
	st := storetest.New(t)
	probe := fact.Probe{
		Entity: "service:s", At: january31, Passed: true, Status: new(uint16(402)), LatencyMs: new(uint32(80)),
		Method: "x402/1", Verb: "POST", Reason: "ok", Protocols: fact.ProtocolMPP,
	}
	require.NoError(t, facts.Probes.Insert(t.Context(), st.DB, []fact.Probe{probe}))
	for _, text := range []string{"entity,at,latency_ms\nservice:s,2026-01-31,90", "entity,at,passed,reason\nservice:s,2026-01-31,no,"} {
		require.Empty(t, problemTexts(importText(t, st, "probes", text, mending)))
	}
	probe.LatencyMs, probe.Passed, probe.Reason = new(uint32(90)), false, ""
	require.Equal(t, 1, countInForce(t, st, facts.Probes, probe))
	require.Equal(t, []string{"f:2: the row has a key and no column to correct"},
		problemTexts(importText(t, st, "probes", "entity,at,passd\nservice:s,2026-01-31,yes", mending)))

	importText(t, st, "schedules", "entity,at,interval,rule\nservice:s,2026-01-31,daily,a", Options{})
	require.Empty(t, problemTexts(importText(t, st, "schedules", "entity,at,rule\nservice:s,2026-01-31,b", mending)))
	require.Equal(t, 1, countInForce(t, st, facts.Schedules, fact.Schedule{Entity: "service:s", At: january31, Interval: fact.Daily, Rule: "b"}))

	importText(t, st, "evidence", "entity,at,record_id,type,origin,source_url,claim,sample\napp:a,2026-01-31,r,vendor_reported,external,https://a.example,fast,3 runs", Options{})
	require.Empty(t, problemTexts(importText(t, st, "evidence", "entity,at,record_id,sample\napp:a,2026-01-31,r,30 runs", mending)))
	require.Equal(t, 1, countInForce(t, st, facts.Evidence, fact.Evidence{
		Entity: "app:a", At: january31, Source: fact.SourceImport, RecordID: "r", Type: fact.VendorReported, Origin: fact.OriginExternal,
		SourceURL: "https://a.example", Details: fact.EvidenceDetails{Claim: &fact.VendorReport{Claim: "fast", Sample: "30 runs"}},
	}))
}
