// Command bleve is the baseline of search: bleve's index in memory, asked in its own process.
// It is a module of its own, so that neither Assay nor its tests have to compile bleve.
//
// It reads a job as JSON from standard input, and prints how many searches it made in a second at best.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/index/scorch"
)

type job struct {
	Texts, Queries []string
	Top, Rounds    int
	Length         time.Duration
}

type document struct{ Text string }

func main() {
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		log.Fatal(err)
	}
	index, err := build(j.Texts)
	if err != nil {
		log.Fatal(err)
	}
	rates := make([]float64, j.Rounds)
	for i := range rates {
		rates[i], err = load(index, j)
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(slices.Max(rates))
}

// build makes one segment with only what ranking needs, which is when bleve searches fastest.
func build(texts []string) (bleve.Index, error) {
	field := bleve.NewTextFieldMapping()
	field.Analyzer = en.AnalyzerName
	field.Store, field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel = "bm25"
	mapping.DefaultMapping.AddFieldMappingsAt("Text", field)
	index, err := bleve.NewUsing("", mapping, scorch.Name, scorch.Name, nil)
	if err != nil {
		return nil, err
	}
	batch := index.NewBatch()
	for i, text := range texts {
		if err := batch.Index(fmt.Sprint(i), document{text}); err != nil {
			return nil, err
		}
	}
	return index, index.Batch(batch)
}

func load(index bleve.Index, j job) (perSecond float64, err error) {
	var asked, found atomic.Int64
	var group sync.WaitGroup
	failures := make([]error, runtime.GOMAXPROCS(0))
	began := time.Now()
	for worker := range failures {
		group.Go(func() {
			for time.Since(began) < j.Length {
				query := bleve.NewMatchQuery(j.Queries[int(asked.Add(1))%len(j.Queries)])
				query.SetField("Text")
				result, err := index.Search(bleve.NewSearchRequestOptions(query, j.Top, 0, false))
				if err != nil {
					failures[worker] = err
					return
				}
				found.Add(int64(len(result.Hits)))
			}
		})
	}
	group.Wait()
	if found.Load() == 0 {
		return 0, errors.New("no search found anything")
	}
	return float64(asked.Load()) / time.Since(began).Seconds(), errors.Join(failures...)
}
