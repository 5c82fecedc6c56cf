package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const (
	githubPageSize = 100
	githubReach    = 1000 // of one search
)

type github struct{ api }

type repository struct {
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

func (r repository) sighting() (candidate.Sighting, bool) {
	id, err := fact.ParseID("github:" + r.FullName)
	if err != nil || r.Stars == nil {
		return candidate.Sighting{}, false
	}
	return candidate.Sighting{Source: fact.SourceGitHub, Record: id, Candidate: id, Facts: candidate.Facts{
		Name: r.Name, Description: r.Description, URL: r.URL, Topics: r.Topics, License: r.License.ID, Links: hubModelOf(id, r.Homepage),
		RepositoryID: r.ID, Stars: *r.Stars, ActiveAt: r.PushedAt, Archived: r.Archived || r.Disabled,
	}}, true
}

type repositorySearch struct {
	Total      *int             `json:"total_count"`
	Incomplete bool             `json:"incomplete_results"`
	Items      rows[repository] `json:"items"`
}

// searchPage walks down the stars. One search reaches 1,000 results, so the next starts at the stars where it ended.
func (g github) searchPage(minStars int) pager {
	return func(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
		stars := fmt.Sprintf("stars:>=%d", minStars)
		if at.Below > 0 {
			stars = fmt.Sprintf("stars:%d..%d", minStars, at.Below-1)
		}
		found, err := getJSON[repositorySearch](ctx, g.api, "/search/repositories", url.Values{
			"q": {query + " " + stars}, "sort": {"stars"}, "order": {"desc"},
			"per_page": {strconv.Itoa(githubPageSize)}, "page": {strconv.Itoa(at.Offset/githubPageSize + 1)},
		})
		if err != nil {
			return nil, err
		}
		if found.Total == nil || found.Incomplete && len(found.Items) < githubPageSize {
			return nil, errors.New("the search timed out")
		}
		sightings := sightingsOf(found.Items, repository.sighting)
		at.Offset += githubPageSize
		at.Done = at.Offset >= *found.Total || len(sightings) == 0
		if !at.Done && at.Offset >= githubReach {
			below := int64(sightings[len(sightings)-1].Stars) + 1
			if at.Below > 0 {
				below = min(below, at.Below-1) // more than 1,000 with the same stars
			}
			at.Offset, at.Below, at.Done = 0, below, below <= int64(minStars)
		}
		return sightings, nil
	}
}

var repositoryName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}/[\w.-]*\w[\w.-]*$`)

func repositoryPath(id fact.ID) string { return "/repos/" + id.Name() }

var errBlocked = refusal{errors.New("GitHub has blocked the repository")}

// isBlocked is true for a takedown, and for the 403 of a repository that GitHub has disabled.
func isBlocked(err error) bool {
	refused, is := errors.AsType[*source.StatusError](err)
	if !is || refused.Status != http.StatusForbidden {
		return hasStatus(err, http.StatusUnavailableForLegalReasons)
	}
	body, _ := decodeJSON[struct{ Block *struct{} }](refused.Reply)
	return body.Block != nil
}

// describe reads a repository. One that is gone, or has another name by now, is a sighting too.
func (g github) describe(ctx context.Context, id fact.ID) (repository, []candidate.Sighting, error) {
	if !repositoryName.MatchString(id.Name()) {
		return repository{}, nil, nil
	}
	repo, err := getCached[repository](ctx, g.api, repositoryPath(id), nil)
	gone := []candidate.Sighting{{Source: fact.SourceGitHub, Record: id, Candidate: id, Facts: candidate.Facts{Gone: true}}}
	switch {
	case isBlocked(err):
		return repository{}, gone, errBlocked
	case hasStatus(err, http.StatusNotFound):
		return repository{}, gone, nil
	case err != nil:
		return repository{}, nil, err
	}
	current, usable := repo.sighting()
	if !usable {
		return repository{}, nil, errors.New("the reply names no repository")
	}
	former := candidate.Sighting{Source: fact.SourceGitHub, Record: id, Candidate: current.Candidate}
	if current.Record != id {
		return repo, []candidate.Sighting{former, current}, nil
	}
	return repo, []candidate.Sighting{current}, nil
}

func (g github) lookUp(ctx context.Context, t target, h *harvest) (err error) {
	if t.lost != nil {
		h.sightings, err = g.findByNumber(ctx, *t.lost)
		return err
	}
	_, h.sightings, err = g.describe(ctx, t.id)
	return err
}

func (g github) readRepository(ctx context.Context, t target, h *harvest) error {
	repo, sightings, err := g.describe(ctx, t.link("github"))
	if h.sightings = sightings; err != nil || repo.Stars == nil {
		return err
	}
	h.addCount("github_stars", repo.Stars)
	h.addCount("github_forks", repo.Forks)

	path := repositoryPath(sightings[len(sightings)-1].Record)
	contributors, err := g.count(ctx, path+"/contributors", url.Values{"anon": {"1"}})
	if err != nil && !hasStatus(err, http.StatusForbidden) { // GitHub does not count a very large project's
		return err
	}
	h.addCount("github_contributors", contributors)
	commits, err := g.count(ctx, path+"/commits", url.Values{"since": {h.at.Add(-7 * day).Format(time.RFC3339)}})
	if hasStatus(err, http.StatusConflict) { // an empty repository
		commits, err = new(0), nil
	}
	h.addCount("github_commits_7d", commits)
	return err
}

var lastPage = regexp.MustCompile(`[?&]page=(\d{1,9})[^>]*>;\s*rel="last"`)

// count reads a list's length from the number of its pages. It is never conditional: the ETag covers the first row only.
func (g github) count(ctx context.Context, path string, query url.Values) (*int, error) {
	query.Set("per_page", "1")
	answer, err := g.get(ctx, path, query, "")
	if err != nil {
		return nil, err
	}
	if last := lastPage.FindStringSubmatch(answer.Header.Get("Link")); last != nil {
		pages, err := strconv.Atoi(last[1])
		return &pages, err
	}
	if answer.Status == http.StatusNoContent {
		return new(0), nil
	}
	if nextPage(answer) != nil {
		return nil, nil
	}
	list, err := decodeJSON[[]struct{}](answer)
	if err != nil {
		return nil, err
	}
	return new(len(list)), nil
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

func (g github) readModelUse(ctx context.Context, t target, h *harvest) error {
	found, err := getJSON[repositorySearch](ctx, g.api, "/search/repositories", url.Values{
		"q": {`"` + t.term() + `" in:name,readme`}, "per_page": {"1"},
	})
	if err == nil && !found.Incomplete {
		h.addCount("github_repos_using_model", found.Total)
	}
	return err
}
