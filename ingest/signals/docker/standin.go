package docker

import (
	"net/http"
	"strconv"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	limit := &standin.Limit{Anonymous: 180, WithToken: 180, Per: time.Minute, Refuse: func(rw http.ResponseWriter, _, reset time.Time) {
		rw.Header().Set("X-Retry-After", strconv.FormatInt(reset.Unix(), 10))
		standin.Refuse(rw, http.StatusTooManyRequests, "Rate limit exceeded")
	}}
	world.Route("/docker/v2/repositories/{namespace}/{name}", limit, standIn{world}.repository)
}

func (w standIn) repository(rw http.ResponseWriter, r *http.Request) {
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	pulls, known := w.Content.Counts["docker:"+namespace+"/"+name]
	if !known {
		standin.Refuse(rw, http.StatusNotFound, "object not found")
		return
	}
	standin.SendJSON(rw, r, standin.Object{"namespace": namespace, "name": name, "pull_count": pulls, "star_count": 3})
}
