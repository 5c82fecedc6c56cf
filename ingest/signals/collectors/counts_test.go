// The smaller upstreams are tested together, since each test binary costs a link.
package collectors_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals"
	"assay/ingest/signals/collectors"
	"assay/ingest/signals/crates"
	"assay/ingest/signals/discord"
	"assay/ingest/signals/docker"
	"assay/ingest/signals/openrouter"
	"assay/ingest/signals/producthunt"
	"assay/ingest/signals/signalstest"
	"assay/ingest/signals/stackoverflow"
	"assay/ingest/signals/wikipedia"
	"assay/ingest/source"
	"assay/ingest/standin"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	day         = 24 * time.Hour
	app fact.ID = "app:coder"
)

type readings = map[string]float64

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func linkedCounts(now time.Time) standin.Content {
	return standin.Content{
		Counts: map[string]int{
			"crates:coder": 70, "crates:coder-core": 90, "docker:library/coder": 5e9, "discord:AbC": 1200, "producthunt:coder": 45, "wikipedia:de/A/B_(Programm)": 10,
		},
		Questions: []standin.Question{
			{Title: "Acme Coder hangs", Tags: []string{"c#"}, At: now.Add(-day)}, {Title: "Other", Tags: []string{"c#"}, At: now.Add(-6 * day)},
			{Title: "Acme Coder is slow", Tags: []string{"c#", "quiet"}, At: now.Add(-8 * day)},
		},
	}
}

func TestADeclaredLinkIsReadAndAWrongOneIsNamed(t *testing.T) {
	for _, c := range []struct {
		upstream signals.Upstream
		links    []fact.ID
		want     readings
	}{
		{crates.Upstream, []fact.ID{"crates:coder", "crates:coder-core"}, readings{"crates_downloads_90d": 90}},
		{docker.Upstream, []fact.ID{"docker:library/coder"}, readings{"docker_pulls": 5e9}},
		{discord.Upstream, []fact.ID{"discord:AbC"}, readings{"discord_members": 1200}},
		{producthunt.Upstream, []fact.ID{"producthunt:coder"}, readings{"producthunt_upvotes": 45}},
		{wikipedia.Upstream, []fact.ID{"wikipedia:de/A/B_(Programm)"}, readings{"wikipedia_views_30d": 300}},
		{stackoverflow.Upstream, []fact.ID{"stackoverflow:c#", "phrase:Acme Coder"}, readings{"stackoverflow_questions_7d": 2}},
	} {
		t.Run(c.links[0].Prefix(), func(t *testing.T) {
			h := signalstest.New(t, c.upstream, true, linkedCounts)
			require.Equal(t, c.want, h.MustRead(app, c.links...))
			require.Empty(t, h.MustRead("github:acme/coder"), "nothing is guessed from a name")

			values, err := h.Read(app, c.links[0]+"x")
			require.True(t, source.IsRefusal(err), err)
			require.ErrorContains(t, err, string(c.links[0]+"x"))
			require.Empty(t, values)
			require.Zero(t, h.World.Refused())
		})
	}
}

func TestEachUpstreamsWayToAskForAWaitIsObeyed(t *testing.T) {
	const wait = 20 * time.Minute
	for link, c := range map[fact.ID]struct {
		upstream signals.Upstream
		reply    func(now time.Time) http.HandlerFunc
	}{
		"docker:library/coder": {docker.Upstream, func(now time.Time) http.HandlerFunc {
			return answer(http.StatusTooManyRequests, "", "X-Retry-After", strconv.FormatInt(now.Add(wait).Unix(), 10))
		}},
		"discord:AbC": {discord.Upstream, func(time.Time) http.HandlerFunc { return answer(http.StatusTooManyRequests, `{"retry_after": 1200.0}`) }},
		"producthunt:coder": {producthunt.Upstream, func(time.Time) http.HandlerFunc {
			return answer(http.StatusTooManyRequests, "", "X-Rate-Limit-Reset", "1200")
		}},
		"stackoverflow:c#": {stackoverflow.Upstream, func(time.Time) http.HandlerFunc {
			return answer(http.StatusBadRequest, `{"error_id": 502, "error_message": "more requests available in 1200 seconds"}`)
		}},
		"stackoverflow:backoff": {stackoverflow.Upstream, func(time.Time) http.HandlerFunc { return answer(http.StatusOK, `{"total": 0, "backoff": 1200}`) }},
	} {
		t.Run(string(link), func(t *testing.T) {
			h := signalstest.New(t, c.upstream, true, linkedCounts)
			h.Answer("/", c.reply(h.Now()))
			_, err := h.Read(app, link)
			require.Equal(t, &hostlimit.Busy{Until: h.Now().Add(wait)}, err)
			require.Len(t, h.Asked("/"), 1)
		})
	}
}

