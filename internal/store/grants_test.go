package store

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/promises"
)

func TestReleasedViewsKeepTheirColumns(t *testing.T) {
	t.Parallel()
	s := openEmpty(t)
	require.NoError(t, s.Publish(t.Context(), Generation{Number: uint64(time.Now().UnixMicro()), At: midday, Watermark: midday, HistoryUntil: midday}))
	var present []string
	for _, view := range AnalystViews() {
		from := view
		if strings.HasSuffix(view, "_as_of") {
			from += `(t = '2026-03-16 00:00:00')`
		}
		rows, err := s.conn.Query(t.Context(), `SELECT * FROM `+from+` LIMIT 0`)
		require.NoError(t, err)
		for _, column := range rows.ColumnTypes() {
			present = append(present, view+"."+column.Name()+" "+strings.Join(strings.Fields(column.DatabaseTypeName()), " "))
		}
		require.NoError(t, rows.Close())
	}
	promises.Kept(t, "views.txt", present)
}
