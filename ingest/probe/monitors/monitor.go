package monitors

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"assay/ingest/probe"
	"assay/ingest/probe/findings"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/lease"
	"assay/internal/platform/outbound"
)

// decidingChecks in a row with one verdict open or resolve an incident.
const decidingChecks = 2

// monitor is one service's state. One goroutine owns it.
type monitor struct {
	*session
	settings config.OwnMonitor
	prober   *probe.Prober
	check    service.Check // its URL may be a secret
	host     string
	series   series

	known    findings.Known
	schedule fact.Schedule // as stored
	passed   bool          // the last verdict
	inARow   int           // how many checks had it
}

func (s *session) newMonitor(settings *config.Config, own config.OwnMonitor, known findings.Known) *monitor {
	policy := settings.Monitor.OwnPolicy()
	policy.Header = own.HeadersEnv.Value()
	check := service.CheckOf(own.ID, nil)
	check.URL, check.Verb, check.Healthy = own.Value(), own.Method, own.Healthy
	return &monitor{
		session: s, settings: own, check: check, host: outbound.Host(check.URL), known: known,
		prober: probe.NewOwn(settings, s.Env.Clock, policy, own.Timeout),
		series: series{s.Metrics, []string{string(own.ID), settings.Monitor.Location}},
	}
}

// run keeps to the times that the first check sets. A check that outlasts the interval makes the next ones missed.
func (m *monitor) run(ctx context.Context, delay time.Duration) error {
	defer m.series.remove()
	every := m.settings.Interval()
	for due := m.Env.Clock.Now().Add(delay); m.Env.Sleep(ctx, m.Env.Clock.Until(due)) == nil; {
		if err := m.checkOnce(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		missed := max(0, m.Env.Clock.Since(due)/every-1)
		m.series.missed(int(missed))
		due = due.Add((missed + 1) * every)
	}
	return nil
}

func (m *monitor) checkOnce(ctx context.Context) error {
	if (*m.optedOut.Load())[m.host] {
		return m.withoutVerdict(string(outbound.OptedOut))
	}
	began := time.Now()
	result := m.prober.Run(ctx, m.known.Inform(m.check))
	if result.Connected || result.Reason == service.ReasonRefused {
		m.network.answered(ctx, m.host)
	}
	cutOff := result.Refusal == "" && result.Silent() && !result.Connected && ctx.Err() == nil && m.network.isCutOff(ctx, m.host, began)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case result.Refusal != "":
		return m.withoutVerdict(string(result.Refusal))
	case result.Reason == service.ReasonMonitor, cutOff:
		m.series.unknown()
		m.series.missed(1)
		return nil
	}
	return m.record(ctx, m.asOwn(result))
}

// asOwn takes the secrets out of a result. It also fails a server that asks for the sign-in that the monitor has sent.
func (m *monitor) asOwn(result probe.Result) probe.Result {
	if c := result.Connection; c != nil {
		c.Endpoint = m.settings.ShownURL()
	}
	unauthorized := result.Status != nil && *result.Status == http.StatusUnauthorized && !result.Passed && !result.NoVerdict
	if sent := len(m.settings.HeadersEnv) > 0 || m.settings.URLEnv != ""; sent && (result.Reason == service.ReasonSignIn || unauthorized) {
		result.Passed, result.Reason = false, service.ReasonCredentials
	}
	return result
}

// store hands a check to the recorder. All locations find a change of terms at about the same time,
// so they take turns, and each first reads whether another has stored it.
func (m *monitor) store(ctx context.Context, result probe.Result) error {
	id := m.settings.ID
	if m.known.Terms == nil || !m.known.HasNewTerms(result) {
		return m.recorder.Add(id, &m.known, result)
	}
	err := lease.Hold(ctx, m.Env.Redis, "terms:"+string(id), leaseLength, func(ctx context.Context) error {
		stored, err := findings.Load(ctx, m.Env, []fact.ID{id}, result.At.Add(fact.MaxLead))
		if err != nil {
			return err
		}
		m.known.Terms = cmp.Or(stored[id].Terms, m.known.Terms)
		return errors.Join(m.recorder.Add(id, &m.known, result), m.recorder.Flush())
	})
	if !errors.Is(err, lease.ErrHeld) {
		return err
	}
	result.Challenge.Version, result.Challenge.Offers = m.known.Terms.Version, m.known.Terms.Offers // the next check looks again
	return m.recorder.Add(id, &m.known, result)
}

func (m *monitor) record(ctx context.Context, result probe.Result) error {
	if err := m.store(ctx, result); err != nil {
		return err
	}
	if result.NoVerdict {
		return m.withoutVerdict(fact.NoVerdictRule(result.Reason))
	}
	m.series.observe(result)
	first := m.inARow == 0
	if result.Passed != m.passed {
		m.passed, m.inARow = result.Passed, 0
	}
	m.inARow++
	if first && result.Passed {
		m.inARow = decidingChecks + 1 // most monitors pass at a start, and need no insert of their own for that
	}
	if m.inARow == decidingChecks {
		m.urgent.Raise()
	}
	return m.setSchedule(fact.Hourly, fact.RuleMonitor)
}

// withoutVerdict notes why there are no verdicts, so that the time counts as neither failed nor missed.
func (m *monitor) withoutVerdict(rule string) error {
	m.series.unknown()
	if rule != m.schedule.Rule {
		m.Env.Log.Warn().Str("monitor", string(m.settings.ID)).Msg("a monitor has no verdict: " + service.Explain(rule))
	}
	return m.setSchedule(fact.Never, rule)
}

func (m *monitor) setSchedule(interval fact.Interval, rule string) error {
	if m.schedule.Interval == interval && m.schedule.Rule == rule {
		return nil
	}
	m.schedule = fact.Schedule{Entity: m.settings.ID, At: after(m.schedule.At, fact.Moment(m.Env.Clock.Now())), Interval: interval, Rule: rule}
	return m.recorder.Schedules.Add(m.schedule)
}
