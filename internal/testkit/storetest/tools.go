package storetest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
)

// Tools is an imported listing of the tools in a JSON array.
func Tools(t testing.TB, id fact.ID, at time.Time, tools string) tool.Listing {
	t.Helper()
	var received []json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(tools), &received))
	l, err := tool.NewListing(received, "")
	require.NoError(t, err)
	l.Entity, l.At, l.Source = id, at, fact.SourceImport
	return l
}
