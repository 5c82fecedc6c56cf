package wikipedia

import (
	"net/http"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	world.Route("/wikipedia/api/rest_v1/metrics/pageviews/per-article/{project}/{access}/{agent}/{title}/daily/{start}/{end}",
		&standin.Limit{Anonymous: 200, WithToken: 200, Per: time.Minute}, standIn{world}.views)
}

func (w standIn) views(rw http.ResponseWriter, r *http.Request) {
	start, badStart := time.Parse("20060102", r.PathValue("start"))
	end, badEnd := time.Parse("20060102", r.PathValue("end"))
	if badStart != nil || badEnd != nil {
		standin.RefuseWith(rw, http.StatusBadRequest, standin.Object{"type": "about:blank", "detail": "start or end timestamp is invalid"})
		return
	}
	views, known := w.Content.Counts["wikipedia:"+strings.TrimSuffix(r.PathValue("project"), ".wikipedia")+"/"+r.PathValue("title")]
	if !known {
		standin.RefuseWith(rw, http.StatusNotFound, standin.Object{"type": "about:blank", "title": "Not Found"})
		return
	}
	if r.PathValue("agent") != "user" {
		views *= 2 // with crawlers
	}
	var items []standin.Object
	const late = 30 * time.Hour // after its start, a day's count is published
	for date := start; !date.After(end) && w.Clock.Since(date) >= late; date = date.AddDate(0, 0, 1) {
		items = append(items, standin.Object{"article": r.PathValue("title"), "timestamp": date.Format("2006010215"), "views": views})
	}
	standin.SendJSON(rw, r, standin.Object{"items": items})
}
