package github

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

// PageSize is the most rows that GitHub puts on a page.
const PageSize = 100

const day = 24 * time.Hour

// Client reads GitHub under one source's share of the quota.
type Client struct{ source.API }

// quotaShares divide GitHub's two quotas, so that no source starves another. Without a token they are
// 60 an hour and 10 searches a minute; with one, 5,000 and 30. A little is left for redirects.
var quotaShares = map[string]struct{ anonymous, withToken hostlimit.Quota }{
	"github-signals":   {source.PerHour(30), source.PerMinute(45)},
	"github-upkeep":    {source.PerHour(15), source.PerMinute(20)},
	"github-lookup":    {source.PerHour(12), source.PerMinute(16)},
	"github":           {source.PerMinute(5), source.PerMinute(14)},
	"github-model-use": {source.PerMinute(4), source.PerMinute(14)},
}

// NewClient makes the client of the named source.
func NewClient(env source.Env, name string) Client {
	settings := env.Settings(name, "github")
	upstream := source.ClientConfig{
		Name: name, Quota: quotaShares[name].anonymous,
		Throttled: func(reply *source.Reply) (time.Duration, bool) { return throttled(reply, env.Clock) },
		Header:    http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}},
	}
	if token := settings.Token("GITHUB_TOKEN"); token != "" {
		upstream.Quota = quotaShares[name].withToken
		upstream.Header.Set("Authorization", "Bearer "+token)
	}
	return Client{env.API(settings.Base("https://api.github.com"), upstream)}
}

// throttled tells a 403 that is a rate limit from one that is a refusal.
func throttled(reply *source.Reply, clock clockwork.Clock) (time.Duration, bool) {
	switch {
	case reply.Status != http.StatusForbidden && reply.Status != http.StatusTooManyRequests:
		return 0, false
	case reply.Header.Get("Retry-After") != "":
		return 0, true
	case reply.Header.Get("X-Ratelimit-Remaining") == "0":
		reset, _ := strconv.ParseInt(reply.Header.Get("X-Ratelimit-Reset"), 10, 64)
		return min(clock.Until(time.Unix(reset, 0)), time.Hour) + time.Second, true
	}
	return 2 * time.Minute, bytes.Contains(bytes.ToLower(reply.Body), []byte("rate limit"))
}

// Repository is a repository as GitHub describes it.
type Repository struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	FullName    string    `json:"full_name"`
	URL         string    `json:"html_url"`
	Description string    `json:"description"`
	Homepage    string    `json:"homepage"`
	Topics      []string  `json:"topics"`
	Stars       *int      `json:"stargazers_count"`
	Forks       *int      `json:"forks_count"`
	Archived    bool      `json:"archived"`
	Disabled    bool      `json:"disabled"`
	PushedAt    time.Time `json:"pushed_at"`
	License     struct {
		ID string `json:"spdx_id"`
	} `json:"license"`
}

// Sighting is false for a row that is no repository.
func (r Repository) Sighting() (candidate.Sighting, bool) {
	id, err := fact.ParseID("github:" + r.FullName)
	if err != nil || r.Stars == nil {
		return candidate.Sighting{}, false
	}
	return candidate.Sighting{Source: fact.SourceGitHub, Record: id, Candidate: id, Facts: candidate.Facts{
		Name: r.Name, Description: r.Description, URL: r.URL, Topics: r.Topics, License: r.License.ID, Links: hubModelOf(id, r.Homepage),
		RepositoryID: r.ID, Stars: *r.Stars, ActiveAt: r.PushedAt, Archived: r.Archived || r.Disabled,
	}}, true
}

// SearchResult is a page of a search for repositories.
type SearchResult struct {
	Total      *int                    `json:"total_count"`
	Incomplete bool                    `json:"incomplete_results"`
	Items      source.Rows[Repository] `json:"items"`
}

var repositoryName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}/[\w.-]*\w[\w.-]*$`)

func repositoryPath(id fact.ID) string { return "/repos/" + id.Name() }

var errBlocked = source.Refusal(errors.New("GitHub has blocked the repository"))

// isBlocked is true for a takedown, and for the 403 of a repository that GitHub has disabled.
func isBlocked(err error) bool {
	refused, is := errors.AsType[*source.StatusError](err)
	if !is || refused.Status != http.StatusForbidden {
		return source.HasStatus(err, http.StatusUnavailableForLegalReasons)
	}
	body, _ := source.DecodeJSON[struct{ Block *struct{} }](refused.Reply)
	return body.Block != nil
}

// Describe reads a repository. One that is gone, or has another name by now, is a sighting too.
func (g Client) Describe(ctx context.Context, id fact.ID) (Repository, []candidate.Sighting, error) {
	if !repositoryName.MatchString(id.Name()) {
		return Repository{}, nil, nil
	}
	repo, err := source.GetCached[Repository](ctx, g.API, repositoryPath(id), nil)
	gone := []candidate.Sighting{{Source: fact.SourceGitHub, Record: id, Candidate: id, Facts: candidate.Facts{Gone: true}}}
	switch {
	case isBlocked(err):
		return Repository{}, gone, errBlocked
	case source.HasStatus(err, http.StatusNotFound):
		return Repository{}, gone, nil
	case err != nil:
		return Repository{}, nil, err
	}
	current, usable := repo.Sighting()
	if !usable {
		return Repository{}, nil, errors.New("the reply names no repository")
	}
	former := candidate.Sighting{Source: fact.SourceGitHub, Record: id, Candidate: current.Candidate}
	if current.Record != id {
		return repo, []candidate.Sighting{former, current}, nil
	}
	return repo, []candidate.Sighting{current}, nil
}

var nextLink = regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)

// nextPage is the query of the next page, or nil. It may hold a cursor, without which GitHub refuses a deep page.
func nextPage(answer *source.Reply) url.Values {
	link := nextLink.FindStringSubmatch(answer.Header.Get("Link"))
	if link == nil {
		return nil
	}
	query, _ := url.ParseQuery(link[1]) // it keeps what it can read
	return query
}

// FindByNumber asks for a repository by the number that a rename keeps.
func (g Client) FindByNumber(ctx context.Context, former candidate.Sighting) ([]candidate.Sighting, error) {
	repo, err := source.GetJSON[Repository](ctx, g.API, "/repositories/"+strconv.FormatInt(former.RepositoryID, 10), nil)
	if source.HasStatus(err, http.StatusNotFound) || isBlocked(err) {
		former.Gone = true
		return []candidate.Sighting{former}, nil
	}
	if err != nil {
		return nil, err
	}
	return signals.SightingsOf([]Repository{repo}, Repository.Sighting), nil
}

var hubLink = regexp.MustCompile(`(?i)^https://huggingface\.co/([\w-][\w.-]*/[\w-][\w.-]*)/?$`)

// hubModelOf is the Hugging Face model that a repository names as its home page, if both have one owner.
func hubModelOf(repository fact.ID, homepage string) []fact.ID {
	link := hubLink.FindStringSubmatch(homepage)
	if link == nil {
		return nil
	}
	if model, err := fact.ParseID("hf:" + link[1]); err == nil && model.Provider() == repository.Provider() {
		return []fact.ID{model}
	}
	return nil
}
