package collectors_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals"
	"assay/ingest/signals/bluesky"
	"assay/ingest/signals/mastodon"
	"assay/ingest/signals/news"
	"assay/ingest/signals/reddit"
	"assay/ingest/signals/signalstest"
	"assay/ingest/source"
	"assay/ingest/standin"
)

func talk(now time.Time) standin.Content {
	c := standin.Content{Posts: []standin.Post{
		{At: now.Add(-day), Title: "Look", URL: "https://github.com/Acme/Coder", Points: 30},
		{At: now.Add(-2 * day), Text: "About acme/coder. #AcmeCoder", Points: 4},
		{At: now.Add(-day), Title: "acme/coder-pro, and how to command a sonar", Points: 500},
		{At: now.Add(-3 * day), Text: "Perplexity  Sonar is fast", Points: 2},
		{At: now.Add(-8 * day), Title: "acme/coder and owl-1 #acmecoder", Points: 500},
		{At: now.Add(-31 * day), Title: "owl-1"},
	}}
	for i := range 150 {
		c.Posts = append(c.Posts, standin.Post{At: now.Add(-time.Duration(i+1) * time.Minute), Text: "Owl 1 is here"})
	}
	for range 1100 {
		c.Posts = append(c.Posts, standin.Post{At: now.Add(-time.Hour), Text: "hawk-2"})
	}
	return c
}

func TestPostsAreCheckedAndOrdinaryWordsNeedAPhrase(t *testing.T) {
	for signal, upstream := range map[string]signals.Upstream{"reddit_mentions_7d": reddit.Upstream, "mastodon_mentions_7d": mastodon.Upstream} {
		t.Run(signal, func(t *testing.T) {
			h := signalstest.New(t, upstream, true, talk)
			require.InDelta(t, 2, h.MustRead("github:acme/coder")[signal], 0)
			require.InDelta(t, 150, h.MustRead("model:acme/owl-1")[signal], 0)
			require.Empty(t, h.MustRead("model:acme/hawk-2"), "a part of the week is no reading")
			require.Empty(t, h.MustRead("model:acme/sonar"))
			require.InDelta(t, 1, h.MustRead("model:acme/sonar", "phrase:Perplexity Sonar")[signal], 0)
			counts := h.MustRead("model:acme/command-a")
			require.Contains(t, counts, signal)
			require.Zero(t, counts[signal], `"command a" is ordinary words`)
			require.Zero(t, h.World.Refused())
		})
	}
}

func TestRedditRenewsItsToken(t *testing.T) {
	h := signalstest.New(t, reddit.Upstream, true, talk)
	for range 2 {
		require.Equal(t, readings{"reddit_mentions_7d": 2, "reddit_points_7d": 34}, h.MustRead("github:acme/coder"))
		h.MustRead("github:acme/other")
		require.Len(t, h.Asked("access_token"), 1)
		h.Advance(2 * time.Hour)
	}
}

func TestAMastodonServerThatCannotSearchGivesNoZero(t *testing.T) {
	h := signalstest.New(t, mastodon.Upstream, true, talk)
	h.World.Change(func(c *standin.Content) { c.NoPostSearch = true })
	values, err := h.Read("github:acme/coder")
	require.ErrorContains(t, err, "finds no post at all")
	require.Empty(t, values)
}

func TestMastodonWithoutATokenCountsOnlyHashtags(t *testing.T) {
	h := signalstest.New(t, mastodon.Upstream, false, talk)
	require.Empty(t, h.MustRead("github:acme/coder"))
	require.Equal(t, readings{"mastodon_mentions_7d": 1}, h.MustRead("github:acme/coder", "mastodon:acmecoder"))
}

func TestNewsIsCountedOnlyForWhatAnArticleWouldSay(t *testing.T) {
	h := signalstest.New(t, news.Upstream, true, talk)
	require.Equal(t, readings{"news_mentions_30d": 151}, h.MustRead("model:acme/owl-1"))
	require.Equal(t, readings{"news_mentions_30d": 0}, h.MustRead("model:acme/crow-9"))
	require.Equal(t, readings{"news_mentions_30d": 1}, h.MustRead("model:acme/sonar", "phrase:Perplexity Sonar"))
	require.Empty(t, h.MustRead("github:acme/coder"))
	require.Empty(t, h.MustRead("model:acme/command-a"))

	_, err := h.Read(app, "phrase:Zed")
	require.True(t, source.IsRefusal(err))
	require.ErrorContains(t, err, "too short")
	h.Answer("/", answer(http.StatusOK, ""))
	_, err = h.Read("model:acme/owl-1")
	require.ErrorIs(t, err, source.ErrUnreadable)
	require.Zero(t, h.World.Refused())
}

func TestBlueskyIsCountedOnlyOverAWeekWithoutAGap(t *testing.T) {
	const coder, owl = "github:acme/coder", "model:acme/owl-1"
	h := signalstest.New(t, bluesky.Upstream, true, func(now time.Time) standin.Content {
		return standin.Content{Posts: []standin.Post{
			{Author: "a", At: now.Add(day), URL: "https://github.com/acme/coder"},
			{Author: "b", At: now.Add(2*day - time.Second), Text: "Read twice: Acme/Coder and Owl 1"},
			{Author: "c", At: now.Add(3 * day), Text: "acme/coder", DeletedAt: now.Add(5 * day)},
			{Author: "d", At: now.Add(4 * day), Text: "acme/coder-pro"},
		}}
	})
	require.NoError(t, h.Check(coder))
	for range 14 {
		require.Empty(t, h.MustRead(coder))
		h.Advance(12 * time.Hour)
		require.NoError(t, h.Check(coder))
	}
	require.Equal(t, readings{"bluesky_mentions_7d": 2}, h.MustRead(coder))

	for range 2 {
		h.Advance(13 * time.Hour)
		require.NoError(t, h.Check(coder, owl))
	}
	require.Equal(t, readings{"bluesky_mentions_7d": 1}, h.MustRead(coder), "the first post is over a week old")
	require.Empty(t, h.MustRead(owl), "it has been watched for a day")

	h.Advance(2 * day)
	require.NoError(t, h.Check(coder))
	require.Empty(t, h.MustRead(coder), "the stream no longer had the first of those days")
}
