package alert

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/platform/wait"
	"assay/internal/publish/alert/targets"
)

const (
	// maxQueued is the size of one target's outbox.
	maxQueued                = 1000
	firstRetry, longestRetry = 5 * time.Second, 5 * time.Minute
	retryFor                 = 24 * time.Hour
	// repeatEvery keeps Alertmanager from resolving an incident that still lasts.
	repeatEvery = time.Minute
	saveTimeout = 5 * time.Second
)

// queue delivers to one target of one alert, in order. Each has a goroutine of its own, so no target delays another.
type queue struct {
	*Service
	targets.Target
	alert string
	woken wait.Signal
	gone  bool // the target has turned itself off

	mu      sync.Mutex
	waiting []notice.Delivery
	firing  []notice.Event
}

// push adds deliveries that are stored, with the incidents that are open once they are made. It gives those that no longer fit.
func (q *queue) push(deliveries []notice.Delivery, firing []notice.Event) (dropped []notice.Delivery) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, q.firing = append(q.waiting, deliveries...), firing
	if extra := len(q.waiting) - maxQueued; extra > 0 {
		for _, d := range q.waiting[1 : 1+extra] { // the first may be on its way
			d.Status, d.Outcome, d.NextAttemptAt = notice.Dropped, "the outbox was full", nil
			dropped = append(dropped, d)
		}
		q.waiting = slices.Delete(q.waiting, 1, 1+extra)
	}
	q.Metrics.waiting.WithLabelValues(q.alert, string(q.Kind)).Set(float64(len(q.waiting)))
	if len(deliveries) > 0 {
		q.woken.Raise()
	}
	return dropped
}

func (q *queue) first() (d notice.Delivery, firing []notice.Event, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return d, q.firing, false
	}
	return q.waiting[0], nil, true
}

// update puts the first delivery's new state in its place, or removes it if it has ended.
func (q *queue) update(d notice.Delivery) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[0] = d
	if d.Status != notice.Pending {
		q.waiting = q.waiting[1:]
	}
	q.Metrics.waiting.WithLabelValues(q.alert, string(q.Kind)).Set(float64(len(q.waiting)))
}

func (q *queue) run(ctx context.Context) error {
	defer q.Metrics.waiting.DeleteLabelValues(q.alert, string(q.Kind))
	for ctx.Err() == nil {
		d, firing, found := q.first()
		if found {
			if err := q.deliver(ctx, d); err != nil {
				return err
			}
			continue
		}
		var repeat <-chan time.Time
		if q.Kind == notice.Alertmanager {
			repeat = q.Clock.After(repeatEvery)
			if len(firing) > 0 && !q.gone {
				q.Send(ctx, notice.Notice{Alert: q.alert, Events: firing}) // it is tried again in a minute anyway
			}
		}
		select {
		case <-ctx.Done():
		case <-q.woken:
		case <-repeat:
		}
	}
	return nil
}

// deliver makes one attempt, stores its outcome, and after a failure waits until the next is due.
func (q *queue) deliver(ctx context.Context, d notice.Delivery) error {
	if q.gone {
		d.Status, d.Outcome = notice.Failed, "the target answered 410 Gone, and is off until the next start or SIGHUP"
	} else {
		outcome := q.Send(ctx, d.Notice)
		if ctx.Err() != nil && !outcome.Accepted {
			return ctx.Err()
		}
		q.gone = outcome.Gone
		d = attempted(d, outcome, fact.Moment(q.Clock.Now()))
		q.Metrics.countAttempt(q.alert, q.Kind, outcome.Accepted)
		if !outcome.Accepted && (d.Attempts == 1 || d.Status == notice.Failed) {
			q.Log.Warn().Str("alert", q.alert).Str("target", string(q.Kind)).Str("status", string(d.Status)).Msg("a notice was not accepted: " + outcome.Text)
		}
	}
	saving, stop := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout) // a stop should not have it sent again
	defer stop()
	if err := q.Store.Journal.SaveDeliveries(saving, d); err != nil {
		return err
	}
	q.update(d)
	if d.Status != notice.Pending {
		return nil
	}
	return wait.On(ctx, q.Clock, q.Clock.Until(*d.NextAttemptAt))
}

// attempted is a delivery after an attempt. The wait doubles with each failure, with up to a fifth more by chance.
func attempted(d notice.Delivery, outcome targets.Outcome, now time.Time) notice.Delivery {
	d.Attempts++
	d.LastAttemptAt, d.NextAttemptAt, d.Outcome = &now, nil, outcome.Text
	switch {
	case outcome.Accepted:
		d.Status = notice.Delivered
	case outcome.Gone, now.Sub(d.Notice.CreatedAt) >= retryFor:
		d.Status = notice.Failed
	default:
		pause := min(firstRetry<<min(d.Attempts-1, 10), longestRetry)
		d.NextAttemptAt = new(fact.Moment(now.Add(max(pause+rand.N(pause/5), outcome.RetryAfter))))
	}
	return d
}