func TestStackOverflowCountsAQuietTagAndAPhraseAndKeepsItsKey(t *testing.T) {
	h := signalstest.New(t, stackoverflow.Upstream, true, linkedCounts)
	require.Equal(t, readings{"stackoverflow_questions_7d": 0}, h.MustRead(app, "stackoverflow:quiet"))
	require.Equal(t, readings{"stackoverflow_questions_7d": 1}, h.MustRead(app, "phrase:Acme Coder"))
	require.Equal(t, "token", h.Asked("advanced")[0].FormValue("key"))

	h.Answer("/", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := h.Read(app, "stackoverflow:quiet")
	require.Error(t, err)
	require.NotContains(t, err.Error(), "token", "the problem is published")
}

func TestAnInviteThatPassesToAnotherServerIsNotCounted(t *testing.T) {
	h := signalstest.New(t, discord.Upstream, true, linkedCounts)
	require.NotEmpty(t, h.MustRead(app, "discord:AbC"))
	h.Answer("/", answer(http.StatusOK, `{"guild": {"id": "other"}, "approximate_member_count": 90000}`))
	_, err := h.Read(app, "discord:AbC")
	require.ErrorContains(t, err, "another server")
}

func TestTokenVolumeAddsVariantsAndLeavesTheUnrankedUnknown(t *testing.T) {
	h := signalstest.New(t, openrouter.Upstream, true, func(time.Time) standin.Content {
		return standin.Content{Models: []standin.Model{{ID: "acme/owl-1", Tokens: 1e12}, {ID: "acme/owl-1:free", Tokens: 5}, {ID: "acme/owl-2-20260101", Tokens: 7}}}
	})
	require.NoError(t, h.Check())
	require.NoError(t, h.Check())
	require.Len(t, h.Asked("rankings-daily"), 1)
	require.Equal(t, readings{"openrouter_token_volume_30d": 30 * (1e12 + 5)}, h.MustRead("model:acme/owl-1"))
	require.Empty(t, h.MustRead("model:acme/owl-2"))

	collector, result := openrouter.Upstream.Collectors(h.Env)[0], signals.Result{Entity: "model:acme/owl-2"}
	require.NoError(t, collector.Check(t.Context(), nil))
	require.NoError(t, collector.Read(t.Context(), signals.Target{ID: result.Entity, Slug: "acme/owl-2-20260101"}, &result))
	require.InDelta(t, 210, result.Readings[0].Value, 0)

	h.Advance(day)
	h.Answer("/", answer(http.StatusOK, `{"data": [{"date": "2026-03-01", "model_permaslug": "acme/owl-1", "total_tokens": "9"}]}`))
	require.ErrorContains(t, h.Check(), "only 1 of the last 30 days")
}

func TestLiveAloneTurnsOnNoSourceThatNeedsConsentOrAnAddress(t *testing.T) {
	for _, name := range []string{"OPENROUTER_API_KEY", "PRODUCT_HUNT_TOKEN", "REDDIT_CLIENT"} {
		t.Setenv(name, "")
	}
	missing := map[string]bool{}
	for _, collector := range collectors.All(source.Env{Config: &config.Config{Live: true, Watch: config.Watch{Sources: map[string]*config.Source{"npm": {URL: "https://registry.npm.example"}}}}}) {
		if collector.Missing != "" {
			missing[collector.Name] = true
		}
	}
	require.Equal(t, map[string]bool{
		"openrouter-tokens": true, "crates": true, "docker": true, "mastodon": true, "bluesky": true, "product-hunt": true, "reddit": true,
	}, missing)
}
