package bluesky

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/ingest/signals"
)

const (
	weekKey     = "assay:bluesky:week"
	maxMentions = 500_000
)

// week is what the stream has said of the watched terms. It is kept in Redis: without it, counting begins again.
type week struct {
	Cursor time.Time            `json:"cursor"`
	Since  map[string]time.Time `json:"since"` // from when no post with the term was missed
	Posts  map[string]mention   `json:"posts"` // by author and key
}

type mention struct {
	Second int64    `json:"s"`
	Terms  []string `json:"t"`
}

func loadWeek(ctx context.Context, from *redis.Client) (*week, error) {
	text, err := from.Get(ctx, weekKey).Bytes()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	var w week
	if json.Unmarshal(text, &w) != nil || w.Posts == nil {
		w = week{Posts: map[string]mention{}}
	}
	return &w, nil
}

func (w *week) save(ctx context.Context, to *redis.Client) error {
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return to.Set(ctx, weekKey, text, signals.Week).Err()
}

// watch forgets the posts of earlier weeks and the terms that are no longer wanted.
func (w *week) watch(terms []string, now time.Time) {
	if w.Cursor.IsZero() {
		w.Cursor = now
	}
	since := map[string]time.Time{}
	for _, term := range terms {
		since[term] = cmp.Or(w.Since[term], w.Cursor)
	}
	w.Since = since
	maps.DeleteFunc(w.Posts, func(_ string, m mention) bool { return m.Second <= now.Add(-signals.Week).Unix() })
}

// restart follows a gap: no term has a whole week until one has passed since.
func (w *week) restart(at time.Time) {
	for term := range w.Since {
		w.Since[term] = at
	}
}

func (w *week) note(e event, at time.Time, terms index) error {
	post := e.Author + "/" + e.Commit.Key
	switch e.Commit.Operation {
	case "delete":
		delete(w.Posts, post)
	case "create":
		if found := terms.in(textOf(e.Commit.Record)); len(found) > 0 {
			if len(w.Posts) >= maxMentions {
				return fmt.Errorf("more than %d posts of this week match: declare narrower phrases", maxMentions)
			}
			w.Posts[post] = mention{at.Unix(), found}
		}
	}
	if at.After(w.Cursor) {
		w.Cursor = at
	}
	return nil
}

func (w *week) counts(now time.Time) map[string]int {
	counts, start := map[string]int{}, now.Add(-signals.Week)
	for term, since := range w.Since {
		if !since.After(start) {
			counts[term] = 0
		}
	}
	for _, post := range w.Posts {
		for _, term := range post.Terms {
			if _, watched := counts[term]; watched && post.Second > start.Unix() {
				counts[term]++
			}
		}
	}
	return counts
}
