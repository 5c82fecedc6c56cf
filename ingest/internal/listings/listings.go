// Package listings keeps the store in step with the config file's task rules and the listing files that it names.
package listings

import (
	"context"
	"time"

	"assay/ingest/internal/source"
	"assay/internal/reviewed"
	"assay/internal/store"
)

// Source loads them every minute. It contacts nobody.
func Source(env source.Env) source.Source {
	settings := &env.Config.Evidence
	return source.Source{
		Name: "listings", Every: time.Minute, OnByDefault: len(settings.Listings) > 0 || settings.Editorial(),
		Read: func(ctx context.Context, run *source.Run) error { return load(ctx, env, run) },
	}
}

func load(ctx context.Context, env source.Env, run *source.Run) error {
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
