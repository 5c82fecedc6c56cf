package simprojects

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (repo Repository) json() object {
	_, name, _ := strings.Cut(repo.Name, "/")
	return object{
		"id": repo.ID, "name": name, "full_name": repo.Name, "html_url": "https://github.example/" + repo.Name,
		"description": repo.Description, "homepage": repo.Homepage, "topics": repo.Topics, "license": object{"spdx_id": repo.License},
		"stargazers_count": repo.Stars, "forks_count": repo.Forks, "archived": repo.Archived, "pushed_at": repo.PushedAt,
	}
}

// searchRepositories knows topic:, stars:LOW..HIGH, stars:>=LOW and a quoted model name.
func (w *World) searchRepositories(rw http.ResponseWriter, r *http.Request) {
	topic, low, high := "", 0, math.MaxInt
	for term := range strings.FieldsSeq(r.FormValue("q")) {
		_, _ = fmt.Sscanf(term, "topic:%s", &topic)
		_, _ = fmt.Sscanf(term, "stars:>=%d", &low)
		_, _ = fmt.Sscanf(term, "stars:%d..%d", &low, &high)
		for _, model := range w.content.Models {
			if _, name, _ := strings.Cut(model.ID, "/"); term == strconv.Quote(name) {
				sendJSON(rw, r, object{"total_count": model.UsedBy, "incomplete_results": false, "items": []object{}})
				return
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(w.content.Repositories), func(repo Repository) bool {
		return repo.Removed || repo.Blocked || !slices.Contains(repo.Topics, topic) || repo.Stars < low || repo.Stars > high
	})
	slices.SortStableFunc(found, func(a, b Repository) int { return b.Stars - a.Stars })
	size, page := min(intParam(r, "per_page", 30), 100), max(intParam(r, "page", 1), 1)
	if (page-1)*size >= 1000 {
		refuse(rw, http.StatusUnprocessableEntity, "Only the first 1000 search results are available")
		return
	}
	items := []object{}
	for _, repo := range window(found, (page-1)*size, size) {
		items = append(items, repo.json())
	}
	sendJSON(rw, r, object{"total_count": len(found), "incomplete_results": false, "items": items})
}

// withRepository finds a repository by its number or its name. A former name redirects to the number, until another takes it.
func (w *World) withRepository(serve func(http.ResponseWriter, *http.Request, Repository)) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		asked := r.PathValue("owner") + "/" + r.PathValue("repo")
		all := slices.DeleteFunc(slices.Clone(w.content.Repositories), func(repo Repository) bool { return repo.Removed })
		current := slices.IndexFunc(all, func(repo Repository) bool {
			return strings.EqualFold(repo.Name, asked) || strconv.FormatInt(repo.ID, 10) == r.PathValue("number")
		})
		renamed := slices.IndexFunc(all, func(repo Repository) bool { return slices.Contains(repo.FormerNames, asked) })
		switch {
		case current >= 0 && all[current].Blocked:
			refuseWith(rw, http.StatusForbidden, object{"message": "Repository access blocked", "block": object{"reason": "tos"}})
		case current >= 0:
			serve(rw, r, all[current])
		case renamed >= 0:
			rw.Header().Set("Location", strings.Replace(r.URL.RequestURI(), "repos/"+asked, fmt.Sprintf("repositories/%d", all[renamed].ID), 1))
			refuse(rw, http.StatusMovedPermanently, "Moved Permanently")
		default:
			refuse(rw, http.StatusNotFound, "Not Found")
		}
	}
}

func serveRepository(rw http.ResponseWriter, r *http.Request, repo Repository) {
	sendJSON(rw, r, repo.json())
}

func serveContributors(rw http.ResponseWriter, r *http.Request, repo Repository) {
	switch {
	case repo.Contributors == 0:
		rw.WriteHeader(http.StatusNoContent)
	case repo.Contributors < 0:
		refuse(rw, http.StatusForbidden, "The history or contributor list is too large to list contributors for this repository via the API.")
	default:
		sendPage(rw, r, slices.Repeat([]object{{"type": "User"}}, repo.Contributors))
	}
}

func serveCommits(rw http.ResponseWriter, r *http.Request, repo Repository) {
	if repo.Contributors == 0 {
		refuse(rw, http.StatusConflict, "Git Repository is empty.")
		return
	}
	sendPage(rw, r, slices.Repeat([]object{{"sha": "0"}}, repo.Commits))
}

func serveReleases(rw http.ResponseWriter, r *http.Request, repo Repository) {
	if (intParam(r, "page", 1)-1)*intParam(r, "per_page", 30) >= 1000 {
		refuse(rw, http.StatusUnprocessableEntity, "Only the first 1000 results are available.")
		return
	}
	rows := []object{{"draft": true, "published_at": nil}}
	for _, at := range repo.Releases {
		rows = append(rows, object{"draft": false, "published_at": at})
	}
	sendPage(rw, r, rows)
}

func user(login string) object {
	if strings.HasSuffix(login, "[bot]") {
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}

func serveIssues(rw http.ResponseWriter, r *http.Request, repo Repository) {
	since, _ := time.Parse(time.RFC3339, r.FormValue("since"))
	var rows []object
	for i, issue := range repo.Issues {
		row := object{
			"number": len(repo.Issues) - i, "user": user(issue.Author), "created_at": issue.OpenedAt,
			"closed_at": issue.ClosedAt, "comments": len(issue.Comments),
		}
		if issue.PullRequest {
			row["pull_request"] = object{}
		}
		if !issue.OpenedAt.Before(since) || issue.ClosedAt != nil && !issue.ClosedAt.Before(since) {
			rows = append(rows, row)
		}
	}
	sendAfterCursor(rw, r, rows)
}

// sendAfterCursor pages as the list of issues does: the link has a cursor and no last page, and a deep page without one is refused.
func sendAfterCursor(rw http.ResponseWriter, r *http.Request, rows []object) {
	size, page := min(max(intParam(r, "per_page", 30), 1), 100), max(intParam(r, "page", 1), 1)
	start := intParam(r, "after", (page-1)*size)
	if r.FormValue("after") == "" && start >= 1000 {
		refuse(rw, http.StatusUnprocessableEntity, "Use the cursor for a page this deep.")
		return
	}
	if start+size < len(rows) {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page+1))
		query.Set("after", strconv.Itoa(start+size))
		rw.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	sendJSON(rw, r, window(rows, start, size))
}

func serveComments(rw http.ResponseWriter, r *http.Request, repo Repository) {
	var rows []object
	for i, issue := range repo.Issues {
		for _, comment := range issue.Comments {
			issueURL := fmt.Sprintf("https://github.example/repos/%s/issues/%d", repo.Name, len(repo.Issues)-i)
			rows = append(rows, object{"issue_url": issueURL, "user": user(comment.Author), "created_at": comment.At})
		}
	}
	sendPage(rw, r, rows)
}

func sendPage(rw http.ResponseWriter, r *http.Request, rows []object) {
	size, page := min(max(intParam(r, "per_page", 30), 1), 100), max(intParam(r, "page", 1), 1)
	if last := (len(rows) + size - 1) / size; page < last {
		link := func(page int, relation string) string {
			query := r.URL.Query()
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf(`<http://%s%s?%s>; rel="%s"`, r.Host, r.URL.Path, query.Encode(), relation)
		}
		rw.Header().Set("Link", link(page+1, "next")+", "+link(last, "last"))
	}
	sendJSON(rw, r, window(rows, (page-1)*size, size))
}
