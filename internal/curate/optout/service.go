package optout

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// Service takes opt-outs and ends them. It keeps no state, so any number may be made.
type Service struct {
	Gate    Gate
	Figures Figures
	OptOuts OptOuts
	Facts   Facts
	Redis   *redis.Client
	Clock   clockwork.Clock
	Config  *config.Config
}

// Gate is the limit on requests to each host, which all workers share.
type Gate interface {
	// Admit takes one of a host's turns. If there is none, the error has a method RetryAt.
	Admit(ctx context.Context, host string) error
	// AdmitRecheck is Admit for a host that has opted out, at most once in the given span.
	AdmitRecheck(ctx context.Context, host string, every time.Duration) error
	// Hold gives a host no turn for a while.
	Hold(ctx context.Context, host string, wait time.Duration) error
	// RecordEvent dates and stores an opt-out or its end, and puts it in force on every worker.
	RecordEvent(ctx context.Context, event fact.OptOut) (fact.OptOut, error)
}

// busyError is the Gate's error for a host that has no turn.
type busyError interface {
	error
	RetryAt() time.Time
}

// Figures gives the current entities, or an error while there are none yet.
type Figures interface {
	CurrentEntities() (row.Set, error)
}

// OptOuts lists the opt-outs in force.
type OptOuts interface {
	OptOutsAt(ctx context.Context, t time.Time) ([]fact.OptOut, error)
}

// Facts has the probes and schedules of services.
type Facts interface {
	ProbedSince(ctx context.Context, t time.Time) (bool, error)
	ScheduleHistory(ctx context.Context, ids []fact.ID, t time.Time, perEntity int) (map[fact.ID][]fact.Schedule, error)
	AddSchedules(ctx context.Context, schedules []fact.Schedule) error
}
