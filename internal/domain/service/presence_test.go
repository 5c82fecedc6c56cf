package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestAnOldRowOfPayAIDoesNotKeepAServiceListed(t *testing.T) {
	dropped := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	gone := fact.Presence{Source: fact.SourceX402Coinbase, At: dropped, LastSeenAt: &dropped}
	listed := func(source fact.Source, changedAt time.Time, others ...fact.Presence) bool {
		return StandingOf([]fact.Listing{{Source: source, At: changedAt}}, append(others, fact.Presence{Source: source})).Listed(dropped.AddDate(0, 0, 4))
	}
	before, after := dropped.Add(-time.Hour), dropped.Add(time.Hour)
	require.False(t, listed(fact.SourceX402PayAI, before, gone))
	require.True(t, listed(fact.SourceX402PayAI, after, gone))
	require.True(t, listed(fact.SourceX402PayAI, before))
	require.True(t, listed(fact.SourceX402Thirdweb, before, gone))
}
