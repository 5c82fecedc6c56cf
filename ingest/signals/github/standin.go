package github

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	w := standIn{world}
	core := &standin.Limit{Anonymous: 60, WithToken: 5000, Per: time.Hour, Refuse: refuseOverLimit}
	search := &standin.Limit{Anonymous: 10, WithToken: 30, Per: time.Minute, Refuse: refuseOverLimit}
	w.Route("/github/search/repositories", search, w.searchRepositories)
	for _, repo := range []string{"/github/repos/{owner}/{repo}", "/github/repositories/{number}"} {
		w.Route(repo, core, w.withRepository(serveRepository))
		w.Route(repo+"/contributors", core, w.withRepository(serveContributors))
		w.Route(repo+"/commits", core, w.withRepository(serveCommits))
		w.Route(repo+"/releases", core, w.withRepository(serveReleases))
		w.Route(repo+"/issues", core, w.withRepository(serveIssues))
		w.Route(repo+"/issues/comments", core, w.withRepository(serveComments))
	}
}

func refuseOverLimit(rw http.ResponseWriter, _, reset time.Time) {
	rw.Header().Set("X-Ratelimit-Remaining", "0")
	rw.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(reset.Unix(), 10))
	standin.Refuse(rw, http.StatusForbidden, "API rate limit exceeded")
}

func repositoryJSON(repo standin.Repository) standin.Object {
	_, name, _ := strings.Cut(repo.Name, "/")
	return standin.Object{
		"id": repo.ID, "name": name, "full_name": repo.Name, "html_url": "https://github.example/" + repo.Name,
		"description": repo.Description, "homepage": repo.Homepage, "topics": repo.Topics, "license": standin.Object{"spdx_id": repo.License},
		"stargazers_count": repo.Stars, "forks_count": repo.Forks, "archived": repo.Archived, "pushed_at": repo.PushedAt,
	}
}

// searchRepositories knows topic:, stars:LOW..HIGH, stars:>=LOW and a quoted model name.
func (w standIn) searchRepositories(rw http.ResponseWriter, r *http.Request) {
	topic, low, high := "", 0, math.MaxInt
	for term := range strings.FieldsSeq(r.FormValue("q")) {
		_, _ = fmt.Sscanf(term, "topic:%s", &topic)
		_, _ = fmt.Sscanf(term, "stars:>=%d", &low)
		_, _ = fmt.Sscanf(term, "stars:%d..%d", &low, &high)
		for _, model := range w.Content.Models {
			if _, name, _ := strings.Cut(model.ID, "/"); term == strconv.Quote(name) {
				standin.SendJSON(rw, r, standin.Object{"total_count": model.UsedBy, "incomplete_results": false, "items": []standin.Object{}})
				return
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(w.Content.Repositories), func(repo standin.Repository) bool {
		return repo.Removed || repo.Blocked || !slices.Contains(repo.Topics, topic) || repo.Stars < low || repo.Stars > high
	})
	slices.SortStableFunc(found, func(a, b standin.Repository) int { return b.Stars - a.Stars })
	size, page := min(standin.IntParam(r, "per_page", 30), 100), max(standin.IntParam(r, "page", 1), 1)
	if (page-1)*size >= 1000 {
		standin.Refuse(rw, http.StatusUnprocessableEntity, "Only the first 1000 search results are available")
		return
	}
	items := []standin.Object{}
	for _, repo := range standin.Page(found, (page-1)*size, size) {
		items = append(items, repositoryJSON(repo))
	}
	standin.SendJSON(rw, r, standin.Object{"total_count": len(found), "incomplete_results": false, "items": items})
}

// withRepository finds a repository by its number or its name. A former name redirects to the number, until another takes it.
func (w standIn) withRepository(serve func(http.ResponseWriter, *http.Request, standin.Repository)) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		asked := r.PathValue("owner") + "/" + r.PathValue("repo")
		all := slices.DeleteFunc(slices.Clone(w.Content.Repositories), func(repo standin.Repository) bool { return repo.Removed })
		current := slices.IndexFunc(all, func(repo standin.Repository) bool {
			return strings.EqualFold(repo.Name, asked) || strconv.FormatInt(repo.ID, 10) == r.PathValue("number")
		})
		renamed := slices.IndexFunc(all, func(repo standin.Repository) bool { return slices.Contains(repo.FormerNames, asked) })
		switch {
		case current >= 0 && all[current].Blocked:
			standin.RefuseWith(rw, http.StatusForbidden, standin.Object{"message": "Repository access blocked", "block": standin.Object{"reason": "tos"}})
		case current >= 0:
			serve(rw, r, all[current])
		case renamed >= 0:
			rw.Header().Set("Location", strings.Replace(r.URL.RequestURI(), "repos/"+asked, fmt.Sprintf("repositories/%d", all[renamed].ID), 1))
			standin.Refuse(rw, http.StatusMovedPermanently, "Moved Permanently")
		default:
			standin.Refuse(rw, http.StatusNotFound, "Not Found")
		}
	}
}

