package journal

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/notice"
	"assay/internal/store/clickhouse"
)

var (
	deliveryKeys = []clickhouse.Column[notice.Delivery]{
		clickhouse.Col("created_at", func(d *notice.Delivery) time.Time { return d.Notice.CreatedAt }),
		clickhouse.Col("notice", func(d *notice.Delivery) string { return d.Notice.ID }),
		clickhouse.Col("alert", func(d *notice.Delivery) string { return d.Notice.Alert }),
	}
	deliveryColumns = []clickhouse.Column[notice.Delivery]{
		clickhouse.Field("target", func(d *notice.Delivery) *string { return (*string)(&d.Target) }),
		clickhouse.JSONField("body", func(d *notice.Delivery) *notice.Notice { return &d.Notice }),
		clickhouse.Field("status", func(d *notice.Delivery) *string { return (*string)(&d.Status) }),
		clickhouse.Field("attempts", func(d *notice.Delivery) *uint32 { return &d.Attempts }),
		clickhouse.Field("last_attempt_at", func(d *notice.Delivery) **time.Time { return &d.LastAttemptAt }),
		clickhouse.Field("next_attempt_at", func(d *notice.Delivery) **time.Time { return &d.NextAttemptAt }),
		clickhouse.Field("outcome", func(d *notice.Delivery) *string { return &d.Outcome }),
	}
)

// SaveDeliveries stores how far they have got. A row never takes a delivery back to an earlier state, so it is safe to repeat.
func (s Store) SaveDeliveries(ctx context.Context, deliveries ...notice.Delivery) error {
	return clickhouse.Insert(ctx, s.db, "alert_outbox", deliveries, slices.Concat(deliveryKeys, deliveryColumns))
}

// DeliveryQuery picks deliveries. An empty field asks nothing.
type DeliveryQuery struct {
	Alert  string
	Status notice.Status
	// AfterNotice and AfterTarget name the last delivery of the page before.
	AfterNotice string
	AfterTarget notice.Target
	Limit       int
}

// Deliveries lists them newest first. The ids of notices rise with their times.
func (s Store) Deliveries(ctx context.Context, q DeliveryQuery) ([]notice.Delivery, error) {
	return clickhouse.SelectColumns(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(deliveryColumns) + ` FROM alert_outbox FINAL
			WHERE {alert:String} IN ('', alert) AND {status:String} IN ('', status)
				AND ({notice:String} = '' OR (notice, CAST(target, 'String')) < ({notice:String}, {target:String}))
			ORDER BY notice DESC, target DESC LIMIT {limit:UInt32}`,
		Args: clickhouse.Args{"alert": q.Alert, "status": string(q.Status), "notice": q.AfterNotice, "target": string(q.AfterTarget), "limit": q.Limit},
	}, deliveryColumns)
}
