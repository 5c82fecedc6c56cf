package monitors

import (
	"context"
	"time"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/store/facts"
)

// list stores a listing for each monitor that is new or differs, and ends those that the file no longer names.
// The listings make the monitors entities, and keep the scheduler from checking them too.
func list(ctx context.Context, env source.Env, monitors []config.OwnMonitor) error {
	now := fact.Moment(env.Clock.Now())
	stored, err := env.Store.Facts.LastListingsFrom(ctx, fact.SourceMonitor, now.Add(fact.MaxLead))
	if err != nil {
		return err
	}
	last := map[fact.ID]fact.Listing{}
	for _, l := range stored {
		last[l.Entity] = l
	}
	var listings []fact.Listing
	for _, m := range monitors {
		if l := listingOf(m, after(last[m.ID].At, now)); !fact.SameListing(l, last[m.ID]) {
			listings = append(listings, l)
		}
		delete(last, m.ID)
	}
	var schedules []fact.Schedule
	for id, l := range last {
		if l.Status != fact.Deleted {
			at := after(l.At, now)
			listings = append(listings, fact.Listing{Entity: id, At: at, Source: fact.SourceMonitor, Status: fact.Deleted})
			schedules = append(schedules, fact.Schedule{Entity: id, At: at, Interval: fact.Never, Rule: service.RuleWithdrawn})
		}
	}
	// The listings go last: until they are stored, the next start does this again.
	if err := env.Store.Facts.AddSchedules(ctx, schedules); err != nil {
		return err
	}
	return facts.Listings.Insert(ctx, env.Store.DB, listings)
}

func listingOf(m config.OwnMonitor, at time.Time) fact.Listing {
	l := fact.Listing{Entity: m.ID, At: at, Source: fact.SourceMonitor, Name: m.Name, Status: fact.Active}
	l.Details.Monitor = &fact.MonitorDetails{URL: m.ShownURL(), EverySeconds: int(m.Interval().Seconds())}
	if m.ID.Kind() == fact.APIService {
		l.URL = m.ShownURL() // which gives it a provider
	}
	return l
}

// after is now, or if need be just after the last fact, since the time is the key.
func after(last, now time.Time) time.Time {
	if now.After(last) {
		return now
	}
	return last.Add(time.Millisecond)
}
