// Package openrouter reads signals from OpenRouter's daily rankings.
package openrouter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const tokensSignal signals.Name = "openrouter_token_volume_30d"

const (
	name   = "openrouter-tokens"
	keyEnv = "OPENROUTER_API_KEY"
)

const (
	day        = 24 * time.Hour
	daysRead   = 30
	daysMissed = 2 // at most: OpenRouter has left out single days, and more would read as a fall
)

// Upstream is OpenRouter's daily rankings.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	settings := env.Settings(name, "openrouter")
	c := &client{env: env, api: env.API(settings.Base("https://openrouter.ai"), source.ClientConfig{
		Name: name, Quota: source.PerHour(15), Header: signals.Bearer(settings.Token(keyEnv)),
	})}
	return []signals.Collector{{
		Name: name, Family: "openrouter", Missing: signals.NeedsToken(settings, keyEnv), Downloads: []signals.Name{tokensSignal},
		Wants: func(t signals.Target) bool { return tokensSignal.CountsFor(t.ID) }, Check: c.load, Read: c.readTokens,
	}}
}

// client needs no lock, since a source has one run at a time.
type client struct {
	env     source.Env
	api     source.API
	lastDay time.Time
	tokens  map[string]float64 // by permanent name, over the days up to lastDay
}

// load reads all models' volumes with one request, once a day.
func (c *client) load(ctx context.Context, _ []signals.Target) error {
	lastDay := c.env.Clock.Now().UTC().Truncate(day).Add(-day)
	if lastDay.Equal(c.lastDay) {
		return nil
	}
	ranking, err := source.GetJSON[struct {
		Rows []struct {
			Date   string      `json:"date"`
			Model  string      `json:"model_permaslug"`
			Tokens json.Number `json:"total_tokens"`
		} `json:"data"`
	}](ctx, c.api, "/api/v1/datasets/rankings-daily", url.Values{
		"start_date": {lastDay.Add(-(daysRead - 1) * day).Format(time.DateOnly)}, "end_date": {lastDay.Format(time.DateOnly)},
	})
	if err != nil {
		return err
	}
	tokens, days := map[string]float64{}, map[string]bool{}
	for _, row := range ranking.Rows {
		count, err := row.Tokens.Float64()
		if err != nil || count < 0 {
			return fmt.Errorf("%w: %.80q has no count of tokens", source.ErrUnreadable, row.Model)
		}
		model, _, _ := strings.Cut(strings.ToLower(row.Model), ":")
		tokens[model] += count
		days[row.Date] = true
	}
	if len(days) < daysRead-daysMissed {
		return fmt.Errorf("the rankings cover only %d of the last %d days", len(days), daysRead)
	}
	c.lastDay, c.tokens = lastDay, tokens
	return nil
}

// readTokens gives no reading for a model that was never among a day's first 50: its volume is unknown.
func (c *client) readTokens(_ context.Context, t signals.Target, result *signals.Result) error {
	if tokens, ranked := c.tokens[strings.ToLower(cmp.Or(t.Slug, t.ID.Name()))]; ranked {
		result.Add(tokensSignal, tokens)
	}
	return nil
}
