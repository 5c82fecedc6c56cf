package crates

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	world.Route("/crates/api/v1/crates/{name}", &standin.Limit{Anonymous: 1, WithToken: 1, Per: time.Second}, standIn{world}.crate)
}

func (w standIn) crate(rw http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	downloads, known := w.Content.Counts["crates:"+name]
	switch {
	case r.UserAgent() == "" || strings.HasPrefix(r.UserAgent(), "Go-http-client"):
		http.Error(rw, "All requests must have a User-Agent header.", http.StatusForbidden)
	case !known:
		standin.RefuseWith(rw, http.StatusNotFound, standin.Object{"errors": []standin.Object{{"detail": "crate `" + name + "` does not exist"}}})
	default:
		crate := standin.Object{"id": name, "downloads": 5 * downloads, "recent_downloads": nil}
		if !r.URL.Query().Has("include") || slices.Contains(strings.Split(r.FormValue("include"), ","), "downloads") {
			crate["recent_downloads"] = downloads
		}
		standin.SendJSON(rw, r, standin.Object{"crate": crate})
	}
}
