package stackoverflow

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	limit := &standin.Limit{Anonymous: 300, WithToken: 10_000, Per: 24 * time.Hour, Refuse: func(rw http.ResponseWriter, now, reset time.Time) {
		message := fmt.Sprintf("too many requests from this IP, more requests available in %.0f seconds", reset.Sub(now).Seconds())
		sendGzipped(rw, http.StatusBadRequest, standin.Object{"error_id": 502, "error_name": "throttle_violation", "error_message": message})
	}}
	world.Route("/stackoverflow/2.3/questions", limit, standIn{world}.questions)
	world.Route("/stackoverflow/2.3/search/advanced", limit, standIn{world}.questions)
}

func (w standIn) questions(rw http.ResponseWriter, r *http.Request) {
	if r.FormValue("site") != "stackoverflow" {
		sendGzipped(rw, http.StatusBadRequest, standin.Object{"error_id": 400, "error_name": "bad_parameter", "error_message": "site is required"})
		return
	}
	from, to := int64(standin.IntParam(r, "fromdate", 0)), int64(standin.IntParam(r, "todate", int(w.Clock.Now().Unix())))
	tag, phrase, total := r.FormValue("tagged"), strings.ToLower(strings.Trim(r.FormValue("q"), `"`)), 0
	for _, q := range w.Content.Questions {
		if q.At.Unix() >= from && q.At.Unix() <= to && (tag == "" || slices.Contains(q.Tags, tag)) && strings.Contains(strings.ToLower(q.Title), phrase) {
			total++
		}
	}
	if r.FormValue("filter") != "total" { // the default filter has no total
		sendGzipped(rw, http.StatusOK, standin.Object{"items": []standin.Object{}, "has_more": total > 0})
		return
	}
	sendGzipped(rw, http.StatusOK, standin.Object{"total": total})
}

func sendGzipped(rw http.ResponseWriter, status int, reply standin.Object) {
	rw.Header().Set("Content-Type", "application/json; charset=utf-8")
	rw.Header().Set("Content-Encoding", "gzip")
	rw.WriteHeader(status)
	packed := gzip.NewWriter(rw)
	_ = json.NewEncoder(packed).Encode(reply)
	_ = packed.Close()
}
