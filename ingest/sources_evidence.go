package ingest

import (
	"cmp"
	"context"

	"os"
	"time"

	"assay/ingest/internal/connections"
	"assay/ingest/internal/documents"
	"assay/ingest/internal/publishers"
	"assay/ingest/internal/source"
	"assay/internal/gate"
	"assay/internal/outbound"
	"assay/internal/page"
	"assay/internal/reviewed"
	"assay/internal/store"
)

func evidenceSources(env Env) []source.Source {
	settings := &env.Config.Evidence
	return []source.Source{
		{
			Name: "listings", Every: time.Minute, OnByDefault: len(settings.Listings) > 0 || settings.Editorial(),
			Read: func(ctx context.Context, run *source.Run) error { return loadListings(ctx, env, run) },
		},
		{
			Name: "documents", Every: time.Hour, OnByDefault: len(settings.Listings) > 0,
			Read: func(ctx context.Context, run *source.Run) error {
				checker := documents.Checker{Store: env.Store, Clock: env.Clock, Fetch: fetchPage(env)}
				if m := settings.LabelModel; m != nil {
					checker.Model = &documents.Model{BaseURL: m.URL, Name: m.Name, Key: os.Getenv(m.TokenEnv)}
				}
				read, err := checker.Pass(env.Log.WithContext(ctx))
				run.Count(read, read, 0)
				return err
			},
		},
		{
			Name: "publishers", Every: 24 * time.Hour, OnByDefault: len(settings.Publishers) > 0,
			Read: func(ctx context.Context, run *source.Run) error {
				return publishers.Pass(ctx, env, run, fetchPage(env))
			},
		},
		{
			Name: "connections", Every: 15 * time.Minute,
			Read: func(ctx context.Context, run *source.Run) error { return connections.Pass(ctx, env, run) },
		},
	}
}

// loadListings stores what the config file and the listing files that it names now say.
func loadListings(ctx context.Context, env Env, run *source.Run) error {
	settings, now := &env.Config.Evidence, env.Clock.Now()
	if settings.Editorial() {
		if err := env.Store.SetEditorial(ctx, store.Editorial{TaskRules: settings.TaskRules, Owned: settings.Owned}, now); err != nil {
			return err
		}
	}
	listings, err := reviewed.Read(settings.Listings)
	if err != nil {
		return err
	}
	changed, err := reviewed.Load(ctx, env.Store, listings, now)
	run.Count(len(listings), changed, 0)
	return err
}

// fetchPage gets a page that the operator named. Its allowlist is that one URL.
func fetchPage(env Env) page.Fetch {
	return func(ctx context.Context, url string) ([]byte, string, error) {
		host := outbound.Host(url)
		if out, err := env.Gate().OptedOut(ctx, host); err != nil || out {
			return nil, "", cmp.Or[error](err, outbound.OptedOut)
		}
		client := env.Client(source.Upstream{
			Name: "pages/" + host, Allow: []string{url}, Quota: gate.Quota{Requests: 60, Per: time.Minute}, Timeout: 30 * time.Second, MaxBytes: page.MaxBytes,
		})
		reply, err := client.Get(ctx, source.Request{URL: url, Types: []string{"text/", "json", "xml", "yaml", "openapi"}})
		if err != nil {
			return nil, "", err
		}
		return reply.Body, reply.Header.Get("Content-Type"), nil
	}
}
