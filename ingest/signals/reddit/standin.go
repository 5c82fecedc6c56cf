package reddit

import (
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
	limit := &standin.Limit{Anonymous: 100, WithToken: 1000, Per: 10 * time.Minute, Refuse: func(rw http.ResponseWriter, now, reset time.Time) {
		rw.Header().Set("X-Ratelimit-Reset", strconv.Itoa(int(reset.Sub(now).Seconds())))
		standin.Refuse(rw, http.StatusTooManyRequests, "Too Many Requests")
	}}
	world.RoutePost("/reddit/api/v1/access_token", nil, standIn{world}.accessToken)
	world.Route("/reddit/search", limit, standIn{world}.search)
}

// accessToken gives the time at which it expires for a token.
func (w standIn) accessToken(rw http.ResponseWriter, r *http.Request) {
	switch {
	case !strings.HasPrefix(r.Header.Get("Authorization"), "Basic "):
		standin.Refuse(rw, http.StatusUnauthorized, "Unauthorized")
	case r.PostFormValue("grant_type") != "client_credentials":
		standin.SendJSON(rw, r, standin.Object{"error": "unsupported_grant_type"})
	default:
		standin.SendJSON(rw, r, standin.Object{"access_token": w.Clock.Now().Add(time.Hour).Format(time.RFC3339), "token_type": "bearer", "expires_in": 3600})
	}
}

func (w standIn) search(rw http.ResponseWriter, r *http.Request) {
	expiry, _ := time.Parse(time.RFC3339, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if w.Clock.Now().After(expiry) {
		standin.Refuse(rw, http.StatusUnauthorized, "Unauthorized")
		return
	}
	var from time.Time
	if r.FormValue("t") == "week" {
		from = w.Clock.Now().AddDate(0, 0, -7)
	}
	found := standin.Page(w.Content.Search(r.FormValue("q"), from, w.Clock.Now()), 0, 1000)
	nameOf := func(i int) string { return "t3_" + strconv.Itoa(i) }
	start := slices.IndexFunc(found, func(i int) bool { return nameOf(i) == r.FormValue("after") }) + 1
	page, children := standin.Page(found, start, min(standin.IntParam(r, "limit", 25), 100)), []standin.Object{}
	for _, i := range page {
		p := w.Content.Posts[i]
		children = append(children, standin.Object{"kind": "t3", "data": standin.Object{
			"name": nameOf(i), "title": p.Title, "selftext": p.Text, "url": p.URL, "score": p.Points, "created_utc": p.At.Unix(),
		}})
	}
	reply := standin.Object{"children": children, "after": nil}
	if len(page) > 0 && start+len(page) < len(found) {
		reply["after"] = nameOf(page[len(page)-1])
	}
	standin.SendJSON(rw, r, standin.Object{"kind": "Listing", "data": reply})
}