func serveRepository(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	standin.SendJSON(rw, r, repositoryJSON(repo))
}

func serveContributors(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	switch {
	case repo.Contributors == 0:
		rw.WriteHeader(http.StatusNoContent)
	case repo.Contributors < 0:
		standin.Refuse(rw, http.StatusForbidden, "The history or contributor list is too large to list contributors for this repository via the API.")
	default:
		sendPage(rw, r, slices.Repeat([]standin.Object{{"type": "User"}}, repo.Contributors))
	}
}

func serveCommits(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	if repo.Contributors == 0 {
		standin.Refuse(rw, http.StatusConflict, "Git Repository is empty.")
		return
	}
	sendPage(rw, r, slices.Repeat([]standin.Object{{"sha": "0"}}, repo.Commits))
}

func serveReleases(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	if (standin.IntParam(r, "page", 1)-1)*standin.IntParam(r, "per_page", 30) >= 1000 {
		standin.Refuse(rw, http.StatusUnprocessableEntity, "Only the first 1000 results are available.")
		return
	}
	rows := []standin.Object{{"draft": true, "published_at": nil}}
	for _, at := range repo.Releases {
		rows = append(rows, standin.Object{"draft": false, "published_at": at})
	}
	sendPage(rw, r, rows)
}

func user(login string) standin.Object {
	if strings.HasSuffix(login, "[bot]") {
		return standin.Object{"login": login, "type": "Bot"}
	}
	return standin.Object{"login": login, "type": "User"}
}

func serveIssues(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
	var rows []standin.Object
	for i, issue := range repo.Issues {
		row := standin.Object{
			"number": len(repo.Issues) - i, "user": user(issue.Author), "created_at": issue.OpenedAt,
			"closed_at": issue.ClosedAt, "comments": len(issue.Comments),
		}
		if issue.PullRequest {
			row["pull_request"] = standin.Object{}
		}
		if !issue.OpenedAt.Before(since) || issue.ClosedAt != nil && !issue.ClosedAt.Before(since) {
			rows = append(rows, row)
		}
	}
	sendAfterCursor(rw, r, rows)
}

// sendAfterCursor pages as the list of issues does: the link has a cursor and no last page, and a deep page without one is refused.
func sendAfterCursor(rw http.ResponseWriter, r *http.Request, rows []standin.Object) {
	size, page := min(max(standin.IntParam(r, "per_page", 30), 1), 100), max(standin.IntParam(r, "page", 1), 1)
	start := standin.IntParam(r, "after", (page-1)*size)
	if r.FormValue("after") == "" && start >= 1000 {
		standin.Refuse(rw, http.StatusUnprocessableEntity, "Use the cursor for a page this deep.")
		return
	}
	if start+size < len(rows) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page+1))
		query.Set("after", strconv.Itoa(start+size))
		rw.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	standin.SendJSON(rw, r, standin.Page(rows, start, size))
}

func serveComments(rw http.ResponseWriter, r *http.Request, repo standin.Repository) {
	var rows []standin.Object
	for i, issue := range repo.Issues {
		for _, comment := range issue.Comments {
			issueURL := fmt.Sprintf("https://github.example/repos/%s/issues/%d", repo.Name, len(repo.Issues)-i)
			rows = append(rows, standin.Object{"issue_url": issueURL, "user": user(comment.Author), "created_at": comment.At})
		}
	}
	sendPage(rw, r, rows)
}

func sendPage(rw http.ResponseWriter, r *http.Request, rows []standin.Object) {
	size, page := min(max(standin.IntParam(r, "per_page", 30), 1), 100), max(standin.IntParam(r, "page", 1), 1)
	if last := (len(rows) + size - 1) / size; page < last {
		link := func(page int, relation string) string {
			query := r.URL.Query()
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf(`<http://%s%s?%s>; rel="%s"`, r.Host, r.URL.Path, query.Encode(), relation)
		}
		rw.Header().Set("Link", link(page+1, "next")+", "+link(last, "last"))
	}
	standin.SendJSON(rw, r, standin.Page(rows, (page-1)*size, size))
}
