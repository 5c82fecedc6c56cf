package huggingface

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
	w := standIn{world}
	limit := &standin.Limit{Anonymous: 500, WithToken: 1000, Per: 5 * time.Minute, Refuse: refuseOverLimit}
	w.Route("/huggingface/api/models", limit, w.trendingModels)
	w.Route("/huggingface/api/models/{name...}", limit, w.hubModel)
}

func refuseOverLimit(rw http.ResponseWriter, now, reset time.Time) {
	rw.Header().Set("RateLimit", fmt.Sprintf(`"api";r=0;t=%.0f`, reset.Sub(now).Seconds()))
	standin.Refuse(rw, http.StatusTooManyRequests, "Too many requests")
}

func (w standIn) hubJSON(model standin.HubModel) standin.Object {
	return standin.Object{
		"id": model.Name, "downloads": model.Downloads, "likes": model.Likes, "gated": "auto", "pipeline_tag": "text-generation",
		"tags": []string{"transformers", "license:apache-2.0"}, "lastModified": w.Clock.Now().UTC().Format("2006-01-02T00:00:00.000Z"),
	}
}

func (w standIn) trendingModels(rw http.ResponseWriter, r *http.Request) {
	var rows []standin.Object
	for _, model := range w.Content.HubModels {
		if model.Trending {
			rows = append(rows, w.hubJSON(model))
		}
	}
	standin.SendJSON(rw, r, standin.Page(rows, 0, standin.IntParam(r, "limit", 1000)))
}

func (w standIn) hubModel(rw http.ResponseWriter, r *http.Request) {
	for _, model := range w.Content.HubModels {
		if strings.EqualFold(model.Name, r.PathValue("name")) {
			standin.SendJSON(rw, r, w.hubJSON(model))
			return
		}
	}
	if r.Header.Get("Authorization") != "" {
		rw.Header().Set("X-Error-Code", "RepoNotFound")
		standin.RefuseWith(rw, http.StatusNotFound, standin.Object{"error": "Repository not found"})
		return
	}
	rw.Header().Set("X-Error-Message", "Invalid username or password.")
	standin.RefuseWith(rw, http.StatusUnauthorized, standin.Object{"error": "Invalid username or password."})
}
