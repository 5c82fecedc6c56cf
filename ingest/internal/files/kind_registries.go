package files

import (
	"context"
	"encoding/json"

	"assay/ingest/internal/registries"
	"assay/internal/fact"
	"assay/internal/store"
)

var mcpRegistry = Kind{Name: "mcp-registry", About: "saved replies of the MCP Registry", load: func(ctx context.Context, job *Job) error {
	return loadSaved(ctx, job, []string{"servers"}, func(records []json.RawMessage) (registries.Tally, error) {
		return registries.StoreServers(ctx, job.Store, records, fact.Moment(job.At), job.Now)
	})
}}

var x402List = Kind{Name: "x402-list", About: "saved replies of an x402 discovery list", load: func(ctx context.Context, job *Job) error {
	return loadSaved(ctx, job, []string{"items", "resources"}, func(records []json.RawMessage) (registries.Tally, error) {
		return registries.StoreResources(ctx, job.Store, fact.SourceX402File, records, fact.Moment(job.At), job.Now)
	})
}}

func loadSaved(ctx context.Context, job *Job, keys []string, save func([]json.RawMessage) (registries.Tally, error)) error {
	for records, unreadable := range registries.Saved(job.Content, keys...) {
		tally, err := save(records)
		if err != nil {
			return err
		}
		differing, err := store.Listings.Differing(ctx, job.Store, tally.Stored)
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
