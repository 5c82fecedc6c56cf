package clickhouse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/compat"
)

func TestReleasedViewsKeepTheirColumns(t *testing.T) {
	t.Parallel()
	db := openEmpty(t)
	require.NoError(t, db.Exec(t.Context(), Query{
		SQL:  `INSERT INTO generations (number, at, history_until, score_method) SELECT toUnixTimestamp64Micro(now64(6)), {t:DateTime64(3, 'UTC')}, {t:DateTime64(3, 'UTC')}, 'score/2'`,
		Args: Args{"t": midday},
	}))
	var present []string
	for _, view := range AnalystViews() {
		from := view
		if strings.HasSuffix(view, "_as_of") {
			from += `(t = '2026-03-16 00:00:00')`
		}
		rows, err := db.conn.Query(t.Context(), `SELECT * FROM `+from+` LIMIT 0`)
		require.NoError(t, err)
		for _, column := range rows.ColumnTypes() {
			present = append(present, view+"."+column.Name()+" "+strings.Join(strings.Fields(column.DatabaseTypeName()), " "))
		}
		require.NoError(t, rows.Close())
	}
	compat.Kept(t, "views.txt", present)
}
