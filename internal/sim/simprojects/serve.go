package simprojects

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// object is a JSON object of another service's making.
type object = map[string]any

// quota is a service's limit without and with a token.
type quota struct {
	name      string
	anonymous int
	withToken int
	per       time.Duration
}

var (
	githubCore    = quota{"core", 60, 5000, time.Hour}
	githubSearch  = quota{"search", 10, 30, time.Minute}
	hubQuota      = quota{"hub", 500, 1000, 5 * time.Minute}
	npmSearch     = quota{"npm", 10, 10, time.Minute}
	pypiStats     = quota{"pypistats", 30, 30, time.Minute}
	arxivQuota    = quota{"arxiv", 1, 1, 3 * time.Second}
	algoliaQuota  = quota{"algolia", 10_000, 10_000, time.Hour}
	analysisQuota = quota{"analysis", 100, 100, 24 * time.Hour}
	unlimited     = quota{}
)

// Handler serves all the services. With limits, a request over a service's quota is refused as that service does it.
func (w *World) Handler(limits bool) http.Handler {
	mux := http.NewServeMux()
	route := func(path string, q quota, serve http.HandlerFunc) {
		mux.HandleFunc("GET "+path, func(rw http.ResponseWriter, r *http.Request) {
			w.mu.Lock()
			defer w.mu.Unlock()
			if !limits || w.allow(rw, r, q) {
				serve(rw, r)
			}
		})
	}
	route("/github/search/repositories", githubSearch, w.searchRepositories)
	for _, repo := range []string{"/github/repos/{owner}/{repo}", "/github/repositories/{number}"} {
		route(repo, githubCore, w.withRepository(serveRepository))
		route(repo+"/contributors", githubCore, w.withRepository(serveContributors))
		route(repo+"/commits", githubCore, w.withRepository(serveCommits))
		route(repo+"/releases", githubCore, w.withRepository(serveReleases))
		route(repo+"/issues", githubCore, w.withRepository(serveIssues))
		route(repo+"/issues/comments", githubCore, w.withRepository(serveComments))
	}
	route("/huggingface/api/models", hubQuota, w.trendingModels)
	route("/huggingface/api/models/{name...}", hubQuota, w.hubModel)
	route("/openrouter/api/v1/models", unlimited, w.catalogue)
	route("/npm/-/v1/search", npmSearch, w.searchNPM)
	route("/npm/{name}/latest", unlimited, w.npmManifest)
	route("/npm-downloads/downloads/point/last-week/{name...}", unlimited, w.npmDownloads)
	route("/npm-downloads/downloads/range/last-week", unlimited, w.npmTotals)
	route("/pypi/rss/{feed}", unlimited, w.pypiFeed)
	route("/pypi/pypi/{name}/json", unlimited, w.pypiProject)
	route("/pypi-downloads/api/packages/{name}/recent", pypiStats, w.pypiDownloads)
	route("/arxiv/api/query", arxivQuota, w.searchPapers)
	route("/hacker-news/api/v1/search_by_date", algoliaQuota, w.searchPosts)
	route("/hacker-news-users/v0/user/{file}", unlimited, w.account)
	route("/epoch/data/benchmark_data.zip", unlimited, w.epochExport)
	route("/aider/Aider-AI/aider/main/aider/website/_data/polyglot_leaderboard.yml", unlimited, w.aiderBoard)
	route("/lmarena/rows", unlimited, w.arenaBoard)
	route("/lmarena/filter", unlimited, w.arenaBoard)
	route("/artificial-analysis/api/v2/language/models", analysisQuota, w.analysisBoard)
	route("/artificial-analysis/api/v2/language/models/free", analysisQuota, w.analysisBoard)
	return mux
}

func (w *World) allow(rw http.ResponseWriter, r *http.Request, q quota) bool {
	if q == unlimited {
		return true
	}
	now, limit := w.clock.Now(), q.anonymous
	if r.Header.Get("Authorization") != "" {
		limit = q.withToken
	}
	calls := slices.DeleteFunc(w.calls[q.name], func(at time.Time) bool { return now.Sub(at) >= q.per })
	if w.calls[q.name] = calls; len(calls) < limit {
		w.calls[q.name] = append(calls, now)
		return true
	}
	w.refused++
	reset := calls[0].Add(q.per)
	switch q {
	case githubCore, githubSearch:
		rw.Header().Set("X-Ratelimit-Remaining", "0")
		rw.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(reset.Unix(), 10))
		refuse(rw, http.StatusForbidden, "API rate limit exceeded")
	case hubQuota:
		rw.Header().Set("RateLimit", fmt.Sprintf(`"api";r=0;t=%.0f`, reset.Sub(now).Seconds()))
		refuse(rw, http.StatusTooManyRequests, "Too many requests")
	default:
		rw.Header().Set("Retry-After", "0")
		http.Error(rw, "<html>Blocked</html>", http.StatusTooManyRequests)
	}
	return false
}

func refuse(rw http.ResponseWriter, status int, message string) {
	refuseWith(rw, status, object{"message": message})
}

func refuseWith(rw http.ResponseWriter, status int, body object) {
	rw.Header().Set("Content-Type", "application/json")
	rw.WriteHeader(status)
	_ = json.NewEncoder(rw).Encode(body)
}

func sendJSON(rw http.ResponseWriter, r *http.Request, reply any) {
	body, err := json.Marshal(reply)
	if err != nil {
		refuse(rw, http.StatusInternalServerError, err.Error())
		return
	}
	send(rw, r, "application/json; charset=utf-8", body)
}

func send(rw http.ResponseWriter, r *http.Request, contentType string, body []byte) {
	tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256(body))
	rw.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		rw.WriteHeader(http.StatusNotModified)
		return
	}
	rw.Header().Set("Content-Type", contentType)
	_, _ = rw.Write(body)
}

func intParam(r *http.Request, name string, otherwise int) int {
	if value, err := strconv.Atoi(r.FormValue(name)); err == nil && value >= 0 {
		return value
	}
	return otherwise
}

func window[T any](rows []T, offset, size int) []T {
	return append([]T{}, rows[min(offset, len(rows)):min(offset+size, len(rows))]...)
}
