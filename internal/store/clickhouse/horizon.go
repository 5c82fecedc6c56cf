package clickhouse

import (
	"context"
	"time"
)

// HorizonLag is how long a process can take to notice that the horizon has moved.
const HorizonLag = 10 * time.Second

// Horizon says how far probes have been given up. Both times are Mondays, or zero while none has been.
type Horizon struct {
	At     time.Time // a probe before it can be neither stored, corrected nor read
	Sealed time.Time // the rollup before it is final, and its probes may be gone; never after At
}

type horizonReading struct {
	Horizon
	readAt time.Time
}

// Horizon is read at most once in a HorizonLag, since most queries of probes need it.
func (db *DB) Horizon(ctx context.Context) (Horizon, error) {
	if last := db.horizon.Load(); last != nil && time.Since(last.readAt) < HorizonLag {
		return last.Horizon, nil
	}
	reading := horizonReading{readAt: time.Now()}
	var at, sealed int64
	err := db.ScanOne(ctx, Query{SQL: `SELECT toInt64(max(horizon)), toInt64(maxIf(horizon, sealed)) FROM probe_horizons`}, &at, &sealed)
	if err != nil {
		return Horizon{}, err
	}
	reading.At = dayNumbered(at)
	reading.Sealed = dayNumbered(sealed)
	db.horizon.Store(&reading)
	return reading.Horizon, nil
}

// ForgetHorizon has the next call of Horizon read it again.
func (db *DB) ForgetHorizon() { db.horizon.Store(nil) }

func dayNumbered(from1970 int64) time.Time {
	if from1970 == 0 {
		return time.Time{}
	}
	return time.Unix(from1970*24*60*60, 0).UTC()
}
