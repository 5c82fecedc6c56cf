// Package news reads signals from GDELT's index of the news.
package news

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const mentionsSignal signals.Name = "news_mentions_30d"

// shortestPhrase is what GDELT takes.
const shortestPhrase = 5

// Upstream is GDELT's index of the news.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := client{env.API(env.Config.Source("news").Base("https://api.gdeltproject.org"), source.ClientConfig{
		Name: "news", Quota: hostlimit.Quota{Requests: 1, Per: 6 * time.Second}, Throttled: throttled,
	}, "json", "text/")}
	return []signals.Collector{{
		Name: "news", Family: "news", Counters: []signals.Name{mentionsSignal},
		Wants: func(t signals.Target) bool { return queryOf(t) != "" }, Read: c.readMentions,
	}}
}

// queryOf is "" for an application without a phrase: no article says owner/repo, so it would get a false zero.
func queryOf(t signals.Target) string {
	if phrase := t.Phrase(); phrase != "" {
		return `"` + phrase + `"`
	}
	name := t.UncheckedTerm()
	if t.ID.Kind() != fact.FoundationModel || len(name) < shortestPhrase || strings.ContainsAny(name, "()") {
		return ""
	}
	if spaced := strings.ReplaceAll(name, "-", " "); spaced != name {
		return `("` + name + `" OR "` + spaced + `")`
	}
	return `"` + name + `"`
}

func throttled(reply *source.Reply) (time.Duration, bool) {
	return 2 * time.Minute, reply.Status == http.StatusTooManyRequests || bytes.HasPrefix(reply.Body, []byte("Please limit requests"))
}

type client struct{ api source.API }

func (c client) readMentions(ctx context.Context, t signals.Target, result *signals.Result) error {
	reply, err := c.api.Get(ctx, "/api/v2/doc/doc", url.Values{"query": {queryOf(t)}, "mode": {"timelinevolraw"}, "timespan": {"30d"}, "format": {"json"}}, "")
	if err != nil {
		return err
	}
	// A refused query is a 200 with a sentence. A whole page is no answer to this query.
	if text := string(bytes.TrimSpace(reply.Body)); text != "" && text[0] != '{' && text[0] != '<' {
		return source.Refusal(fmt.Errorf("GDELT refuses %s: %.200q", queryOf(t), text))
	}
	fields, err := source.DecodeJSON[map[string]json.RawMessage](reply)
	if err != nil {
		return err
	}
	var timeline []struct {
		Points []struct {
			Articles float64 `json:"value"`
		} `json:"data"`
	}
	// No match is an empty object or an empty timeline.
	if fields == nil || len(fields) > 0 && json.Unmarshal(fields["timeline"], &timeline) != nil {
		return fmt.Errorf("%w: it has no timeline", source.ErrUnreadable)
	}
	articles := 0.0
	if len(timeline) > 0 {
		for _, point := range timeline[0].Points {
			articles += point.Articles
		}
	}
	result.Add(mentionsSignal, articles)
	return nil
}
