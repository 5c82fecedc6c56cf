package export

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"assay/internal/store/analyst"
	"assay/internal/store/analytics"
)

// fromHorizon refuses an export that needs removed probes.
func fromHorizon(ctx context.Context, db Runner, table analytics.Export) (analytics.Export, error) {
	if !table.ReadsProbes() {
		return table, nil
	}
	var text bytes.Buffer
	if err := db.Run(ctx, analyst.Query{SQL: analytics.HorizonSeconds, Format: "JSONEachRow"}, &text); err != nil {
		return table, err
	}
	var horizon struct{ Seconds int64 }
	if err := json.Unmarshal(text.Bytes(), &horizon); err != nil || horizon.Seconds == 0 {
		return table, err
	}
	return table.From(time.Unix(horizon.Seconds, 0).UTC())
}
