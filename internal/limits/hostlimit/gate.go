package hostlimit

import (
	"context"
	"fmt"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

// The per-host limit. The span is five minutes and a margin, since one request may take longer to arrive than another.
const (
	HostChecks = 2
	HostSpan   = 5*time.Minute + 10*time.Second
)

const (
	optedOutKey = "assay:opted-out"
	// opensKey holds the time from which checks may run. Redis has been emptied if it is missing.
	opensKey = "assay:gate-opens"

	redisEmptied, hostOptedOut = -1, -2
)

// OptOutStore keeps the opt-outs, of which Redis has a copy.
type OptOutStore interface {
	OptOutsAt(ctx context.Context, t time.Time) ([]fact.OptOut, error)
	RecordOptOut(ctx context.Context, event fact.OptOut) error
}

// ProbeLog tells whether any check was made recently.
type ProbeLog interface {
	ProbedSince(ctx context.Context, t time.Time) (bool, error)
}

// Gate decides whether a request may be sent to an outside host. Its state is in Redis, so all Gates share it.
type Gate struct {
	Redis   *redis.Client
	OptOuts OptOutStore
	Probes  ProbeLog
	Clock   clockwork.Clock
}

var admitScript = redis.NewScript(`
local opens = redis.call('GET', KEYS[3])
if not opens then return -1 end
if redis.call('SISMEMBER', KEYS[4], ARGV[4]) == 1 then return -2 end
if tonumber(opens) > tonumber(ARGV[1]) then return tonumber(opens) end` + takeTurn)

// Admit takes one of a host's turns, for a check that starts now. The host comes from outbound.Host.
// The error is outbound.OptedOut, a *Busy, or a failure of Redis; with any of them nothing may be sent.
func (g *Gate) Admit(ctx context.Context, host string) error {
	keys := append(turnKeys(host), opensKey, optedOutKey)
	for {
		answer, err := admitScript.Run(ctx, g.Redis, keys, g.Clock.Now().UnixMilli(), HostChecks, HostSpan.Milliseconds(), host).Int64()
		switch {
		case err != nil || answer == 0:
			return err
		case answer == hostOptedOut:
			return outbound.OptedOut
		case answer != redisEmptied:
			return &Busy{Until: time.UnixMilli(answer).UTC()}
		}
		if err := g.Restore(ctx); err != nil {
			return err
		}
	}
}

// OptedOut tells whether all contact with the host has been stopped. It uses no turn.
func (g *Gate) OptedOut(ctx context.Context, host string) (bool, error) {
	if err := g.Restore(ctx); err != nil {
		return false, err
	}
	return g.Redis.SIsMember(ctx, optedOutKey, host).Result()
}

// Restore fills an emptied Redis with the opt-outs. The turns taken are lost, so if checks were
// running, none is admitted until those turns would have lapsed.
func (g *Gate) Restore(ctx context.Context) error {
	if present, err := g.Redis.Exists(ctx, opensKey).Result(); err != nil || present == 1 {
		return err
	}
	now := g.Clock.Now()
	optOuts, err := g.OptOuts.OptOutsAt(ctx, now.Add(fact.MaxLead))
	if err != nil {
		return err
	}
	running, err := g.Probes.ProbedSince(ctx, now.Add(-2*HostSpan))
	if err != nil {
		return err
	}
	opens := int64(0)
	if running {
		opens = now.Add(HostSpan).UnixMilli()
	}
	_, err = g.Redis.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		for _, optOut := range optOuts {
			tx.SAdd(ctx, optedOutKey, optOut.Host)
		}
		tx.SetNX(ctx, opensKey, opens, 0)
		return nil
	})
	return err
}

// OpenNow spares a new Redis the wait. It is for the demo, whose earlier checks are made up.
func (g *Gate) OpenNow(ctx context.Context) error {
	if err := g.Restore(ctx); err != nil {
		return err
	}
	return g.Redis.Set(ctx, opensKey, 0, 0).Err()
}

// Record stores an opt-out or its reversal, and puts it in force on every worker before it returns.
func (g *Gate) Record(ctx context.Context, hostOrURL, reason string, reversed bool) (fact.OptOut, error) {
	return g.RecordEvent(ctx, fact.OptOut{Host: outbound.Host(hostOrURL), Reversed: reversed, Reason: reason})
}

// RecordEvent is Record for an event that lacks only its time.
func (g *Gate) RecordEvent(ctx context.Context, event fact.OptOut) (fact.OptOut, error) {
	event.At = fact.Moment(g.Clock.Now())
	if event.Host == "" || len(event.Host) > fact.MaxHostLength {
		return event, fact.ErrNoHost
	}
	if err := g.OptOuts.RecordOptOut(ctx, event); err != nil {
		return event, err
	}
	apply := g.Redis.SAdd
	if event.Reversed {
		apply = g.Redis.SRem
	}
	if err := apply(ctx, optedOutKey, event.Host).Err(); err != nil {
		return event, fmt.Errorf("telling the workers: %w", err)
	}
	return event, nil
}
