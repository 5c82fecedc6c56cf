package analytics

import (
	"maps"
	"strconv"
	"time"

	"assay/internal/store/facts"
)

// HorizonSeconds is a query of the horizon as a Unix time, which is 0 while every probe is kept.
const HorizonSeconds = `SELECT toUnixTimestamp(toDateTime(max(horizon), 'UTC')) AS seconds FROM probe_horizons`

// ReadsProbes tells whether the export depends on the horizon.
func (e Export) ReadsProbes() bool { return e.probes != nil || e.ofPastWindows() }

func (e Export) ofPastWindows() bool { return e.View != nil && e.View.Name == "windows_as_of" }

// From gives a facts.RemovedError if the export asks for a time before the horizon.
// One that asks for no time begins there, since the corrections of removed probes remain.
func (e Export) From(horizon time.Time) (Export, error) {
	switch {
	case e.ofPastWindows():
		return e, facts.CheckWindow(e.View.To, horizon)
	case e.probes == nil || !e.probes.From.Before(horizon):
		return e, nil
	case !e.probes.Unbounded:
		return e, &facts.RemovedError{Horizon: horizon, So: "from must be that day or later"}
	}
	e.Parameters = maps.Clone(e.Parameters)
	e.Parameters["from"] = strconv.FormatInt(horizon.UnixMilli(), 10)
	return e, nil
}
