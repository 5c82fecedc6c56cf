package journal

import (
	"context"
	"time"

	"assay/internal/store/clickhouse"
)

// LogConnectivity notes that a location lost the network or got it back, unless that is its last entry already.
func (s Store) LogConnectivity(ctx context.Context, location string, at time.Time, cutOff bool) error {
	var was bool
	err := s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT cut_off FROM connectivity_log WHERE location = {location:String} ORDER BY at DESC LIMIT 1`,
		Args: clickhouse.Args{"location": location},
	}, &was)
	if err != nil || was == cutOff {
		return err
	}
	return clickhouse.Insert(ctx, s.db, "connectivity_log", []time.Time{at}, []clickhouse.Column[time.Time]{
		clickhouse.Col("at", func(t *time.Time) time.Time { return *t }),
		clickhouse.Col("location", func(*time.Time) string { return location }),
		clickhouse.Col("cut_off", func(*time.Time) bool { return cutOff }),
	})
}
