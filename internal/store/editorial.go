package store

import (
	"context"
	"time"

	"assay/internal/fact"
	"assay/internal/payment"
	"assay/internal/task"
)

// Editorial is what the operator has decided about tasks and payment networks.
type Editorial struct {
	TaskRules []task.Rule       `json:"taskRules,omitempty"`
	Owned     []fact.ID         `json:"owned,omitempty"` // the operator's own products
	Networks  []payment.Network `json:"networks,omitempty"`
}

// EditorialAt gives the settings in force at t.
func (s *Store) EditorialAt(ctx context.Context, t time.Time) (Editorial, error) {
	var e Editorial
	err := s.scanOne(ctx, query{
		sql:  `SELECT settings FROM editorial_facts WHERE at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC, stored_at DESC LIMIT 1`,
		args: args{"t": t}, needs: "editorial_facts",
	}, jsonInto[Editorial]{&e})
	return e, err
}

// SetEditorial puts settings into force from now on, unless they already are.
func (s *Store) SetEditorial(ctx context.Context, e Editorial, now time.Time) error {
	current, err := s.EditorialAt(ctx, now)
	if err != nil || jsonText(current) == jsonText(e) {
		return err
	}
	return insert(ctx, s, "editorial_facts", []Editorial{e}, []column[Editorial]{
		col("at", func(*Editorial) time.Time { return fact.Moment(now) }),
		col("settings", jsonText[*Editorial]),
	})
}
