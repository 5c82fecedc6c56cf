package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"assay/ingest/internal/probe"
	"assay/internal/fact"
	"assay/internal/gate"
	"assay/internal/outbound"
	"assay/internal/payment"
	"assay/internal/service"
)

const (
	slowCheck = 2 * time.Second
	// doubtLasts is how long a check that got nothing back waits for a sign that the monitor is still connected.
	doubtLasts = 30 * time.Second
	// cutOffHosts is how many hosts that used to answer must fall silent, with no answer from any other, to show that it is not.
	cutOffHosts = 3
)

type outcome struct {
	job
	result probe.Result
	took   time.Duration
	err    error // why there is no result
}

// attempt runs beside the worker, and so reads nothing that the worker changes.
func (w *Worker) attempt(ctx context.Context, j job, check service.Check) outcome {
	o, turnstile := outcome{job: j}, w.env.Gate()
	if o.err = turnstile.Admit(ctx, j.host.name); o.err != nil {
		return o
	}
	began := time.Now()
	o.result = w.prober.Run(ctx, check)
	o.took = time.Since(began)
	if ctx.Err() != nil && !o.result.Passed {
		o.err = ctx.Err() // cut short by the monitor, so no failure of the service
		return o
	}
	if err := turnstile.Hold(ctx, j.host.name, o.result.RetryAfter); err != nil {
		w.env.Log.Warn().Err(err).Str("host", j.host.name).Msg("only this worker knows of a Retry-After")
	}
	return o
}

func (w *Worker) finish(o outcome) error {
	w.running--
	if o.slow {
		w.runningSlow--
	}
	now := w.env.Clock.Now()
	busy, mustWait := errors.AsType[*gate.Busy](o.err)
	switch {
	case mustWait:
		o.host.notBefore = busy.Until
	case errors.Is(o.err, outbound.OptedOut):
		o.host.optedOut = true
		o.free()
		return w.plan(o.host, now)
	case errors.Is(o.err, context.Canceled):
	case o.err != nil:
		o.free()
		return o.err
	case o.result.Refusal != "":
		o.target.privateAt = now
		o.free()
		return w.plan(o.host, now)
	case o.result.Reason == service.ReasonMonitor:
		w.env.Log.Warn().Str("cause", o.result.Detail).Msg("a check could not be sent: lower probes.concurrency")
	default:
		o.host.noteCheck(o, now)
		return w.weigh(o, now)
	}
	o.free()
	return nil
}

// noteCheck spares the gate a question whose answer is known: the next turn is a span after the check before this one.
func (h *host) noteCheck(o outcome, now time.Time) {
	h.notBefore = slices.MaxFunc([]time.Time{now.Add(o.result.RetryAfter), h.checkedAt.Add(gate.HostSpan)}, time.Time.Compare)
	h.slow, h.checkedAt = o.took >= slowCheck, o.result.At
}

func (o outcome) free() { o.host.busy, o.host.wake, o.target.inFlight = false, time.Time{}, false }

// link is what the checks show of the monitor's own connection.
type link struct {
	doubted  []outcome       // got nothing back, and are not yet stored
	silenced map[string]bool // hosts that used to answer, and have not since anything last did
	backAt   time.Time       // when the last cut ended
}

func (l *link) cutOff() bool { return len(l.silenced) >= cutOffHosts }

// weigh stores a result, unless its silence may be the monitor's own.
func (w *Worker) weigh(o outcome, now time.Time) error {
	l := &w.link
	if !o.result.Silent() {
		if l.cutOff() {
			l.backAt = fact.Moment(now)
			w.env.Log.Info().Msg("hosts answer again")
		}
		l.silenced = nil
		return errors.Join(w.settle(now.Add(doubtLasts)), w.record(o))
	}
	if o.result.At.Before(l.backAt) {
		o.free()
		return nil
	}
	l.doubted = append(l.doubted, o)
	if o.target.probes.LastAnswered && !l.cutOff() {
		if l.silenced == nil {
			l.silenced = map[string]bool{}
		}
		if l.silenced[o.host.name] = true; l.cutOff() {
			w.env.Log.Warn().Msg("no host answers, so the monitor seems cut off: checks count as missed until one does")
		}
	}
	if l.cutOff() {
		for _, doubted := range l.doubted {
			doubted.free()
		}
		l.doubted = nil
	}
	return nil
}

// settle stores the doubted results whose doubt has run out by t.
func (w *Worker) settle(t time.Time) (err error) {
	w.link.doubted = slices.DeleteFunc(w.link.doubted, func(o outcome) bool {
		over := t.Sub(o.result.At) >= doubtLasts
		if over {
			err = errors.Join(err, w.record(o))
		}
		return over
	})
	return err
}

func (w *Worker) record(o outcome) error {
	defer o.free()
	t, p := o.target, o.result.Probe
	p.Entity = t.id
	if t.probes.Count == 0 {
		t.probes.FirstAt = p.At
	}
	t.probes.Flipped = t.probes.Count > 0 && t.probes.LastPassed != p.Passed
	t.probes.Count++
	t.probes.LastAt, t.probes.LastPassed, t.probes.LastAnswered, t.privateAt = p.At, p.Passed, p.Status != nil, time.Time{}
	if p.Passed {
		t.probes.LastPassAt = new(p.At)
	}
	if p.Passed && p.Method == service.X402 {
		if err := w.trackTerms(t, p.At, o.result.Challenge); err != nil {
			return err
		}
	}
	return w.probes.Add(p)
}

func (w *Worker) trackTerms(t *target, at time.Time, challenge payment.Challenge) error {
	terms := fact.Terms{Entity: t.id, At: at, Version: challenge.Version, Offers: challenge.Offers}
	if t.terms != nil {
		if t.terms.Version == terms.Version && slices.Equal(t.terms.Offers, terms.Offers) {
			return nil
		}
		terms.Changes = payment.Diff(*t.terms, terms)
	}
	t.terms = &terms
	return w.terms.Add(terms)
}
