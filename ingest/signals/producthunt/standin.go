package producthunt

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	limit := &standin.Limit{Anonymous: 625, WithToken: 625, Per: 15 * time.Minute, Refuse: func(rw http.ResponseWriter, now, reset time.Time) {
		rw.Header().Set("X-Rate-Limit-Reset", strconv.Itoa(int(reset.Sub(now).Seconds())))
		standin.RefuseWith(rw, http.StatusTooManyRequests, standin.Object{"data": nil, "errors": []standin.Object{{"error": "rate_limit_reached"}}})
	}}
	world.RoutePost("/product-hunt/v2/api/graphql", limit, standIn{world}.graphQL)
}

var postQuery = regexp.MustCompile(`post\s*\(\s*slug:\s*(?:"([^"]*)"|\$(\w+))\s*\)\s*\{\s*votesCount\s*\}`)

func (w standIn) graphQL(rw http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
		standin.RefuseWith(rw, http.StatusUnauthorized, standin.Object{"data": nil, "errors": []standin.Object{{"error": "invalid_oauth_token"}}})
		return
	}
	var asked struct {
		Query     string
		Variables map[string]string
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	found := postQuery.FindStringSubmatch(asked.Query)
	if found == nil || r.Header.Get("Content-Type") != "application/json" {
		standin.SendJSON(rw, r, standin.Object{"errors": []standin.Object{{"message": "No query string was present"}}})
		return
	}
	var post standin.Object
	if votes, known := w.Content.Counts["producthunt:"+found[1]+asked.Variables[found[2]]]; known {
		post = standin.Object{"votesCount": votes}
	}
	standin.SendJSON(rw, r, standin.Object{"data": standin.Object{"post": post}})
}
