package optout

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/platform/lease"
	"assay/internal/platform/outbound"
)

const (
	// queueKey holds the reason of each host that waits to be asked.
	queueKey = "assay:opt-out-queue"
	// doubtedKey, with a host, says that it last served something else than its file.
	doubtedKey = "assay:opt-out-doubted"

	askAgainAfter = 24 * time.Hour
	leaseLength   = 10 * time.Second
)

// Run does the workers' part whenever this process can get the leases, until ctx ends.
func (s Service) Run(ctx context.Context, log zerolog.Logger) {
	var jobs sync.WaitGroup
	for _, job := range []lease.Job{
		// Often, since it competes with the host's checks for a turn.
		{Name: "opt-out-queue", Length: leaseLength, Every: time.Second, Step: s.AskQueued},
		{Name: "opt-out-files", Length: leaseLength, Every: time.Minute, Step: s.AskAgain},
		{Name: "opt-out-schedules", Length: leaseLength, Every: time.Minute, Step: s.AlignSchedules},
	} {
		jobs.Go(func() { lease.Repeat(ctx, s.Redis, job, log) })
	}
	jobs.Wait()
}

func (s Service) queueIfBusy(ctx context.Context, host, reason string, refusal error) error {
	busy, ok := errors.AsType[busyError](refusal)
	if !ok {
		return refusal
	}
	if err := s.Redis.HSet(ctx, queueKey, host, reason).Err(); err != nil {
		return err
	}
	return &Queued{Until: busy.RetryAt()}
}

// AskQueued asks each waiting host that has a turn, once.
func (s Service) AskQueued(ctx context.Context) error {
	queue, err := s.Redis.HGetAll(ctx, queueKey).Result()
	if err != nil {
		return err
	}
	for host, reason := range queue {
		err := s.Gate.Admit(ctx, host)
		if _, busy := errors.AsType[busyError](err); busy {
			continue
		}
		if err == nil {
			err = s.confirmQueued(ctx, host, reason)
		}
		if err != nil && !isVerdict(err) {
			return err
		}
		if err := s.Redis.HDel(ctx, queueKey, host).Err(); err != nil {
			return err
		}
	}
	return nil
}

func (s Service) confirmQueued(ctx context.Context, host, reason string) error {
	fileURL, err := s.fileURL(host)
	if err == nil {
		_, err = s.confirm(ctx, fact.OptOut{Host: host, Reason: reason, FileURL: fileURL})
	}
	return err
}

// AskAgain reads each agreeing host's file once a day, and ends the opt-out if the file has gone.
func (s Service) AskAgain(ctx context.Context) error {
	now := s.Clock.Now()
	optOuts, err := s.OptOuts.OptOutsAt(ctx, now)
	if err != nil {
		return err
	}
	for _, o := range optOuts {
		if o.FileURL == "" || now.Sub(o.At) < askAgainAfter {
			continue
		}
		if err := s.askAgain(ctx, o); err != nil {
			return fmt.Errorf("asking %s about its opt-out: %w", o.Host, err)
		}
	}
	return nil
}

func (s Service) askAgain(ctx context.Context, o fact.OptOut) error {
	err := s.Gate.AdmitRecheck(ctx, o.Host, askAgainAfter)
	if _, busy := errors.AsType[busyError](err); busy {
		return nil
	} else if err != nil {
		return err
	}
	doubt := doubtedKey + ":" + o.Host
	switch s.ask(ctx, o.Host, o.FileURL).answer {
	case unknown:
		return nil
	case agrees:
		return s.Redis.Del(ctx, doubt).Err()
	case other:
		// Once, it may be a page that stands in during maintenance.
		if first, err := s.Redis.SetNX(ctx, doubt, 1, 7*askAgainAfter).Result(); err != nil || first {
			return err
		}
	}
	if current, _, err := s.inForce(ctx, o.Host); err != nil || current.FileURL == "" {
		return err // or an administrator has decided meanwhile
	}
	return errors.Join(s.End(ctx, o.Host, "the host removed its file"), s.Redis.Del(ctx, doubt).Err())
}

// isVerdict tells whether an error settles a request, so that trying again would not help.
func isVerdict(err error) bool {
	_, notAgreed := errors.AsType[*NotAgreed](err)
	_, refused := errors.AsType[fact.Refusal](err)
	return notAgreed || refused || errors.Is(err, outbound.OptedOut)
}
