package openrouter

import (
	"cmp"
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
	world.Route("/openrouter/api/v1/datasets/rankings-daily", &standin.Limit{Anonymous: 30, WithToken: 30, Per: time.Minute}, standIn{world}.rankings)
}

func (w standIn) rankings(rw http.ResponseWriter, r *http.Request) {
	start, badStart := time.Parse(time.DateOnly, r.FormValue("start_date"))
	end, badEnd := time.Parse(time.DateOnly, r.FormValue("end_date"))
	if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
		standin.RefuseWith(rw, http.StatusUnauthorized, standin.Object{"error": standin.Object{"code": 401, "message": "Missing Authentication header"}})
		return
	}
	if badStart != nil || badEnd != nil || end.Before(start) {
		standin.RefuseWith(rw, http.StatusBadRequest, standin.Object{"error": standin.Object{"code": 400, "message": "Invalid request parameters"}})
		return
	}
	busiest := slices.SortedStableFunc(slices.Values(w.Content.Models), func(a, b standin.Model) int { return cmp.Compare(b.Tokens, a.Tokens) })
	rows := []standin.Object{}
	for date := start; !date.After(end) && date.Before(w.Clock.Now()); date = date.AddDate(0, 0, 1) {
		for _, model := range append(standin.Page(busiest, 0, 50), standin.Model{ID: "other", Tokens: 1000}) {
			if model.Tokens > 0 {
				rows = append(rows, standin.Object{"date": date.Format(time.DateOnly), "model_permaslug": model.ID, "total_tokens": strconv.Itoa(model.Tokens)})
			}
		}
	}
	standin.SendJSON(rw, r, standin.Object{"data": rows, "meta": standin.Object{
		"as_of": w.Clock.Now(), "start_date": r.FormValue("start_date"), "end_date": r.FormValue("end_date"), "version": "v1",
	}})
}
