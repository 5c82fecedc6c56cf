// Package hackernews reads signals from Hacker News.
package hackernews

import (
	"context"
	"maps"
	"slices"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const (
	mentionsSignal  signals.Name = "hn_mentions_7d"
	pointsSignal    signals.Name = "hn_points_7d"
	diversitySignal signals.Name = "hn_account_age_diversity"
)

// Upstream is Hacker News.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	return []signals.Collector{{
		Name: "hacker-news-signals", Family: "hacker-news", Counters: []signals.Name{mentionsSignal}, Gauges: []signals.Name{pointsSignal, diversitySignal},
		Wants: signals.HasTerm, Read: NewClient(env, "hacker-news-signals", source.PerMinute(145)).readMentions,
	}}
}

func (n Client) readMentions(ctx context.Context, t signals.Target, result *signals.Result) error {
	at, mention, mentions := Span{From: result.At.Add(-7 * day), To: result.At}, signals.Mention(t.Term()), map[string]Post{}
	for page := 0; !at.Done; page++ {
		if page == maxPostPages {
			return nil // a part of the week would read as a fall
		}
		posts, err := n.Posts(ctx, `"`+t.Term()+`"`, "(story,comment)", &at)
		if err != nil {
			return err
		}
		for _, p := range posts {
			if mention.MatchString(p.Text()) {
				mentions[p.ID] = p
			}
		}
	}
	points := 0
	var authors []string
	for _, p := range slices.SortedFunc(maps.Values(mentions), func(a, b Post) int { return int(b.At - a.At) }) {
		points += max(p.Points, 0)
		if len(authors) < authorsSampled && p.Author != "" && !slices.Contains(authors, p.Author) {
			authors = append(authors, p.Author)
		}
	}
	result.Add(mentionsSignal, float64(len(mentions)))
	result.Add(pointsSignal, float64(points))
	return n.readDiversity(ctx, authors, result)
}

func (n Client) readDiversity(ctx context.Context, authors []string, result *signals.Result) error {
	var made []int64
	for _, name := range authors {
		account, err := source.GetOnce[struct {
			Created int64 `json:"created"`
		}](ctx, n.users, "/v0/user/"+source.PathSegment(name)+".json")
		if err != nil {
			return err
		}
		if account.Created > 0 {
			made = append(made, account.Created)
		}
	}
	if len(made) == 0 {
		return nil
	}
	slices.Sort(made)
	largest := 0
	for first, start := range made {
		end, _ := slices.BinarySearch(made, start+int64(30*day/time.Second))
		largest = max(largest, end-first)
	}
	result.Add(diversitySignal, float64(len(made)-largest)/float64(len(made)))
	return nil
}
