package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/ingest/discovery"
	"assay/ingest/documents"
	"assay/ingest/documents/listings"
	"assay/ingest/documents/publishers"
	"assay/ingest/probe/connections"
	"assay/ingest/registries"
	"assay/ingest/source"
	"assay/internal/domain/fact"
)

// Env is what the sources and the prober depend on.
type Env source.Env

func sources(env source.Env) []source.Source {
	return slices.Concat(registries.Sources(env), discovery.Sources(env), []source.Source{
		listings.Source(env), documents.Source(env), publishers.Source(env), connections.Source(env),
	})
}

// SourceNames lists the sources. Of env it needs only Config.
func SourceNames(env Env) []string {
	var names []string
	for _, s := range sources(source.Env(env)) {
		names = append(names, s.Name)
	}
	return names
}

// CheckSources refuses a configuration that names a source which does not exist. Of env it needs only Config.
func CheckSources(env Env) error {
	known := SourceNames(env)
	for _, name := range slices.Sorted(maps.Keys(env.Config.Sources)) {
		if !slices.Contains(known, name) {
			return unknownSource(name, known)
		}
	}
	return nil
}

func unknownSource(name string, known []string) error {
	return fmt.Errorf("unknown source %q: use one of %s", name, strings.Join(known, ", "))
}

// Sync makes one pass of a source, or finishes the one under way. It reports each run, and returns nil only if the pass completed.
func Sync(ctx context.Context, env Env, name string, report func(fact.SourceRun)) error {
	all := sources(source.Env(env))
	i := slices.IndexFunc(all, func(s source.Source) bool { return s.Name == name })
	if i < 0 {
		return unknownSource(name, SourceNames(env))
	}
	for {
		run, err := source.Env(env).Run(ctx, all[i])
		if run.Source != "" {
			report(run)
		}
		if !errors.Is(err, source.ErrMore) {
			return err
		}
	}
}

// RunSources runs the sources that are turned on, each whenever it is due, until ctx ends.
func RunSources(ctx context.Context, env Env) {
	off := func(s source.Source) bool { return !env.Config.SourceOn(s.Name, s.OnByDefault) }
	source.Env(env).Serve(ctx, slices.DeleteFunc(sources(source.Env(env)), off))
}
