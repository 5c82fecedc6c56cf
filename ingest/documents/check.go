// Package documents reads the documents of reviewed listings every day, and records how they changed.
package documents

import (
	"context"
	"errors"
	"time"

	"assay/ingest/source"
	"assay/internal/curate/reviewed"
	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
)

// retryAfter is the wait after a document could not be read.
const retryAfter = 6 * time.Hour

// Job looks every hour for documents that are due.
func Job(env source.Env) source.Job {
	settings := &env.Config.Evidence
	return source.Job{Name: "documents", Every: time.Hour, OnByDefault: len(settings.Listings) > 0, Read: checker{env}.pass}
}

type checker struct{ source.Env }

// pass reads each document that has not been read today.
func (c checker) pass(ctx context.Context, run *source.Run) error {
	now := c.Clock.Now()
	listings, err := c.Store.Facts.LastListingsFrom(ctx, fact.SourceReviewed, now)
	if err != nil {
		return err
	}
	settled, err := c.settled(ctx, listings, now)
	if err != nil {
		return err
	}
	for _, l := range listings {
		for _, url := range l.Details.Documents {
			if l.Status == fact.Deleted || settled[document{l.Entity, url}] {
				continue
			}
			if err := c.check(ctx, l.Entity, url); err != nil {
				return err
			}
			run.Count(1, 1, 0)
		}
	}
	return nil
}

type document struct {
	entity fact.ID
	url    string
}

func (c checker) settled(ctx context.Context, listings []fact.Listing, now time.Time) (map[document]bool, error) {
	ids := make([]fact.ID, len(listings))
	for i, l := range listings {
		ids[i] = l.Entity
	}
	checks, err := c.Store.Facts.LastDocumentChecks(ctx, ids, now)
	settled := map[document]bool{}
	for _, last := range checks {
		due := fact.Daily.AddSlots(last.At, 1)
		if last.Outcome == fact.DocumentUnreadable {
			due = last.At.Add(retryAfter)
		}
		settled[document{last.Entity, last.URL}] = now.Before(due)
	}
	return settled, err
}

// check reads one document. That it cannot be read is recorded, and is neither a change nor an error.
func (c checker) check(ctx context.Context, id fact.ID, url string) error {
	check := fact.DocumentCheck{Entity: id, At: c.Clock.Now(), URL: url, Outcome: fact.DocumentUnreadable}
	var text string
	text, check.Problem = c.read(ctx, url)
	if check.Problem == "" {
		if err := c.compare(ctx, &check, text); err != nil {
			return err
		}
	}
	// The check goes last: until it is stored, the next one finds the same change.
	return facts.DocumentChecks.Insert(ctx, c.Store.DB, []fact.DocumentCheck{check})
}

// read names a problem by a code, since an error's own words may quote the page.
func (c checker) read(ctx context.Context, url string) (text, problem string) {
	body, contentType, err := c.FetchPage(ctx, url)
	switch {
	case errors.Is(err, outbound.OptedOut):
		return "", "opted-out"
	case err != nil:
		c.Log.Warn().Err(err).Str("url", url).Msg("a document could not be fetched")
		return "", "fetch-failed"
	}
	text, err = page.Text(body, contentType)
	if err != nil {
		return "", "no-readable-text"
	}
	return text, ""
}

func (c checker) compare(ctx context.Context, check *fact.DocumentCheck, text string) error {
	before, err := c.Store.Facts.PrivateText(ctx, check.Entity, check.URL)
	if err != nil {
		return err
	}
	check.Hash = page.Hash(text)
	switch {
	case before == nil:
		check.Outcome = fact.DocumentFirstRead
	case before.Hash == check.Hash:
		check.Outcome = fact.DocumentUnchanged
	default:
		check.Outcome, check.Change = fact.DocumentChanged, c.summarise(ctx, page.Compare(before.Text, text))
	}
	if check.Outcome != fact.DocumentUnchanged {
		kept := fact.DocumentText{Entity: check.Entity, At: check.At, URL: check.URL, Hash: check.Hash, Text: text}
		if err := facts.DocumentTexts.Insert(ctx, c.Store.DB, []fact.DocumentText{kept}); err != nil {
			return err
		}
	}
	if err := reviewed.Upkeep(ctx, c.Store, *check, text, check.At); err != nil {
		return err
	}
	return reviewed.Settle(ctx, c.Store, *check, text, c.requoter())
}

// summarise asks the model only when no price came or went: a page must not be able to talk its way out of that.
func (c checker) summarise(ctx context.Context, diff page.Diff) fact.DocumentChange {
	change := diff.Summary()
	model := c.Config.Evidence.LabelModel
	if model == nil || len(change.PricesAdded)+len(change.PricesRemoved) > 0 || len(diff.Added)+len(diff.Removed) == 0 {
		return change
	}
	label, err := askLabel(ctx, model, diff)
	if err != nil {
		c.Log.Warn().Err(err).Msg("the model gave no usable label, so the rules' label stands")
		return change
	}
	change.Label, change.LabelledBy = label, "model:"+model.Name
	return change
}
