package models

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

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
	w.Route("/swe-bench/SWE-bench/swe-bench.github.io/master/data/leaderboards.json", nil, w.sweBenchBoards)
	w.Route("/livebench/repos/LiveBench/livebench.github.io/contents/public", nil, w.liveBenchFolder)
	w.Route("/livebench/repos/LiveBench/livebench.github.io/contents/public/{file}", nil, w.liveBenchFile)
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
		runs = fmt.Appendf(runs, "- model: %s (high)\n  pass_rate_2: %.1f\n  date: %s\n", result.Name, 100*standInScore(result, 4), dayOf(result))
	}
	standin.Send(rw, r, "text/plain; charset=utf-8", runs)
}

func dayOf(result standin.Result) string {
	if result.RunAt.IsZero() {
		return ""
	}
	return result.RunAt.Format(time.DateOnly)
}

func (w standIn) sweBenchBoards(rw http.ResponseWriter, r *http.Request) {
	run := func(name string, result standin.Result, board int) standin.Object {
		return standin.Object{"name": name, "resolved": math.Round(1000*standInScore(result, board)) / 10, "date": dayOf(result), "warning": nil, "site": nil}
	}
	var bashOnly []standin.Object
	for _, result := range w.Content.Results {
		row := run(result.Name+" (medium reasoning)", result, 1)
		row["tags"] = []string{"Model: " + result.Name, "System: Attempts - 1"}
		bashOnly = append(bashOnly, row)
	}
	boards := []standin.Object{{"name": "bash-only", "results": bashOnly}}
	for board, name := range []string{"Test", "Verified", "Lite", "Multimodal"} {
		var rows []standin.Object
		for _, agent := range w.Content.Agents {
			row := run(path.Base(agent.Name)+" v1.2 + Simulated Model", agent, board)
			row["site"] = []string{"https://github.com/" + agent.Name}
			rows = append(rows, row)
		}
		boards = append(boards, standin.Object{"name": name, "results": rows})
	}
	body, _ := json.Marshal(standin.Object{"leaderboards": boards})
	standin.Send(rw, r, "text/plain; charset=utf-8", body)
}

func (w standIn) liveBenchFolder(rw http.ResponseWriter, r *http.Request) {
	var files []standin.Object
	for _, name := range strings.Fields("categories_2025_12_23.json categories_2026_01_08.json index.html table_2025_12_23.csv table_2026_01_08.csv") {
		files = append(files, standin.Object{"name": name, "type": "file"})
	}
	standin.SendJSON(rw, r, files)
}

func (w standIn) liveBenchFile(rw http.ResponseWriter, r *http.Request) {
	content := []byte(`{"Reasoning": ["spatial", "zebra_puzzle"], "Coding": ["code_generation"]}`)
	if strings.HasPrefix(r.PathValue("file"), "table_") {
		content = []byte("model,code_generation,spatial,zebra_puzzle\n")
		for _, result := range w.Content.Results {
			content = fmt.Appendf(content, "%s-high,%.3f,%.3f,%.3f\n", result.Name, 100*standInScore(result, 6), 100*result.Skill, 80*result.Skill)
		}
	}
	standin.SendJSON(rw, r, standin.Object{"name": r.PathValue("file"), "encoding": "base64", "content": base64.StdEncoding.EncodeToString(content) + "\n"})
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
