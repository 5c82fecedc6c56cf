package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/store/clickhouse"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAnErrorNamesItsQuery(t *testing.T) {
	s := storetest.New(t)
	require.NoError(t, s.DB.Exec(t.Context(), clickhouse.Query{SQL: `DROP TABLE generations`}))
	_, err := s.Generations.LatestGeneration(t.Context())
	require.ErrorContains(t, err, "query generations.LatestGeneration: ")
}
