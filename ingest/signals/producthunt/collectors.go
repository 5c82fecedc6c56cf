// Package producthunt reads signals from Product Hunt.
package producthunt

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
)

const votesSignal signals.Name = "producthunt_upvotes"

const (
	name     = "product-hunt"
	tokenEnv = "PRODUCT_HUNT_TOKEN"
)

// Upstream is Product Hunt.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	settings := env.Config.Source(name)
	c := client{env.API(settings.Base("https://api.producthunt.com"), source.ClientConfig{
		Name: name, Quota: source.PerMinute(4), Header: signals.Bearer(settings.Token(tokenEnv)), Throttled: source.ResetIn("X-Rate-Limit-Reset"),
	})}
	return []signals.Collector{{
		Name: name, Family: name, Missing: signals.NeedsToken(settings, tokenEnv), Counters: []signals.Name{votesSignal},
		Wants: signals.Declaring(links.ProductHunt, votesSignal), Read: c.readVotes,
	}}
}

type client struct{ api source.API }

type request struct {
	Query     string            `json:"query"`
	Variables map[string]string `json:"variables"`
}

func (c client) readVotes(ctx context.Context, t signals.Target, result *signals.Result) error {
	link := t.Link(string(links.ProductHunt))
	body, err := json.Marshal(request{"query($slug: String!) { post(slug: $slug) { votesCount } }", map[string]string{"slug": link.Name()}})
	if err != nil {
		return err
	}
	reply, err := c.api.Send(ctx, "/v2/api/graphql", nil, http.Header{"Content-Type": {"application/json"}}, body)
	if err != nil {
		return err
	}
	answer, err := source.DecodeJSON[struct {
		Data *struct {
			Post *struct {
				Votes *int `json:"votesCount"`
			} `json:"post"`
		} `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}](reply)
	switch {
	case err != nil:
		return err
	case len(answer.Errors) > 0:
		return fmt.Errorf("the query failed: %.200q", answer.Errors[0].Message)
	case answer.Data == nil:
		return fmt.Errorf("%w: it has no data", source.ErrUnreadable)
	case answer.Data.Post == nil:
		return source.Refusal(fmt.Errorf("%s is not found: import the right link", link))
	}
	result.AddCount(votesSignal, answer.Data.Post.Votes)
	return nil
}
