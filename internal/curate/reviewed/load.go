package reviewed

import (
	"context"
	"reflect"
	"slices"
	"time"

	"assay/internal/domain/fact"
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
	histories, err := Histories(ctx, st, nil, now.Add(fact.MaxLead))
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
		edited, restated := !reflect.DeepEqual(before, l.Listing), histories[l.Entity].restate(l.Statements, now)
		if edited {
			l.At = after(before.At, now)
			record := l.Documented(l.URL)
			record.Origin = fact.OriginExternal
			fresh, records = append(fresh, l.Listing), append(records, record)
		}
		if steps = append(steps, restated...); edited || len(restated) > 0 {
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

// restate gives the steps that bring the history into line with a file.
func (h History) restate(statements []fact.Statement, now time.Time) []fact.Statement {
	var steps []fact.Statement
	for _, topic := range fact.Topics {
		filed := h.newest(func(s fact.Statement) bool { return s.Topic == topic && s.FromFile })
		wasStated := filed != nil && filed.State == fact.Stated
		if i := slices.IndexFunc(statements, func(s fact.Statement) bool { return s.Topic == topic }); i >= 0 {
			s := statements[i]
			if !wasStated || !slices.Equal(filed.Values, s.Values) || filed.URL != s.URL || filed.Quote != s.Quote {
				steps = append(steps, h.dated(s, now))
			}
		} else if wasStated {
			gone := *filed
			gone.State, gone.Note = fact.Withdrawn, "removed from the listing file"
			steps = append(steps, h.dated(gone, now))
		}
	}
	return steps
}

// after is now, unless an earlier fact already holds that key and would stand.
func after(last, now time.Time) time.Time {
	if now = fact.Moment(now); now.After(last) {
		return now
	}
	return last.Add(time.Millisecond)
}
