// Package arxiv reads signals from arXiv.
package arxiv

import (
	"context"

	"assay/ingest/signals"
	"assay/ingest/source"
)

const (
	papersSignal signals.Name = "arxiv_papers"
)

// Upstream is arXiv.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	return []signals.Collector{{
		Name: "arxiv-papers", Family: "arxiv", Counters: []signals.Name{papersSignal},
		Wants: func(t signals.Target) bool { return t.UncheckedTerm() != "" }, Read: NewClient(env, "arxiv-papers").readPapers,
	}}
}

func (a Client) readPapers(ctx context.Context, t signals.Target, result *signals.Result) error {
	feed, err := a.Search(ctx, `all:"`+t.UncheckedTerm()+`"`, 0, 1)
	result.AddCount(papersSignal, feed.Total)
	return err
}
