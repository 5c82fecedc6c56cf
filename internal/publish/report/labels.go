package report

import (
	"cmp"
	"strings"

	"assay/internal/domain/fact"
	"assay/scoring"
)

// metricWords are for the metrics whose names do not read as words.
var metricWords = map[string]string{
	"p50_ms": "median, in ms", "p95_ms": "95th percentile, in ms", "replies_402": "asked for payment", "valid": "with a valid offer",
	"invalid": "without a valid offer", "working": "passing", "gone": "deleted or unlisted", "longest_hours": "longest, in hours",
	"median_minutes": "median length, in minutes", "came": "members that came", "left": "members that left", "raised": "flags raised",
}

// Words is the metric for people to read.
func (f Figure) Words() string {
	if signal, known := scoring.SignalNamed(f.Metric); known && f.Section == movers.ID {
		return signal.Meaning
	}
	return Capitalised(cmp.Or(metricWords[f.Metric], strings.ReplaceAll(f.Metric, "_", " ")))
}

// keyInWords leaves ids, providers and indexes as they are.
func (f Figure) keyInWords() string {
	if _, err := fact.ParseID(f.Key); err == nil || f.Section == outages.ID || f.Section == indexes.ID {
		return f.Key
	}
	if name, isKind := kindNames[f.Key]; isKind {
		return strings.Replace(Capitalised(name), "X402", "x402", 1)
	}
	return Capitalised(strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(f.Key)))
}
