// Package listings keeps the store in step with the config file's task rules and networks, and the listing files that it names.
package listings

import (
	"context"
	"time"

	"assay/ingest/source"
	"assay/internal/curate/reviewed"
)

// Job loads them every minute. It contacts nobody.
func Job(env source.Env) source.Job {
	settings := &env.Config.Evidence
	return source.Job{
		Name: "listings", Every: time.Minute, OnByDefault: len(settings.Listings) > 0 || settings.Editorial() || env.Config.Payments.Networks != nil,
		Read: func(ctx context.Context, run *source.Run) error { return load(ctx, env, run) },
	}
}

func load(ctx context.Context, env source.Env, run *source.Run) error {
	settings, now := &env.Config.Evidence, env.Clock.Now()
	if err := storeEditorial(ctx, env, now); err != nil {
		return err
	}
	listings, err := reviewed.Read(settings.Listings)
	if err != nil {
		return err
	}
	changed, err := reviewed.Load(ctx, env.Store, listings, now)
	run.Count(len(listings), changed, 0)
	return err
}

// storeEditorial leaves in force what the file does not speak of.
func storeEditorial(ctx context.Context, env source.Env, now time.Time) error {
	editorial, err := env.Store.Facts.EditorialAt(ctx, now)
	if err != nil {
		return err
	}
	if settings := &env.Config.Evidence; settings.Editorial() {
		editorial.TaskRules, editorial.Owned = settings.TaskRules, settings.Owned
	}
	if networks := env.Config.Payments.Networks; networks != nil {
		editorial.Networks = networks
	}
	return env.Store.Facts.SetEditorial(ctx, editorial, now)
}
