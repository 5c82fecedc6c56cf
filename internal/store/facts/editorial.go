package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/task"
	"assay/internal/store/clickhouse"
)

// Editorial is what the operator has decided about tasks and payment networks.
type Editorial struct {
	TaskRules []task.Rule       `json:"taskRules,omitempty"`
	Owned     []fact.ID         `json:"owned,omitempty"` // the operator's own products
	Networks  []payment.Network `json:"networks,omitempty"`
}

// EditorialAt gives the settings in force at t.
func (s Store) EditorialAt(ctx context.Context, t time.Time) (Editorial, error) {
	var e Editorial
	err := s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT settings FROM editorial_facts WHERE at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC, stored_at DESC LIMIT 1`,
		Args: clickhouse.Args{"t": t},
	}, clickhouse.JSONInto(&e))
	return e, err
}

// SetEditorial puts settings into force from now on, unless they already are.
func (s Store) SetEditorial(ctx context.Context, e Editorial, now time.Time) error {
	current, err := s.EditorialAt(ctx, now)
	if err != nil || clickhouse.JSONText(current) == clickhouse.JSONText(e) {
		return err
	}
	return clickhouse.Insert(ctx, s.db, "editorial_facts", []Editorial{e}, []clickhouse.Column[Editorial]{
		clickhouse.Col("at", func(*Editorial) time.Time { return fact.Moment(now) }),
		clickhouse.Col("settings", clickhouse.JSONText[*Editorial]),
	})
}
