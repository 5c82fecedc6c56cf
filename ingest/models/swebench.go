package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/source"
	"assay/internal/domain/fact"
)

// sweModelBoard runs every model in one fixed agent, on the tasks of SWE-bench Verified.
const sweModelBoard = "bash-only"

// sweAgentBoards have names of their own, so that an agent with its choice of model is never compared with a bare model.
var sweAgentBoards = map[string]string{
	"verified": "swe_bench_verified_agents", "lite": "swe_bench_lite_agents", "test": "swe_bench_full_agents", "multimodal": "swe_bench_multimodal_agents",
}

type sweRun struct {
	Name     string          `json:"name"`
	Resolved json.RawMessage `json:"resolved"` // per cent
	Date     string          `json:"date"`
	Site     json.RawMessage `json:"site"` // an address, a list of them or null
	Tags     []string        `json:"tags"`
	Warning  string          `json:"warning"`
}

// DecodeSWEBench reads the file behind SWE-bench's leaderboards.
func DecodeSWEBench(text []byte, at time.Time) (*Board, error) {
	var file struct {
		Boards []struct {
			Name string              `json:"name"`
			Runs source.Rows[sweRun] `json:"results"`
		} `json:"leaderboards"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("not SWE-bench's leaderboards.json: %w", err)
	}
	board := NewBoard(fact.BoardSWEBench, at)
	for _, published := range file.Boards {
		name := strings.ToLower(strings.TrimSpace(published.Name))
		if name != sweModelBoard && sweAgentBoards[name] == "" {
			board.Skipped = append(board.Skipped, fmt.Errorf("the board %.40q: it is not known whether it compares models or agents", published.Name))
			continue
		}
		for _, run := range published.Runs {
			row := fact.BoardRow{Benchmark: "swe_bench_verified", Model: run.model(), RunAt: board.runDate(run.Date)}
			if name != sweModelBoard {
				row.Benchmark, row.Model, row.Repository = sweAgentBoards[name], strings.TrimSpace(run.Name)+agentMark, links.RepositoryOr("", string(run.Site))
			}
			board.addRow(row, run.share())
		}
	}
	if len(board.Rows) == 0 {
		return nil, errors.New(`not SWE-bench's leaderboards.json: it has no results under "leaderboards"`)
	}
	return board, nil
}

// share is nil for a run that the board itself doubts.
func (r sweRun) share() *float64 {
	percent := number(strings.Trim(string(r.Resolved), `"`))
	if percent == nil || *percent > 100 || r.Warning != "" || strings.TrimSpace(r.Name) == "" {
		return nil
	}
	return new(*percent / 100)
}

var (
	bracketedDate = regexp.MustCompile(`\(20\d\d-?\d\d-?\d\d\)`)
	anyDate       = regexp.MustCompile(`20\d\d-?\d\d-?\d\d`)
)

// model is the API's name in the run's tag. Where only the title says which release it was, that date is added.
func (r sweRun) model() string {
	var models []string
	for _, tag := range r.Tags {
		if name, found := strings.CutPrefix(tag, "Model:"); found {
			models = append(models, strings.TrimSpace(name))
		}
	}
	name := cmp.Or(strings.Join(models, " + "), r.Name)
	if anyDate.MatchString(name) {
		return name
	}
	return name + " " + bracketedDate.FindString(r.Name)
}
