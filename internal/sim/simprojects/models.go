package simprojects

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

func (w *World) hubJSON(model HubModel) object {
	return object{
		"id": model.Name, "downloads": model.Downloads, "likes": model.Likes, "gated": "auto", "pipeline_tag": "text-generation",
		"tags": []string{"transformers", "license:apache-2.0"}, "lastModified": w.clock.Now().UTC().Format("2006-01-02T00:00:00.000Z"),
	}
}

func (w *World) trendingModels(rw http.ResponseWriter, r *http.Request) {
	var rows []object
	for _, model := range w.content.HubModels {
		if model.Trending {
			rows = append(rows, w.hubJSON(model))
		}
	}
	sendJSON(rw, r, window(rows, 0, intParam(r, "limit", 1000)))
}

func (w *World) hubModel(rw http.ResponseWriter, r *http.Request) {
	for _, model := range w.content.HubModels {
		if strings.EqualFold(model.Name, r.PathValue("name")) {
			sendJSON(rw, r, w.hubJSON(model))
			return
		}
	}
	if r.Header.Get("Authorization") != "" {
		rw.Header().Set("X-Error-Code", "RepoNotFound")
		refuseWith(rw, http.StatusNotFound, object{"error": "Repository not found"})
		return
	}
	rw.Header().Set("X-Error-Message", "Invalid username or password.")
	refuseWith(rw, http.StatusUnauthorized, object{"error": "Invalid username or password."})
}

func (w *World) catalogue(rw http.ResponseWriter, r *http.Request) {
	rows := []object{}
	for _, model := range w.content.Models {
		rows = append(rows, object{
			"id": model.ID, "canonical_slug": model.ID, "name": model.Name, "description": "A simulated model.",
			"created": model.ReleasedAt.Unix(), "context_length": 131072, "hugging_face_id": model.HubName,
			"architecture": object{"input_modalities": []string{"text", "image"}, "output_modalities": []string{"text"}},
			"pricing":      object{"prompt": model.Price, "completion": model.Price, "discount": 0},
		})
	}
	sendJSON(rw, r, object{"data": rows})
}

// score spreads a model's results around its skill, so that the boards do not all agree.
func (result Result) score(board int) float64 {
	return result.Skill * (1 - float64((len(result.Name)+3*board)%7)/50)
}

const epochMetadata = `benchmark,in_eci,source_file,score_column,scale,random_baseline,score_ceiling,release_date,superseded_by
GPQA diamond,True,gpqa_diamond.csv,Best score (across scorers),1.0,0.25,1.0,,
SWE-Bench verified,True,swe_bench_verified.csv,Best score (across scorers),1.0,0.0,1.0,,
HLE,True,hle_external.csv,Best score (across scorers),1.0,0.0,1.0,,
Old exam,False,old_exam.csv,Best score (across scorers),1.0,0.0,1.0,,HLE
`

func (w *World) epochExport(rw http.ResponseWriter, r *http.Request) {
	files := map[string][]byte{"benchmark_metadata.csv": []byte(epochMetadata)}
	for board, name := range []string{"gpqa_diamond", "swe_bench_verified", "hle_external", "old_exam"} {
		text := []byte("Model version,mean_score,Best score (across scorers),Release date\n")
		for _, result := range w.content.Results {
			best := result.score(board)
			text = fmt.Appendf(text, "%s_high,%.4f,%.4f,\n", result.Name, 0.9*best, best)
			text = fmt.Appendf(text, "%s_low,%.4f,%.4f,\n", result.Name, 0.4*best, best/2)
		}
		files[name+".csv"] = text
	}
	files["epoch_capabilities_index/eci_scores.csv"] = []byte("Model,Display name,eci\n")
	var export bytes.Buffer
	archive := zip.NewWriter(&export)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err != nil {
			refuse(rw, http.StatusInternalServerError, err.Error())
			return
		}
		_, _ = file.Write(files[name])
	}
	_ = archive.Close()
	send(rw, r, "application/zip", export.Bytes())
}

func (w *World) aiderBoard(rw http.ResponseWriter, r *http.Request) {
	var runs []byte
	for _, result := range w.content.Results {
		runs = fmt.Appendf(runs, "- model: %s (high)\n  pass_rate_2: %.1f\n  date: 2026-01-02\n", result.Name, 100*result.score(4))
	}
	send(rw, r, "text/plain; charset=utf-8", runs)
}

func (w *World) arenaBoard(rw http.ResponseWriter, r *http.Request) {
	var rows []object
	for board, category := range []string{"coding", "overall", "math"} {
		if where := r.FormValue("where"); where != "" && where != `"category"='`+category+`'` {
			continue
		}
		for _, result := range w.content.Results {
			rows = append(rows, object{"row": object{"model_name": result.Name, "rating": 1000 + 500*result.score(board), "category": category}})
		}
	}
	sendJSON(rw, r, object{"rows": window(rows, intParam(r, "offset", 0), min(intParam(r, "length", 100), 100)), "num_rows_total": len(rows), "partial": false})
}

func (w *World) analysisBoard(rw http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Api-Key") == "" {
		refuse(rw, http.StatusUnauthorized, "API key is required")
		return
	}
	free := strings.HasSuffix(r.URL.Path, "/free")
	if !free && w.content.FreeAnalysis {
		refuse(rw, http.StatusForbidden, "This route needs a paid tier")
		return
	}
	const size = 200
	page, rows := max(intParam(r, "page", 1), 1), []object{}
	for _, result := range window(w.content.Results, (page-1)*size, size) {
		evaluations := object{"artificial_analysis_intelligence_index": 70 * result.Skill}
		if !free {
			evaluations["scicode"], evaluations["mmmu_pro"] = result.score(5), nil
		}
		rows = append(rows, object{"slug": result.Name, "performance": object{"median_output_tokens_per_second": result.Speed}, "evaluations": evaluations})
	}
	sendJSON(rw, r, object{"data": rows, "pagination": object{"page": page, "has_more": page*size < len(w.content.Results)}})
}
