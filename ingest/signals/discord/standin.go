package discord

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	limit := &standin.Limit{Anonymous: 50, WithToken: 50, Per: time.Second, Refuse: func(rw http.ResponseWriter, now, reset time.Time) {
		standin.RefuseWith(rw, http.StatusTooManyRequests, standin.Object{"message": "You are being rate limited.", "retry_after": reset.Sub(now).Seconds(), "global": true})
	}}
	world.Route("/discord/api/v10/invites/{code}", limit, standIn{world}.invite)
}

func (w standIn) invite(rw http.ResponseWriter, r *http.Request) {
	code := r.PathValue("code")
	members, known := w.Content.Counts["discord:"+code]
	switch {
	case !strings.HasPrefix(r.UserAgent(), "DiscordBot ("):
		http.Error(rw, "<html>Blocked</html>", http.StatusForbidden)
	case !known:
		standin.RefuseWith(rw, http.StatusNotFound, standin.Object{"message": "Unknown Invite", "code": 10006})
	default:
		invite := standin.Object{"code": code, "expires_at": nil, "guild": standin.Object{"id": fmt.Sprintf("%x", code), "name": "A simulated server"}}
		if r.FormValue("with_counts") == "true" {
			invite["approximate_member_count"], invite["approximate_presence_count"] = members, members/10
		}
		standin.SendJSON(rw, r, invite)
	}
}
