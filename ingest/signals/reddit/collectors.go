// Package reddit reads signals from Reddit's Data API.
package reddit

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const (
	mentionsSignal signals.Name = "reddit_mentions_7d"
	pointsSignal   signals.Name = "reddit_points_7d"
	credentialsEnv              = "REDDIT_CLIENT" // id:secret
)

const (
	postsPerPage = 100
	maxPages     = 10 // a listing ends there, whatever more there is
)

// Upstream is Reddit's Data API.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	settings := env.Config.Source("reddit")
	config := source.ClientConfig{Name: "reddit", Quota: source.PerMinute(90), Throttled: source.ResetIn("X-Ratelimit-Reset")}
	c := &client{
		credentials: settings.Token(credentialsEnv),
		login:       env.API(settings.Base("https://www.reddit.com"), config), api: env.API(settings.Base("https://oauth.reddit.com"), config),
	}
	return []signals.Collector{{
		Name: "reddit", Family: "reddit", Missing: signals.NeedsToken(settings, credentialsEnv),
		Counters: []signals.Name{mentionsSignal}, Gauges: []signals.Name{pointsSignal}, Wants: signals.HasTerm, Read: c.readMentions,
	}}
}

// client needs no lock, since a source has one run at a time.
type client struct {
	login, api  source.API
	credentials string
	token       string
	renewAt     time.Time
}

func (c *client) signIn(ctx context.Context, now time.Time) error {
	if now.Before(c.renewAt) {
		return nil
	}
	reply, err := c.login.Send(ctx, "/api/v1/access_token", nil, http.Header{
		"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(c.credentials))}, "Content-Type": {"application/x-www-form-urlencoded"},
	}, []byte("grant_type=client_credentials"))
	if err != nil {
		return fmt.Errorf("signing in with the client's id:secret: %w", err)
	}
	grant, err := source.DecodeJSON[struct {
		Token   string  `json:"access_token"`
		Seconds float64 `json:"expires_in"`
	}](reply)
	if err != nil || grant.Token == "" {
		return fmt.Errorf("%w: signing in gave no token", source.ErrUnreadable)
	}
	c.token, c.renewAt = grant.Token, now.Add(source.Seconds(grant.Seconds)/2)
	return nil
}

type post struct {
	ID    string `json:"name"`
	Title string `json:"title"`
	Text  string `json:"selftext"`
	URL   string `json:"url"`
	Score int    `json:"score"`
}

type listing struct {
	After    string `json:"after"`
	Children []struct {
		Post post `json:"data"`
	} `json:"children"`
}

func (c *client) search(ctx context.Context, term, after string) (*listing, error) {
	reply, err := c.api.Send(ctx, "/search", url.Values{
		"q": {`"` + term + `"`}, "sort": {"new"}, "t": {"week"}, "limit": {strconv.Itoa(postsPerPage)}, "after": {after}, "raw_json": {"1"},
	}, signals.Bearer(c.token), nil)
	if source.HasStatus(err, http.StatusUnauthorized) {
		c.renewAt = time.Time{}
	}
	if err != nil {
		return nil, err
	}
	found, err := source.DecodeJSON[struct {
		Listing *listing `json:"data"`
	}](reply)
	if err == nil && found.Listing == nil {
		err = fmt.Errorf("%w: it is no listing", source.ErrUnreadable)
	}
	return found.Listing, err
}

func (c *client) readMentions(ctx context.Context, t signals.Target, result *signals.Result) error {
	if err := c.signIn(ctx, result.At); err != nil {
		return err
	}
	mention, scores, after := signals.Mention(t.Term()), map[string]int{}, ""
	for page := 1; page == 1 || after != ""; page++ {
		found, err := c.search(ctx, t.Term(), after)
		if err != nil || page == maxPages {
			return err // a part of the week would read as a fall
		}
		for _, child := range found.Children {
			if p := child.Post; mention.MatchString(p.Title + "\n" + p.URL + "\n" + p.Text) {
				scores[p.ID] = max(p.Score, 0)
			}
		}
		after = found.After
	}
	points := 0
	for _, score := range scores {
		points += score
	}
	result.Add(mentionsSignal, float64(len(scores)))
	result.Add(pointsSignal, float64(points))
	return nil
}
