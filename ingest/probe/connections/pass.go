// Package connections shakes hands with MCP servers where probing is off. With it on, the scheduled checks do.
package connections

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/ingest/probe"
	"assay/ingest/source"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
)

const (
	checkEvery     = 7 * 24 * time.Hour
	retryAfter     = 24 * time.Hour // when the failure may have been a passing one
	checksAtOnce   = 16
	checksPerBatch = 200
)

// server is an entity that is due, with its last check.
type server struct {
	id                fact.ID
	version, endpoint string
	last              fact.ConnectionCheck
	tools             *entity.ToolTraits
}

// Deriver gives entities as they stood at a moment, in batches.
type Deriver interface {
	Some(ctx context.Context, ids []fact.ID, at time.Time, emit func([]*entity.Entity) error) error
}

// Job looks every 15 minutes for servers that are due.
func Job(env source.Env, deriver Deriver) source.Job {
	return source.Job{Name: "connections", Every: 15 * time.Minute, Read: func(ctx context.Context, run *source.Run) error {
		return pass(ctx, env, deriver, run)
	}}
}

// pass checks the servers that are due, those longest unchecked first. It takes one turn of each host at most.
func pass(ctx context.Context, env source.Env, deriver Deriver, run *source.Run) error {
	if env.Config.ProbesOn() {
		return nil
	}
	due, err := dueServers(ctx, env, deriver)
	if err != nil {
		return err
	}
	slices.SortStableFunc(due, func(a, b server) int { return a.last.At.Compare(b.last.At) })
	taken := map[string]bool{}
	due = slices.DeleteFunc(due, func(s server) bool {
		host := outbound.Host(s.endpoint)
		repeated := taken[host]
		taken[host] = true
		return repeated
	})
	for batch := range slices.Chunk(due, checksPerBatch) {
		stored, err := checkAll(ctx, env, batch)
		if err != nil {
			return err
		}
		run.Count(len(batch), stored, len(batch)-stored)
	}
	return nil
}

func dueServers(ctx context.Context, env source.Env, deriver Deriver) ([]server, error) {
	now, policy := env.Clock.Now(), env.Config.Monitor.Policy()
	ids, err := env.Store.Facts.ListedBy(ctx, fact.SourceMCPRegistry, now)
	if err != nil {
		return nil, err
	}
	checks, err := env.Store.Facts.LastConnectionChecks(ctx, nil, now)
	if err != nil {
		return nil, err
	}
	last := make(map[fact.ID]fact.ConnectionCheck, len(checks))
	for _, check := range checks {
		last[check.Entity] = check
	}
	var due []server
	err = deriver.Some(ctx, ids, now, func(entities []*entity.Entity) error {
		for _, e := range entities {
			endpoints := e.Known().Endpoints
			i := slices.IndexFunc(endpoints, func(url string) bool { return policy.Refuses(url) == "" })
			if c := last[e.ID]; e.Shown() && i >= 0 && (e.Outgrew(c.Version, c.Endpoint) || !now.Before(nextAfter(c))) {
				due = append(due, server{e.ID, e.Version, endpoints[i], c, e.Tools})
			}
		}
		return nil
	})
	return due, err
}

func nextAfter(c fact.ConnectionCheck) time.Time {
	if slices.Contains([]string{"no-response", "timeout", "throttled", "server-error"}, c.Reason) {
		return c.At.Add(retryAfter)
	}
	return c.At.Add(checkEvery)
}

func checkAll(ctx context.Context, env source.Env, servers []server) (stored int, err error) {
	var (
		mu       sync.Mutex
		checks   []fact.ConnectionCheck
		records  []fact.Evidence
		listings []tool.Listing
		group    errgroup.Group
	)
	group.SetLimit(checksAtOnce)
	for _, s := range servers {
		group.Go(func() error {
			result, err := checkInTurn(ctx, env, s)
			check := result.Connection
			if check == nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			checks = append(checks, *check)
			if l := result.Tools; l != nil {
				l.Entity = s.id
				listings = append(listings, *l)
			}
			if check.Outcome == fact.Connected && !check.SameFinding(s.last) {
				records = append(records, check.Evidence())
			}
			return err
		})
	}
	failure := group.Wait()
	// The checks go last: until they are stored, the next pass makes them again.
	if err := errors.Join(facts.Evidence.Insert(ctx, env.Store.DB, records), facts.ToolListings.Insert(ctx, env.Store.DB, listings)); err != nil {
		return 0, err
	}
	return len(checks), errors.Join(failure, facts.ConnectionChecks.Insert(ctx, env.Store.DB, checks))
}

// checkInTurn gives a result without a connection for a server that may not be dialled now.
func checkInTurn(ctx context.Context, env source.Env, s server) (probe.Result, error) {
	host := outbound.Host(s.endpoint)
	err := env.Gate().Admit(ctx, host)
	if _, busy := errors.AsType[*hostlimit.Busy](err); busy || errors.Is(err, outbound.OptedOut) {
		return probe.Result{}, nil
	} else if err != nil {
		return probe.Result{}, err
	}
	check := service.Check{Method: service.MCP, URL: s.endpoint, Version: s.version}
	if s.tools != nil {
		check.KnownTools = s.tools.Digest
	}
	result := probe.New(env.Config, env.Clock).Run(ctx, check)
	if ctx.Err() != nil || result.Connection == nil {
		return probe.Result{}, ctx.Err()
	}
	result.Connection.Entity = s.id
	return result, env.Gate().Hold(ctx, host, result.RetryAfter)
}
