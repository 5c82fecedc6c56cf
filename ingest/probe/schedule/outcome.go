package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"assay/ingest/probe"
	"assay/internal/domain/service"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

const slowCheck = 2 * time.Second

type outcome struct {
	dueCheck
	result probe.Result
	took   time.Duration
	err    error // why there is no result
}

// attempt runs beside the worker, and so reads nothing that the worker changes.
func (w *Worker) attempt(ctx context.Context, j dueCheck, check service.Check, wasSilent bool) outcome {
	o, hostGate := outcome{dueCheck: j}, w.env.Gate()
	o.err = hostGate.Admit(ctx, j.host.name)
	if o.err != nil {
		return o
	}
	began := time.Now()
	o.result, o.err = w.connectivity.run(ctx, j.host.name, check, wasSilent)
	o.took = time.Since(began)
	if ctx.Err() != nil && !o.result.Passed {
		o.err = ctx.Err() // cut short by the monitor, so no failure of the service
		return o
	}
	if err := hostGate.Hold(ctx, j.host.name, o.result.RetryAfter); err != nil {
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
	busy, mustWait := errors.AsType[*hostlimit.Busy](o.err)
	switch {
	case mustWait:
		o.host.notBefore = busy.Until
	case errors.Is(o.err, outbound.OptedOut):
		o.host.optedOut = true
		o.free()
		return w.plan(o.host, now)
	case errors.Is(o.err, context.Canceled):
	case errors.Is(o.err, errCutOff):
		o.host.slow, o.host.notBefore = true, now.Add(hostlimit.HostSpan)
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
		return w.record(o)
	}
	o.free()
	return nil
}

// noteCheck works out when the host's limit next allows a check, which saves asking Redis.
func (h *host) noteCheck(o outcome, now time.Time) {
	h.notBefore = slices.MaxFunc([]time.Time{now.Add(o.result.RetryAfter), h.checkedAt.Add(hostlimit.HostSpan)}, time.Time.Compare)
	h.slow, h.checkedAt = o.took >= slowCheck, o.result.At
}

func (o outcome) free() { o.host.busy, o.host.wake, o.target.inFlight = false, time.Time{}, false }
