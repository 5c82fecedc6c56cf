package schedule

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
)

// record stores a check. One without a verdict is no probe: it shows in the service's schedule, until another has a verdict.
func (w *Worker) record(o outcome) error {
	defer o.free()
	t, p := o.target, o.result.Probe
	p.Entity = t.id
	if err := w.trackConnection(t, o.result.Connection); err != nil {
		return err
	}
	if err := w.trackTools(t, o.result.Tools); err != nil {
		return err
	}
	before := t.noVerdict
	t.noVerdict, t.triedAt, t.privateAt = "", p.At, time.Time{}
	if o.result.NoVerdict {
		t.noVerdict = p.Reason
	} else if err := w.recordVerdict(t, p, o.result.Challenge); err != nil {
		return err
	}
	if t.noVerdict != before {
		return w.plan(o.host, p.At)
	}
	return nil
}

func (w *Worker) recordVerdict(t *target, p fact.Probe, challenge payment.Challenge) error {
	if t.probes.Count == 0 {
		t.probes.FirstAt = p.At
	}
	t.probes.Flipped = t.probes.Count > 0 && t.probes.LastPassed != p.Passed
	t.probes.Count++
	t.probes.LastAt, t.probes.LastPassed, t.probes.LastAnswered, t.probes.LastMethod = p.At, p.Passed, p.Status != nil, p.Method
	if p.Passed {
		t.probes.LastPassAt = new(p.At)
	}
	if p.Passed && p.Method == service.X402 {
		if err := w.trackTerms(t, p.At, challenge); err != nil {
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

// trackConnection stores what a handshake found when that is new, and otherwise about daily.
func (w *Worker) trackConnection(t *target, c *fact.ConnectionCheck) error {
	if c == nil || t.id.Kind() != fact.MCPServer {
		return nil
	}
	same := t.connection != nil && c.SameFinding(*t.connection)
	if same && c.At.Sub(t.connection.At) < day-time.Hour {
		return nil
	}
	c.Entity, t.connection = t.id, c
	if c.Outcome == fact.Connected && !same {
		if err := w.evidence.Add(c.Evidence()); err != nil {
			return err
		}
	}
	return w.connections.Add(*c)
}

func (w *Worker) trackTools(t *target, l *tool.Listing) error {
	if l == nil || t.id.Kind() != fact.MCPServer || !t.tools.Note(*l) {
		return nil
	}
	l.Entity = t.id
	return w.tools.Add(*l)
}
