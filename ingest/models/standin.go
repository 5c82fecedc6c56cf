package models

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

// AddStandIns adds the catalogue and the leaderboards to a world.
func AddStandIns(world *standin.World) {
	w := standIn{world}
	analysis := &standin.Limit{Anonymous: 100, WithToken: 100, Per: day}
	w.Route("/openrouter/api/v1/models", nil, w.catalogue)
	w.Route("/epoch/data/benchmark_data.zip", nil, w.epochExport)
	w.Route("/aider/Aider-AI/aider/main/aider/website/_data/polyglot_leaderboard.yml", nil, w.aiderBoard)
	w.Route("/lmarena/rows", nil, w.arenaBoard)
	w.Route("/lmarena/filter", nil, w.arenaBoard)
	w.Route("/artificial-analysis/api/v2/language/models", analysis, w.analysisBoard)
	w.Route("/artificial-analysis/api/v2/language/models/free", analysis, w.analysisBoard)
}

func (w standIn) catalogue(rw http.ResponseWriter, r *http.Request) {
	rows := []standin.Object{}
	for _, model := range w.Content.Models {
		rows = append(rows, standin.Object{
			"id": model.ID, "canonical_slug": model.ID, "name": model.Name, "description": "A simulated model.",
			"created": model.ReleasedAt.Unix(), "context_length": 131072, "hugging_face_id": model.HubName,
			"architecture": standin.Object{"input_modalities": []string{"text", "image"}, "output_modalities": []string{"text"}},
			"pricing":      standin.Object{"prompt": model.Price, "completion": model.Price, "discount": 0},
		})
	}
	standin.SendJSON(rw, r, standin.Object{"data": rows})
}

// standInScore spreads a model's results around its skill, so that the boards do not all agree.
func standInScore(result standin.Result, board int) float64 {
	return result.Skill * (1 - float64((len(result.Name)+3*board)%7)/50)
}

const standInMetadata = `benchmark,in_eci,source_file,score_column,scale,random_baseline,score_ceiling,release_date,superseded_by
GPQA diamond,True,gpqa_diamond.csv,Best score (across scorers),1.0,0.25,1.0,,
SWE-Bench verified,True,swe_bench_verified.csv,Best score (across scorers),1.0,0.0,1.0,,
HLE,True,hle_external.csv,Best score (across scorers),1.0,0.0,1.0,,
Old exam,False,old_exam.csv,Best score (across scorers),1.0,0.0,1.0,,HLE
`

func (w standIn) epochExport(rw http.ResponseWriter, r *http.Request) {
	files := map[string][]byte{"benchmark_metadata.csv": []byte(standInMetadata)}
	for board, name := range []string{"gpqa_diamond", "swe_bench_verified", "hle_external", "old_exam"} {
		text := []byte("Model version,mean_score,Best score (across scorers),Release date\n")
		for _, result := range w.Content.Results {
			best := standInScore(result, board)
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
			standin.Refuse(rw, http.StatusInternalServerError, err.Error())
			return
		}
		_, _ = file.Write(files[name])
	}
	_ = archive.Close()
	standin.Send(rw, r, "application/zip", export.Bytes())
}

func (w standIn) aiderBoard(rw http.ResponseWriter, r *http.Request) {
	var runs []byte
	for _, result := range w.Content.Results {
		runs = fmt.Appendf(runs, "- model: %s (high)\n  pass_rate_2: %.1f\n  date: 2026-01-02\n", result.Name, 100*standInScore(result, 4))
	}
	standin.Send(rw, r, "text/plain; charset=utf-8", runs)
}

func (w standIn) arenaBoard(rw http.ResponseWriter, r *http.Request) {
	var rows []standin.Object
	for board, category := range []string{"coding", "overall", "math"} {
		if where := r.FormValue("where"); where != "" && where != `"category"='`+category+`'` {
			continue
		}
		for _, result := range w.Content.Results {
			rows = append(rows, standin.Object{"row": standin.Object{"model_name": result.Name, "rating": 1000 + 500*standInScore(result, board), "category": category}})
		}
	}
	standin.SendJSON(rw, r, standin.Object{"rows": standin.Page(rows, standin.IntParam(r, "offset", 0), min(standin.IntParam(r, "length", 100), 100)), "num_rows_total": len(rows), "partial": false})
}

func (w standIn) analysisBoard(rw http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Api-Key") == "" {
		standin.Refuse(rw, http.StatusUnauthorized, "API key is required")
		return
	}
	free := strings.HasSuffix(r.URL.Path, "/free")
	if !free && w.Content.FreeAnalysis {
		standin.Refuse(rw, http.StatusForbidden, "This route needs a paid tier")
		return
	}
	const size = 200
	page, rows := max(standin.IntParam(r, "page", 1), 1), []standin.Object{}
	for _, result := range standin.Page(w.Content.Results, (page-1)*size, size) {
		evaluations := standin.Object{"artificial_analysis_intelligence_index": 70 * result.Skill}
		if !free {
			evaluations["scicode"], evaluations["mmmu_pro"] = standInScore(result, 5), nil
		}
		rows = append(rows, standin.Object{"slug": result.Name, "performance": standin.Object{"median_output_tokens_per_second": result.Speed}, "evaluations": evaluations})
	}
	standin.SendJSON(rw, r, standin.Object{"data": rows, "pagination": standin.Object{"page": page, "has_more": page*size < len(w.Content.Results)}})
}
