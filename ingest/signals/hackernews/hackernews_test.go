package hackernews_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/hackernews"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

func TestMentionsAreCheckedAndCountedPastOnePage(t *testing.T) {
	h := signalstest.New(t, hackernews.Upstream, true, func(now time.Time) standin.Content {
		c := standin.Content{
			Accounts: map[string]time.Time{"a": now.Add(-10 * day), "b": now.Add(-20 * day), "c": now.Add(-39 * day), "d": now.Add(-900 * day)},
			Posts: []standin.Post{
				{Author: "a", At: now.Add(-day), Title: "Look", URL: "https://github.com/Acme/Coder", Points: 30},
				{Author: "b", At: now.Add(-day), Text: "See github.com/acme/coder/issues."},
				{Author: "c", At: now.Add(-day), Title: "About acme/coder.", Points: 4},
				{Author: "d", At: now.Add(-day), Text: "acme/coder"},
				{Author: "nobody", At: now.Add(-day), Text: "acme/coder"},
				{Author: "d", At: now.Add(-day), Title: "acme/coder-pro and owl-1.5, a sonar", Points: 500},
				{Author: "d", At: now.Add(-8 * day), Title: "acme/coder", Points: 500},
			},
		}
		for i := range 1200 {
			c.Posts = append(c.Posts, standin.Post{Author: "d", At: now.Add(-time.Duration(i/7) * time.Minute), Text: fmt.Sprintf("Owl 1 is number %d", i)})
		}
		return c
	})
	require.Equal(t, map[string]float64{"hn_mentions_7d": 5, "hn_points_7d": 34, "hn_account_age_diversity": 0.25}, h.MustRead("github:acme/coder"))
	require.Equal(t, map[string]float64{"hn_mentions_7d": 1200, "hn_account_age_diversity": 0}, h.MustRead("model:acme/owl-1"))
	require.Empty(t, h.MustRead("model:acme/sonar"), "an ordinary word is not counted")
}
