package rollup

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/store/facts"
)

// votesReach covers every check that can vote: a monitor's newest is less than three hours old, or it is stale.
const votesReach = 3*time.Hour + incident.FreshFor

// readVotes reads how the locations of the monitors among the services stand. No other service is checked from several at once.
func (r *windowReader) readVotes(ctx context.Context, ids []fact.ID, inputs []windowInputs) error {
	var monitors []fact.ID
	for i := range inputs {
		if schedules := inputs[i].schedules; len(schedules) > 0 && schedules[0].Rule == fact.RuleMonitor {
			monitors = append(monitors, ids[i])
		}
	}
	if len(monitors) == 0 {
		return nil
	}
	checks, err := facts.New(r.store).LastChecks(ctx, monitors, r.end.Add(-votesReach), r.end, incident.ChecksKept)
	for i, id := range ids {
		var locations incident.Locations
		for _, p := range checks[id] {
			locations.Add(incident.CheckOf(p))
		}
		inputs[i].votes = locations.Votes()
	}
	return err
}
