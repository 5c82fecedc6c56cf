// Package searching times Assay's search index and bleve's on the same texts, each within its own process.
package searching

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"assay/bench/internal/world"
	"assay/internal/domain/entity"
	"assay/internal/domain/row"
	"assay/internal/figures/search"
	"assay/internal/platform/chunked"
)

const top = 25

// Job is what both sides do: in each round, every core makes one search after another for so long.
type Job struct {
	Entities []*entity.Entity
	Queries  []string
	Rounds   int
	Length   time.Duration
}

// Measurement is of the best round.
type Measurement struct {
	PerSecond float64
	P99       time.Duration
	Indexing  time.Duration
}

// Entities gives the world's listings as a snapshot has them.
func Entities(w *world.World) []*entity.Entity {
	var all []*entity.Entity
	for l := range w.Listings() {
		all = append(all, &entity.Entity{
			ID: l.Entity, Kind: l.Entity.Kind(), Name: l.Name, Description: l.Description, UnshownText: l.SearchText, Tags: l.Tags, Provider: l.Entity.Provider(),
		})
	}
	slices.SortFunc(all, func(a, b *entity.Entity) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Assay measures the product's index.
func (j Job) Assay() (Measurement, error) {
	rows := new(chunked.List[*row.Row]).Edit()
	for slot, e := range j.Entities {
		rows.Set(slot, row.Of(e))
	}
	began := time.Now()
	index := new(search.Index).Updated(&rows.List)
	best := Measurement{Indexing: time.Since(began)}
	for range j.Rounds {
		began = time.Now()
		waits, found := j.load(index)
		if found == 0 {
			return best, errors.New("no search found anything")
		}
		if rate := float64(len(waits)) / time.Since(began).Seconds(); rate > best.PerSecond {
			slices.Sort(waits)
			best.PerSecond, best.P99 = rate, waits[len(waits)*99/100]
		}
	}
	return best, nil
}

func (j Job) load(index *search.Index) (waits []time.Duration, found int64) {
	var asked, results atomic.Int64
	var group sync.WaitGroup
	byWorker, end := make([][]time.Duration, runtime.GOMAXPROCS(0)), time.Now().Add(j.Length)
	for worker := range byWorker {
		group.Go(func() {
			for sent := time.Now(); sent.Before(end); sent = time.Now() {
				text := j.Queries[int(asked.Add(1))%len(j.Queries)]
				page, _ := index.Search(text, row.Filter{}).Page(0, top)
				results.Add(int64(len(page)))
				byWorker[worker] = append(byWorker[worker], time.Since(sent))
			}
		})
	}
	group.Wait()
	return slices.Concat(byWorker...), results.Load()
}

// Bleve builds and runs the baseline's module, and gives its searches a second.
func (j Job) Bleve(ctx context.Context) (float64, error) {
	texts := make([]string, len(j.Entities))
	for i, e := range j.Entities {
		texts[i] = strings.Join(append([]string{entity.OwnName(e.ID), e.Provider, e.Name, e.Description, e.UnshownText}, e.Tags...), " ")
	}
	input, err := json.Marshal(struct {
		Texts, Queries []string
		Top, Rounds    int
		Length         time.Duration
	}{texts, j.Queries, top, j.Rounds, j.Length})
	if err != nil {
		return 0, err
	}
	baseline := exec.CommandContext(ctx, "go", "run", ".")
	baseline.Dir, baseline.Stdin, baseline.Stderr = "bench/internal/bleve", bytes.NewReader(input), os.Stderr
	output, err := baseline.Output()
	if err != nil {
		return 0, fmt.Errorf("running bleve (run this from the checkout): %w", err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
}
