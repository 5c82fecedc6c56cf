package github

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const (
	maxListPages        = 30 // a longer list gives no reading, since part of it would mislead
	maxCloseRate        = 200
	leastIssuesAnswered = 3
)

type author struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type issue struct {
	Number      int        `json:"number"`
	User        author     `json:"user"`
	CreatedAt   time.Time  `json:"created_at"`
	ClosedAt    *time.Time `json:"closed_at"`
	Comments    int        `json:"comments"`
	PullRequest *struct{}  `json:"pull_request"`
}

type comment struct {
	IssueURL  string    `json:"issue_url"`
	User      author    `json:"user"`
	CreatedAt time.Time `json:"created_at"`
}

type release struct {
	Draft       bool      `json:"draft"`
	PublishedAt time.Time `json:"published_at"`
}

// list reads pages until the last, or until one ends with a row that is past what is wanted.
func list[T any](ctx context.Context, a source.API, path string, query url.Values, past func(T) bool) (all []T, complete bool, err error) {
	query.Set("per_page", strconv.Itoa(PageSize))
	for number := range maxListPages {
		answer, err := a.Get(ctx, path, query, "")
		if number > 0 && source.HasStatus(err, http.StatusUnprocessableEntity) { // GitHub serves no more of the list
			return nil, false, nil
		}
		if err != nil {
			return nil, false, err
		}
		page, err := source.DecodeJSON[[]T](answer)
		if err != nil {
			return nil, false, err
		}
		all = append(all, page...)
		query = nextPage(answer)
		if query == nil || len(page) == 0 || past != nil && past(page[len(page)-1]) {
			return all, true, nil
		}
	}
	return nil, false, nil
}

func (g Client) readUpkeep(ctx context.Context, t signals.Target, result *signals.Result) error {
	if !repositoryName.MatchString(t.ID.Name()) {
		return nil
	}
	err := g.readReleases(ctx, repositoryPath(t.ID), result)
	if err == nil {
		err = g.readIssues(ctx, repositoryPath(t.ID), result)
	}
	if isBlocked(err) {
		return errBlocked
	}
	return source.IgnoreStatus(err, http.StatusNotFound, http.StatusGone)
}

func (g Client) readReleases(ctx context.Context, repo string, result *signals.Result) error {
	old := func(r release) bool { return !r.Draft && !r.PublishedAt.After(result.At.Add(-90*day)) }
	// Most projects' first page reaches back far enough, and seldom changes.
	releases, err := source.GetCached[[]release](ctx, g.API, repo+"/releases", url.Values{"per_page": {strconv.Itoa(PageSize)}})
	complete := err == nil
	if len(releases) == PageSize && !old(releases[PageSize-1]) {
		releases, complete, err = list(ctx, g.API, repo+"/releases", url.Values{}, old)
	}
	if complete {
		result.Add(releasesSignal, float64(len(slices.DeleteFunc(releases, func(r release) bool { return r.Draft || old(r) }))))
	}
	return err
}

func (g Client) readIssues(ctx context.Context, repo string, result *signals.Result) error {
	start := result.At.Add(-30 * day)
	since := []string{start.Format(time.RFC3339)}
	issues, complete, err := list[issue](ctx, g.API, repo+"/issues", url.Values{"state": {"all"}, "since": since}, nil)
	if !complete {
		return err
	}
	opened, closed, commented := map[string]issue{}, map[int]bool{}, false
	for _, i := range issues {
		if i.PullRequest == nil && i.CreatedAt.After(start) {
			opened[strconv.Itoa(i.Number)], commented = i, commented || i.Comments > 0
		}
		if i.PullRequest == nil && i.ClosedAt != nil && i.ClosedAt.After(start) {
			closed[i.Number] = true
		}
	}
	if len(opened) > 0 {
		result.Add(closeRateSignal, min(maxCloseRate, 100*float64(len(closed))/float64(len(opened))))
	}
	if len(opened) < leastIssuesAnswered {
		return nil
	}
	var comments []comment
	if commented {
		comments, complete, err = list[comment](ctx, g.API, repo+"/issues/comments", url.Values{"since": since}, nil)
		if !complete {
			return err
		}
	}
	result.Add(firstResponseSignal, medianWait(opened, comments, result.At))
	return nil
}

// medianWait counts an unanswered issue with its age.
func medianWait(issues map[string]issue, comments []comment, now time.Time) float64 {
	answered := map[string]time.Time{}
	for number := range issues {
		answered[number] = now
	}
	for _, c := range comments {
		number := path.Base(c.IssueURL)
		if c.User.Type != "Bot" && c.User.Login != issues[number].User.Login && c.CreatedAt.Before(answered[number]) {
			answered[number] = c.CreatedAt
		}
	}
	var hours []float64
	for number, i := range issues {
		hours = append(hours, max(0, answered[number].Sub(i.CreatedAt).Hours()))
	}
	slices.Sort(hours)
	return (hours[(len(hours)-1)/2] + hours[len(hours)/2]) / 2
}
