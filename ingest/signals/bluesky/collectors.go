// Package bluesky reads signals from Bluesky's stream of posts.
package bluesky

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/coder/websocket"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const mentionsSignal signals.Name = "bluesky_mentions_7d"

const (
	overlap       = 5 * time.Second // a stream is resumed this much before its last event
	largestGap    = 5 * time.Minute // between that and the first event, or the server no longer has what lies between
	silence       = time.Minute     // a live stream has dozens of events a second
	maxEventBytes = 4 << 20
)

// Upstream is Bluesky's stream of posts.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	c := &client{env: env, api: env.API(env.Config.Source("bluesky").Base("https://jetstream2.us-east.bsky.network"), source.ClientConfig{
		Name: "bluesky", Quota: source.PerMinute(6),
	})}
	return []signals.Collector{{
		Name: "bluesky", Family: "bluesky", Missing: env.UnlessNamed("bluesky", "it downloads every post on the network"),
		Counters: []signals.Name{mentionsSignal}, Wants: signals.HasTerm, Check: c.catchUp, Read: c.readMentions,
	}}
}

// client needs no lock, since a source has one run at a time.
type client struct {
	env    source.Env
	api    source.API
	counts map[string]int // of the terms that have been watched for a whole week
}

func (c *client) readMentions(_ context.Context, t signals.Target, result *signals.Result) error {
	if count, watched := c.counts[t.Term()]; watched {
		result.Add(mentionsSignal, float64(count))
	}
	return nil
}

// catchUp reads the stream from where it was left up to now. What it has read is kept even if it fails.
func (c *client) catchUp(ctx context.Context, targets []signals.Target) error {
	now := c.env.Clock.Now()
	week, err := loadWeek(ctx, c.env.Redis)
	if err != nil {
		return err
	}
	var terms []string
	for _, t := range targets {
		terms = append(terms, t.Term())
	}
	week.watch(terms, now)
	err = c.follow(ctx, week, newIndex(terms), now)
	c.counts = week.counts(now)
	return cmp.Or(week.save(ctx, c.env.Redis), err)
}

type event struct {
	Author string `json:"did"`
	Micros int64  `json:"time_us"`
	Commit struct {
		Operation string          `json:"operation"`
		Key       string          `json:"rkey"`
		Record    json.RawMessage `json:"record"` // whatever its author's program wrote
	} `json:"commit"`
}

func (c *client) follow(ctx context.Context, week *week, terms index, now time.Time) error {
	resumed := week.Cursor
	address, client, err := c.api.Connect(ctx, "/subscribe", url.Values{
		"wantedCollections": {"app.bsky.feed.post"}, "cursor": {strconv.FormatInt(resumed.Add(-overlap).UnixMicro(), 10)},
	})
	if err != nil {
		return err
	}
	stream, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // the stream owns the body
	if err != nil {
		return err
	}
	defer func() { _ = stream.CloseNow() }()
	stream.SetReadLimit(maxEventBytes)
	for first := true; first || week.Cursor.Before(now); first = false {
		if c.env.Clock.Since(now) > source.RunLength {
			return source.ErrMore
		}
		next, err := readEvent(ctx, stream)
		if err != nil {
			return err
		}
		at := time.UnixMicro(next.Micros)
		if first && at.Sub(resumed) > largestGap {
			week.restart(at)
		}
		if err := week.note(next, at, terms); err != nil {
			return err
		}
	}
	return nil
}

func readEvent(ctx context.Context, stream *websocket.Conn) (event, error) {
	ctx, stop := context.WithTimeout(ctx, silence)
	defer stop()
	var next event
	_, text, err := stream.Read(ctx)
	if err == nil && (json.Unmarshal(text, &next) != nil || next.Micros <= 0) {
		err = fmt.Errorf("%w: it is no event of the stream", source.ErrUnreadable)
	}
	return next, err
}
