package journal

import (
	"context"

	"assay/internal/domain/notice"
	"assay/internal/store/clickhouse"
)

// SaveAlertStates stores each under its revision. The highest stands.
func (s Store) SaveAlertStates(ctx context.Context, states []*notice.State) error {
	return clickhouse.Insert(ctx, s.db, "alert_states", states, []clickhouse.Column[*notice.State]{
		clickhouse.Col("alert", func(a **notice.State) string { return (*a).Name }),
		clickhouse.Col("revision", func(a **notice.State) uint64 { return (*a).Revision }),
		clickhouse.Col("state", func(a **notice.State) string { return clickhouse.JSONText(*a) }),
	})
}

// AlertStates gives the state of every alert that ever ran, by name. Of its rule, each has only the name.
func (s Store) AlertStates(ctx context.Context) (map[string]*notice.State, error) {
	all, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT state, alert, revision FROM alert_states FINAL`},
		func(a *notice.State) []any { return []any{clickhouse.JSONInto(a), &a.Name, &a.Revision} })
	byName := map[string]*notice.State{}
	for i := range all {
		byName[all[i].Name] = &all[i]
	}
	return byName, err
}
