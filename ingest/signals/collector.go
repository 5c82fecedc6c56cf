// Package signals runs the collectors, which read the signals of applications and models.
//
// Each upstream has a package under this one, with its client, its collectors and its stand-in.
// To add one, export an Upstream from a new package and list it in package collectors.
// The signal's row in scoring/signals.go says how often it is read.
package signals

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"assay/ingest/source"
	"assay/ingest/standin"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/scoring"
)

const day = 24 * time.Hour

// checkEvery is how often a collector looks for targets that are due. One is due this much early.
const checkEvery = 5 * time.Minute

// Name names a signal of the scoring method. A collector declares its own as constants.
type Name string

// Interval is how often the method says that the signal is read. It is 0 for one that is pushed or unknown.
func (n Name) Interval() time.Duration {
	switch signal, _ := scoring.SignalNamed(string(n)); signal.Refresh {
	case scoring.Hourly:
		return time.Hour
	case scoring.Daily:
		return day
	default:
		return 0
	}
}

// CountsFor tells whether the signal is in a pillar of the entity's kind.
func (n Name) CountsFor(id fact.ID) bool {
	signal, _ := scoring.SignalNamed(string(n))
	return len(signal.Pillars(scoring.Kind(id.Kind()))) > 0
}

// Upstream is what a package under this one exports.
type Upstream struct {
	Collectors func(source.Env) []Collector // needs only Config until a collector is run
	StandIn    func(*standin.World)         // adds the simulated upstream's routes
}

// Collector reads some signals of each target that it wants, at their interval if its quota allows.
type Collector struct {
	Name    string // of its source
	Family  string // if this source is on, so is the collector
	Missing string // as source.Job.Missing

	// The signals that it reads. When a counter falls to 0 for nearly every target, that is an outage and is not stored.
	Counters  []Name
	Downloads []Name // counters that are seldom 0 even for a new target
	Gauges    []Name // 0 is a value like any other

	Interval   time.Duration // only for a collector that reads no signal
	NeverEarly bool          // the upstream allows one request per target and interval

	Targets func(context.Context) ([]Target, error) // the most wanted first; all applications and models by default
	Wants   func(Target) bool
	Read    func(context.Context, Target, *Result) error
	Check   func(context.Context, []Target) error // optional, and given all that it wants: an error stops the run before any is read
}

// Signals lists all that it reads.
func (c Collector) Signals() []Name { return slices.Concat(c.Counters, c.Downloads, c.Gauges) }

func (c Collector) interval() time.Duration {
	interval := c.Interval
	if names := c.Signals(); len(names) > 0 {
		interval = names[0].Interval()
	}
	if c.NeverEarly {
		interval += checkEvery
	}
	return interval
}

// NeedsToken is the Missing of a source whose token is not set.
func NeedsToken(settings config.Source, defaultEnv string) string {
	if settings.Token(defaultEnv) != "" {
		return ""
	}
	return "set " + cmp.Or(settings.TokenEnv, defaultEnv)
}

// Bearer is the header that carries a token, if there is one.
func Bearer(token string) http.Header {
	if token == "" {
		return nil
	}
	return http.Header{"Authorization": {"Bearer " + token}}
}

// Job makes the collector a source.
func (c Collector) Job(env source.Env, targets *TargetList) source.Job {
	if c.Targets == nil {
		c.Targets = targets.All
	}
	return source.Job{
		Name: c.Name, Every: checkEvery, OnByDefault: env.Config.SourceOn(c.Family, false), Missing: c.Missing,
		Read: func(ctx context.Context, run *source.Run) error { return collect(ctx, env, c, run) },
	}
}
