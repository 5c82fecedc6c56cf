package schedule

import (
	"time"

	"assay/internal/domain/fact"
)

// record stores a check. One without a verdict is no probe: it shows in the service's schedule, until another has a verdict.
func (w *Worker) record(o outcome) error {
	defer o.free()
	t, p := o.target, o.result.Probe
	if err := w.recorder.Add(t.id, &t.known, o.result); err != nil {
		return err
	}
	before := t.noVerdict
	t.noVerdict, t.triedAt, t.privateAt = "", p.At, time.Time{}
	if o.result.NoVerdict {
		t.noVerdict = p.Reason
	} else {
		t.noteVerdict(p)
	}
	if t.noVerdict != before {
		return w.plan(o.host, p.At)
	}
	return nil
}

func (t *target) noteVerdict(p fact.Probe) {
	if t.probes.Count == 0 {
		t.probes.FirstAt = p.At
	}
	t.probes.Flipped = t.probes.Count > 0 && t.probes.LastPassed != p.Passed
	t.probes.Count++
	t.probes.LastAt, t.probes.LastPassed, t.probes.LastAnswered, t.probes.LastMethod = p.At, p.Passed, p.Status != nil, p.Method
	if p.Passed {
		t.probes.LastPassAt = new(p.At)
	}
}
