package analyst_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func TestPastScoresAnswerOrSayWhyNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ask := func(at time.Time) ([]string, error) {
		return w.rows(`SELECT entity FROM scores_as_of(t = '` + at.Format(time.DateTime) + `') ORDER BY entity`)
	}
	answers := func(at time.Time, want ...string) {
		t.Helper()
		rows, err := ask(at)
		require.NoError(t, err)
		require.ElementsMatch(t, want, rows)
	}
	refuses := func(at time.Time, why string) {
		t.Helper()
		_, err := ask(at)
		require.ErrorContains(t, err, why)
		require.NotContains(t, err.Error(), "throwIf")
	}
	read := func(id fact.ID, at time.Time) {
		storetest.Insert(t, w.store, facts.Readings, fact.Reading{Entity: id, Signal: "github_stars", At: at, Value: 10})
		w.refresh()
	}
	const filling = "score history has not reached t yet"
	expiry := w.daysAgo(20).Truncate(day).Add(6 * time.Hour)
	read("app:old", expiry.Add(-30*day))
	read("app:new", w.daysAgo(5))
	refuses(w.daysAgo(40), filling)

	require.NoError(t, w.refresher.CompleteHistory(t.Context()))
	answers(w.daysAgo(40), "app:old")
	answers(expiry.Add(-time.Second), "app:old")
	answers(expiry.Add(time.Hour))
	answers(w.now, "app:new")
	refuses(w.daysAgo(-2), "future")

	read("app:late", w.daysAgo(3))
	refuses(w.daysAgo(2), filling)
	answers(w.daysAgo(4), "app:new")
	require.NoError(t, w.refresher.CompleteHistory(t.Context()))
	answers(w.daysAgo(2), "app:late", "app:new")
}
