package publishers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// Job reads the files daily.
func Job(env source.Env) source.Job {
	return source.Job{
		Name: "publishers", Every: 24 * time.Hour, OnByDefault: len(env.Config.Evidence.Publishers) > 0,
		Read: func(ctx context.Context, run *source.Run) error { return pass(ctx, env, run) },
	}
}

// pass reads every approved file, and stores those that say something new. One that fails is set aside, unless all do.
func pass(ctx context.Context, env source.Env, run *source.Run) error {
	files, now := env.Config.Evidence.Publishers, env.Clock.Now()
	known, err := lastReadings(ctx, env.Store, files, now)
	if err != nil {
		return err
	}
	var fresh []fact.Evidence
	var failures []error
	var failing []fact.FailingTarget
	for _, file := range files {
		d, err := fetchAndRead(ctx, env, file)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", file.URL, err))
			failing = append(failing, run.Failure(file.URL, err))
		} else if !reflect.DeepEqual(known[file], &d) {
			known[file] = &d
			fresh = append(fresh, fact.Evidence{
				Entity: file.Entity, At: now, Source: fact.SourcePublisher, RecordID: file.URL, Type: fact.PublisherDocumented,
				Origin: fact.OriginDiscovery, SourceURL: file.URL, Details: fact.EvidenceDetails{Documentation: &d},
			})
		}
	}
	run.SetFailing(failing)
	run.Count(len(files), len(fresh), len(failures))
	// The evidence goes last: until it is stored, the next pass takes the file for new.
	if err := facts.Listings.Insert(ctx, env.Store.DB, ownListings(fresh, files, known)); err != nil {
		return err
	}
	if err := facts.Evidence.Insert(ctx, env.Store.DB, fresh); err != nil || len(failures) < max(len(files), 1) {
		return err
	}
	return fmt.Errorf("%w: %w", source.ErrIncomplete, errors.Join(failures...))
}

func fetchAndRead(ctx context.Context, env source.Env, file config.Publisher) (fact.Documentation, error) {
	body, contentType, err := env.FetchPage(ctx, file.URL)
	if err != nil {
		return fact.Documentation{}, err
	}
	return read(file.Format, body, contentType)
}

type readings map[config.Publisher]*fact.Documentation

func lastReadings(ctx context.Context, st *store.Store, files []config.Publisher, now time.Time) (readings, error) {
	ids := make([]fact.ID, len(files))
	for i, file := range files {
		ids[i] = file.Entity
	}
	records, err := st.Facts.TaskEvidence(ctx, ids, now)
	known := readings{}
	for _, record := range records {
		if d := record.Details.Documentation; d != nil {
			known[config.Publisher{Entity: record.Entity, Format: d.Format, URL: record.SourceURL}] = d
		}
	}
	return known, err
}

// ownListings describes the services whose files changed. An entity of another kind has its listing from the source
// that issues its id, and a file only adds evidence to it.
func ownListings(fresh []fact.Evidence, files []config.Publisher, known readings) []fact.Listing {
	var listings []fact.Listing
	for _, record := range fresh {
		id := record.Entity
		if id.Kind() != fact.APIService || slices.ContainsFunc(listings, func(l fact.Listing) bool { return l.Entity == id }) {
			continue
		}
		l := fact.Listing{Entity: id, At: record.At, Source: fact.SourcePublisher}
		for _, file := range files {
			d := known[file]
			if file.Entity != id || d == nil {
				continue
			}
			l.Name, l.Description, l.URL = cmp.Or(l.Name, d.Title), cmp.Or(l.Description, d.Summary), cmp.Or(l.URL, file.URL)
			l.Tags = append(l.Tags, "format:"+file.Format)
			if l.Version == "" || file.Format == "feed" && d.Version != "" {
				l.Version = d.Version
			}
		}
		listings = append(listings, l)
	}
	return listings
}
