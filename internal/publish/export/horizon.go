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
	if err := db.Run(ctx, analyst.Query{SQL: analytics.HorizonSeconds, Format: "TSV"}, &text); err != nil {
		return table, err
	}
	var seconds int64
	if err := json.Unmarshal(text.Bytes(), &seconds); err != nil || seconds == 0 {
		return table, err
	}
	return table.From(time.Unix(seconds, 0).UTC())
}
