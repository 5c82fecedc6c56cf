package report

import (
	"time"

	"assay/internal/domain/entity"
)

// outlived tells whether the week's report needs probes from before the horizon, and so can be neither made nor revised.
// The earliest that it reads are in the windows at the start of the week before, which it is set beside.
func (w Week) outlived(horizon time.Time) bool {
	return w.Previous().Start.Add(-entity.WindowLength).Before(horizon)
}
