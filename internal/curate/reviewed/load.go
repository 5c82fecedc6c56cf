package reviewed

import (
	"context"
	"reflect"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/statement"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// Load stores, dated now, what differs from the last load of each listing, and tells how many listings did.
// A statement that is as the file last had it keeps what checks and reviews have made of it since.
func Load(ctx context.Context, st *store.Store, listings []Listing, now time.Time) (changed int, err error) {
	stored, err := st.Facts.LastListingsFrom(ctx, fact.SourceReviewed, now.Add(fact.MaxLead))
	if err != nil {
		return 0, err
	}
	histories, err := st.Facts.StatementHistories(ctx, nil, now.Add(fact.MaxLead))
	if err != nil {
		return 0, err
	}
	last := make(map[fact.ID]fact.Listing, len(stored))
	for _, l := range stored {
		last[l.Entity] = l
	}
	var fresh []fact.Listing
	var records []fact.Evidence
	var steps []fact.Statement
	for _, l := range listings {
		before := last[l.Entity]
		l.At = before.At
		edited := !reflect.DeepEqual(before, l.Listing)
		restated := histories[l.Entity].Restate(l.Statements, now)
		if edited {
			l.At = statement.FreeMoment(before.At, now)
			record := l.Documented(l.URL)
			record.Origin = fact.OriginExternal
			fresh = append(fresh, l.Listing)
			records = append(records, record)
		}
		steps = append(steps, restated...)
		if edited || len(restated) > 0 {
			changed++
		}
	}
	// The listing goes last, so that a load cut short is taken up again.
	if err := facts.Statements.Insert(ctx, st.DB, steps); err != nil {
		return 0, err
	}
	if err := facts.Evidence.Insert(ctx, st.DB, records); err != nil {
		return 0, err
	}
	return changed, facts.Listings.Insert(ctx, st.DB, fresh)
}
