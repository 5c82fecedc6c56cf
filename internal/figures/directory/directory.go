// Package directory passes the registries' records on, in their own protocols and with what the checks found.
package directory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
)

// maxPageBytes ends a page early. The reference client of x402 discovery reads no more than 4 MiB.
const maxPageBytes = 3 << 20

// Directory keeps in memory which records there are, so that a page reads only its own.
type Directory struct {
	Facts     facts.Store
	Republish bool // whether the descriptions in x402 lists are passed on
	Simulated bool

	servers, resources keptIndex
}

// index has the newest of each record of one kind of service, without its body. It never changes.
type index struct {
	ids         []fact.ID // sorted
	records     map[fact.ID][]fact.Record
	firstReadAt time.Time
}

type keptIndex struct {
	mu         sync.Mutex
	index      *index
	generation uint64 // in which it was last found to be current
	state      facts.RecordsState
}

// current reads the index again once in a generation at most, and only if a record has been stored.
func (k *keptIndex) current(ctx context.Context, store facts.Store, kind fact.Kind, snap *snapshot.Snapshot) (*index, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.index != nil && k.generation == snap.Generation {
		return k.index, nil
	}
	state, err := store.RecordsState(ctx)
	if err != nil {
		return nil, err
	}
	if k.index == nil || state != k.state {
		records, err := store.AllRecordHeads(ctx, kind)
		if err != nil {
			return nil, err
		}
		k.index = newIndex(records)
	}
	k.generation, k.state = snap.Generation, state
	return k.index, nil
}

func newIndex(records []fact.Record) *index {
	slices.SortFunc(records, func(a, b fact.Record) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Source.Precedence(), b.Source.Precedence()), cmp.Compare(a.RecordID, b.RecordID))
	})
	x := &index{records: map[fact.ID][]fact.Record{}}
	for i, r := range records {
		earlier := len(x.records[r.Entity])
		if earlier == 0 {
			x.ids = append(x.ids, r.Entity)
		}
		x.records[r.Entity] = records[i-earlier : i+1]
		if i == 0 || r.ReadAt.Before(x.firstReadAt) {
			x.firstReadAt = r.ReadAt
		}
	}
	return x
}

// checks is what Assay adds to a record. What is unknown is null.
type checks struct {
	ID                 fact.ID       `json:"id"`
	Health             entity.Health `json:"health"`
	LastCheckedAt      *time.Time    `json:"lastCheckedAt"`
	Passed             uint32        `json:"passed"`
	Failed             uint32        `json:"failed"`
	PassRate           *float64      `json:"passRate"`
	PassRateLowerBound *float64      `json:"passRateLowerBound"`
	LatencyP95Ms       *uint32       `json:"latencyP95Ms"`
	Simulated          bool          `json:"simulated,omitempty"`
}

func (d *Directory) checksOf(e *entity.Entity) *checks {
	w := e.Window
	return &checks{
		ID: e.ID, Health: w.Health, LastCheckedAt: w.LastCheckedAt, Passed: w.Passed, Failed: w.Failed,
		PassRate: w.PassRate, PassRateLowerBound: w.PassRateLowerBound, LatencyP95Ms: w.LatencyP95Ms, Simulated: d.Simulated,
	}
}

func isPassing(r *row.Row) bool { return r.Shown() && r.Text(row.Health) == string(entity.Passing) }

// checkedAt tells whether a service's checks are those of a record's endpoint. They are not for an earlier version's,
// or if the operator has the service checked at an address of their own, of which nothing must be passed on.
func checkedAt(e *entity.Entity, endpoint string) bool {
	return e.Shown() && sameEndpoint(e.Service.Endpoint, endpoint)
}

func sameEndpoint(a, b string) bool { return a == b || fact.SameURL(a, b) }
