// Package stackoverflow reads signals from Stack Overflow.
package stackoverflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
)

const questionsSignal signals.Name = "stackoverflow_questions_7d"

const (
	name              = "stackoverflow"
	throttleViolation = 502 // an error_id, which comes with the status 400
)

// Upstream is Stack Overflow.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	settings := env.Config.Source(name)
	c := &client{key: settings.Token("STACKEXCHANGE_KEY")}
	quota := source.PerHour(12)
	if c.key != "" {
		quota = source.PerMinute(6)
	}
	c.api = env.API(settings.Base("https://api.stackexchange.com"), source.ClientConfig{Name: name, Quota: quota, Throttled: throttled})
	return []signals.Collector{{
		Name: name, Family: name, Counters: []signals.Name{questionsSignal}, Read: c.readQuestions,
		Wants: func(t signals.Target) bool {
			return questionsSignal.CountsFor(t.ID) && (tagOf(t) != "" || t.Phrase() != "")
		},
	}}
}

func tagOf(t signals.Target) fact.ID { return t.Link(string(links.StackOverflow)) }

var secondsLeft = regexp.MustCompile(`(\d+) seconds`)

func throttled(reply *source.Reply) (time.Duration, bool) {
	refusal, _ := source.DecodeJSON[struct {
		ID      int    `json:"error_id"`
		Message string `json:"error_message"`
	}](reply)
	wait := time.Hour
	if found := secondsLeft.FindStringSubmatch(refusal.Message); found != nil {
		seconds, _ := strconv.ParseFloat(found[1], 64)
		wait = source.Seconds(seconds)
	}
	return wait, refusal.ID == throttleViolation
}

type client struct {
	api source.API
	key string
}

func (c *client) readQuestions(ctx context.Context, t signals.Target, result *signals.Result) error {
	week := url.Values{"fromdate": {strconv.FormatInt(result.At.Add(-signals.Week).Unix(), 10)}, "todate": {strconv.FormatInt(result.At.Unix(), 10)}}
	tag, path := tagOf(t), "/2.3/questions"
	if tag != "" {
		week.Set("tagged", tag.Name())
	} else {
		path = "/2.3/search/advanced"
		week.Set("q", `"`+t.Phrase()+`"`)
	}
	questions, err := c.total(ctx, path, week)
	if err == nil && questions == 0 && tag != "" {
		err = c.checkTag(ctx, tag)
	}
	if err == nil {
		result.Add(questionsSignal, float64(questions))
	}
	return err
}

// checkTag tells a quiet week from a misspelt tag, which has no questions either.
func (c *client) checkTag(ctx context.Context, tag fact.ID) error {
	ever, err := c.total(ctx, "/2.3/questions", url.Values{"tagged": {tag.Name()}})
	if err == nil && ever == 0 {
		return source.Refusal(fmt.Errorf("%s has never had a question: import the right tag", tag))
	}
	return err
}

func (c *client) total(ctx context.Context, path string, query url.Values) (int, error) {
	maps.Copy(query, url.Values{"site": {"stackoverflow"}, "filter": {"total"}})
	if c.key != "" {
		query.Set("key", c.key)
	}
	reply, err := source.GetJSON[struct {
		Total   *int    `json:"total"`
		Backoff float64 `json:"backoff"`
	}](ctx, c.api, path, query)
	if failed, is := errors.AsType[*url.Error](err); is { // its text has the address, and so the key
		return 0, fmt.Errorf("asking Stack Exchange: %w", failed.Err)
	}
	if err != nil {
		return 0, err
	}
	if reply.Total == nil {
		return 0, fmt.Errorf("%w: it has no total", source.ErrUnreadable)
	}
	return *reply.Total, c.api.Hold(ctx, source.Seconds(reply.Backoff))
}
