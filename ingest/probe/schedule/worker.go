package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"assay/ingest/probe"
	"assay/ingest/probe/findings"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
)

const (
	tickEvery    = time.Second
	planEvery    = 5 * time.Minute
	restartAfter = 10 * time.Second
	stopTimeout  = 10 * time.Second
	// Reloading waits this many times as long as the last one took, so that a long sync does not keep it busy.
	reloadRest, shortestReloadRest = 20, 2 * time.Second
)

var ownRules = slices.Concat(service.ChoosingRules, service.OverridingRules)

// Worker checks the services of the hosts that it holds. One goroutine owns it; only the checks run beside it.
type Worker struct {
	env         source.Env
	name        string
	leaseLength time.Duration
	concurrency int
	prober      *probe.Prober

	share     share
	stale     shards // held, but not yet read from the store
	hosts     map[hostKey]*host
	plannedAt time.Time

	changedAt, loadedAt, lookAt time.Time // of the catalogue
	alerted                     map[fact.ID]bool
	alertsReplaced              <-chan struct{}

	quick, slow  []dueCheck // due and waiting for room, from the most urgent
	running      int
	runningSlow  int
	done         chan outcome
	connectivity *connectivity

	recorder *findings.Recorder
}

type dueCheck struct {
	turn
	host *host
	slow bool
}

// newWorker makes a Worker that stores for as long as the context lasts.
func newWorker(storing context.Context, env source.Env, name string) *Worker {
	concurrency, prober := env.Config.Probes.WithDefaults().Concurrency, probe.New(env.Config, env.Clock)
	return &Worker{
		env: env, name: name, leaseLength: time.Minute, concurrency: concurrency, prober: prober,
		done: make(chan outcome, concurrency), connectivity: &connectivity{env: env, prober: prober},
		recorder: findings.NewRecorder(storing, env.Store),
	}
}

// Serve works until ctx ends. After a failure of ClickHouse or Redis it starts again from what is stored.
// It returns at once if probing is off.
func Serve(ctx context.Context, env source.Env) {
	if !env.Config.ProbesOn() {
		return
	}
	name := rand.Text()
	for {
		if err := work(ctx, env, name); err != nil && ctx.Err() == nil {
			env.Log.Error().Err(err).Msg("the prober stopped, and will start again")
		}
		if env.Sleep(ctx, restartAfter) != nil {
			return
		}
	}
}

func work(ctx context.Context, env source.Env, name string) error {
	storing, stopStoring := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStoring()
	w := newWorker(storing, env, name)
	probing, stopProbing := context.WithCancel(ctx)
	err := w.loop(probing)
	stopProbing()
	defer time.AfterFunc(stopTimeout, stopStoring).Stop()
	return errors.Join(err, w.stop(storing))
}

func (w *Worker) loop(ctx context.Context) error {
	ticker := w.env.Clock.NewTicker(tickEvery)
	defer ticker.Stop()
	err := w.begin(ctx)
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case o := <-w.done:
			err = w.finish(o)
			w.dispatch(ctx)
		case <-ticker.Chan():
			err = w.followCatalogue(ctx)
			if err == nil {
				err = w.tick(ctx)
			}
		}
	}
	return err
}

// begin gives up the leases that a failed run under this name left behind, so that they are taken and read anew.
func (w *Worker) begin(ctx context.Context) (err error) {
	if err := w.release(ctx, everyShard); err != nil {
		return err
	}
	w.changedAt, err = w.env.Store.Facts.CatalogueChangedAt(ctx, ownRules)
	if err != nil {
		return err
	}
	w.loadedAt = w.env.Clock.Now()
	return w.tick(ctx)
}

// stop waits for the checks under way, stores their results and gives the worker's hosts to the others.
func (w *Worker) stop(ctx context.Context) error {
	var err error
	for w.running > 0 {
		err = errors.Join(err, w.finish(<-w.done))
	}
	err = errors.Join(err, w.release(ctx, w.share.held))
	return errors.Join(err, w.env.Redis.ZRem(ctx, leaseKeys[0], w.name).Err())
}

func (w *Worker) flush() error { return w.recorder.Flush() }

// followCatalogue reloads when listings, imported schedules, opt-outs or alerts have arrived, and hourly for those that were dated ahead.
func (w *Worker) followCatalogue(ctx context.Context) error {
	began := w.env.Clock.Now()
	if began.Before(w.lookAt) {
		return nil
	}
	select {
	case <-w.alertsReplaced:
		w.loadedAt = time.Time{}
	default:
	}
	changedAt, err := w.env.Store.Facts.CatalogueChangedAt(ctx, ownRules)
	if err == nil && (!changedAt.Equal(w.changedAt) || began.Sub(w.loadedAt) >= time.Hour) {
		w.changedAt, w.loadedAt = changedAt, began
		err = w.reload(ctx)
	}
	w.lookAt = began.Add(max(shortestReloadRest, reloadRest*w.env.Clock.Since(began)))
	return err
}

// tick renews the leases, brings the plan up to date and starts what is due.
func (w *Worker) tick(ctx context.Context) error {
	if err := w.keepShare(ctx); err != nil {
		return err
	}
	now := w.env.Clock.Now()
	if now.Sub(w.plannedAt) >= planEvery {
		if err := w.planAll(now); err != nil {
			return err
		}
	}
	w.queue(now)
	w.dispatch(ctx)
	return nil
}

func (w *Worker) keepShare(ctx context.Context) (err error) {
	w.share, err = w.renew(ctx, w.env.Clock.Now())
	if err != nil {
		return err
	}
	w.stale |= w.share.taken
	if w.stale != 0 {
		if err := w.reload(ctx); err != nil {
			return err
		}
	}
	idle := w.share.surplus
	if idle == 0 {
		return nil
	}
	for _, h := range w.hosts {
		if h.busy {
			idle &^= h.shard
		}
	}
	return w.release(ctx, idle)
}

func (w *Worker) queue(now time.Time) {
	w.quick, w.slow = nil, nil
	for _, h := range w.hosts {
		next, due := h.urgent(now)
		switch {
		case !due || h.shard&w.share.held&^w.share.surplus == 0:
		case h.slow || next.target.wasSilent():
			w.slow = append(w.slow, dueCheck{next, h, true})
		default:
			w.quick = append(w.quick, dueCheck{next, h, false})
		}
	}
	byDeadline := func(a, b dueCheck) int { return a.deadline.Compare(b.deadline) }
	slices.SortFunc(w.quick, byDeadline)
	slices.SortFunc(w.slow, byDeadline)
}

// dispatch starts checks while there is room. A host has one at a time, and slow hosts together at most half the room.
func (w *Worker) dispatch(ctx context.Context) {
	for w.running < w.concurrency && ctx.Err() == nil && w.env.Clock.Now().Before(w.share.until) {
		var next dueCheck
		slowFits := len(w.slow) > 0 && w.runningSlow < (w.concurrency+1)/2
		switch {
		case slowFits && (len(w.quick) == 0 || w.slow[0].deadline.Before(w.quick[0].deadline)):
			next, w.slow = w.slow[0], w.slow[1:]
			w.runningSlow++
		case len(w.quick) > 0:
			next, w.quick = w.quick[0], w.quick[1:]
		default:
			return
		}
		w.running++
		next.host.busy, next.target.inFlight = true, true
		check, wasSilent := next.target.known.Inform(next.target.check), next.target.wasSilent()
		go func() { w.done <- w.attempt(ctx, next, check, wasSilent) }()
	}
}
