package files

import (
	"context"
	"encoding/json"
	"errors"

	"golang.org/x/text/encoding"

	"assay/ingest/registries"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

var mcpRegistry = Kind{Name: "mcp-registry", About: "saved replies of the MCP Registry", load: func(ctx context.Context, job *importJob) error {
	return loadSaved(ctx, job, []string{"servers"}, func(records []json.RawMessage) (registries.Tally, error) {
		return registries.StoreServers(ctx, job.Store, records, fact.Moment(job.At), job.Now)
	})
}}

var x402List = Kind{Name: "x402-list", About: "saved replies of an x402 discovery list", load: func(ctx context.Context, job *importJob) error {
	return loadSaved(ctx, job, []string{"items", "resources"}, func(records []json.RawMessage) (registries.Tally, error) {
		return registries.StoreResources(ctx, job.Store, fact.SourceX402File, records, fact.Moment(job.At), job.Now)
	})
}}

// dateSaved is dateBy for an upstream's records, whatever their spacing and the order of their keys.
func dateSaved(ctx context.Context, job *importJob, keys []string) error {
	if job.pushed {
		return nil
	}
	again, err := job.again()
	if err != nil {
		return job.Unreadable(err)
	}
	var content digest
	for records, unreadable := range registries.Saved(job.checkedText(again), keys...) {
		if errors.Is(unreadable, encoding.ErrInvalidUTF8) {
			return job.Unreadable(unreadable)
		}
		for _, record := range records {
			var value any
			_ = json.Unmarshal(record, &value) // it was read as JSON
			plain, _ := json.Marshal(value)
			content.add(string(plain))
		}
	}
	return job.dateBy(ctx, content)
}

func loadSaved(ctx context.Context, job *importJob, keys []string, save func([]json.RawMessage) (registries.Tally, error)) error {
	if err := dateSaved(ctx, job, keys); err != nil {
		return err
	}
	for records, unreadable := range registries.Saved(job.checkedText(job.content), keys...) {
		tally, err := save(records)
		if err != nil {
			return err
		}
		differing, err := facts.Listings.Ignoring("details").Differing(ctx, job.Store.DB, tally.Stored)
		if err != nil {
			return err
		}
		job.Summary.Differing += differing
		job.Summary.Read += tally.Read
		job.Summary.SetAside += tally.SetAside
		for _, at := range tally.Dates {
			job.Summary.Cover(at)
		}
		if unreadable != nil {
			return job.Unreadable(unreadable)
		}
	}
	return nil
}
