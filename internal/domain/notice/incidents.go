package notice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/domain/service"
)

// A service flaps from its flapChanges-th change of state within flapSpan, until it has had none for settleAfter.
const (
	flapChanges = 4
	flapSpan    = 6 * time.Hour
	settleAfter = 30 * time.Minute
)

// Service is what an alert knows of one service's incidents.
type Service struct {
	Opening  Event       `json:"opening"`           // of its last incident
	End      time.Time   `json:"end,omitzero"`      // of that; zero while it is open
	Told     *Event      `json:"told,omitempty"`    // the opening that was told, until its resolution is
	Changes  []time.Time `json:"changes,omitempty"` // of state, the last few
	Flapping bool        `json:"flapping,omitempty"`
}

func (v *Service) open() bool { return v.End.IsZero() }

// Observe takes a stored incident, as often as it is read. about has its entity, provider and link.
func (s *State) Observe(i incident.Incident, about Event, now time.Time) {
	v := s.Services[i.Entity]
	switch {
	case v != nil && v.Opening.At.Equal(i.Start):
		if !v.open() && i.Open() { // late checks have taken its end back
			s.change(v, time.Time{}, now)
		}
	case i.Retracted:
		return
	case v != nil && v.open() && (i.Open() || i.Start.After(v.Opening.At)): // late checks have moved its start
		v.Opening.At, s.Changed = i.Start, true
	case v != nil && i.Start.Before(v.Opening.At), !i.OpenedAt.After(s.Horizon):
		return
	default:
		if s.Services == nil {
			s.Services = map[fact.ID]*Service{}
		}
		v = cmp.Or(v, &Service{})
		s.Services[i.Entity] = v
		about.Type, about.At, about.Reason = fact.ChangeIncidentOpened, i.Start, i.Reason
		about.Summary = "is down: " + service.Explain(i.Reason)
		v.Opening = about
		s.change(v, time.Time{}, now)
	}
	if v.open() && !i.Open() {
		s.change(v, *cmp.Or(i.End, &now), now)
	}
}

func (s *State) change(v *Service, end, now time.Time) {
	s.Changed = true
	v.End = end
	v.Changes = append(slices.DeleteFunc(v.Changes, func(at time.Time) bool { return now.Sub(at) >= flapSpan }), now)
	v.Changes = v.Changes[max(0, len(v.Changes)-flapChanges):]
	switch {
	case v.Flapping:
	case len(v.Changes) == flapChanges:
		v.Flapping = true
		s.Add(v.event(Flapping, now, "is flapping: it changed state 4 times in 6 hours, and the next notice comes once it has been steady for 30 minutes"), now)
	default:
		s.tell(v, now)
	}
}

// tell brings what was told in line with how the service is.
func (s *State) tell(v *Service, now time.Time) {
	switch {
	case v.open() && v.Told == nil:
		v.Told = new(v.Opening)
		s.Add(v.Opening, now)
	case !v.open() && v.Told != nil:
		e := v.event(fact.ChangeIncidentResolved, v.End, fmt.Sprintf("is up again after %s", max(v.End.Sub(v.Told.At), 0).Round(time.Second)))
		e.Since, e.Reason, v.Told = v.Told.At, v.Told.Reason, nil
		if s.Wants(e.Type) {
			s.Add(e, now)
		}
	}
}

func (v *Service) event(t fact.ChangeType, at time.Time, summary string) Event {
	return Event{Type: t, Entity: v.Opening.Entity, At: fact.Moment(at), Provider: v.Opening.Provider, Summary: summary, Link: v.Opening.Link}
}

// settle ends the flapping of services that are steady again, and forgets those that have long been up.
func (s *State) settle(now time.Time) {
	for _, id := range slices.Sorted(maps.Keys(s.Services)) {
		v := s.Services[id]
		switch steady := now.Sub(v.Changes[len(v.Changes)-1]); {
		case v.Flapping && steady >= settleAfter:
			summary := "has stopped flapping, and is up"
			if v.open() {
				summary = "has stopped flapping, and is down"
			}
			v.Flapping, v.Changes = false, v.Changes[len(v.Changes)-1:]
			s.Add(v.event(Settled, now, summary), now)
			s.tell(v, now)
		case !v.open() && steady >= flapSpan && v.End.Before(s.Horizon):
			delete(s.Services, id)
		}
	}
}

// Firing lists the openings that are in a notice, and whose resolutions are not.
func (s *State) Firing() []Event {
	waiting := map[fact.ID]bool{}
	for _, g := range s.Groups {
		for _, e := range g.Events {
			waiting[e.Entity] = waiting[e.Entity] || e.Type == fact.ChangeIncidentOpened
		}
	}
	var firing []Event
	for _, id := range slices.Sorted(maps.Keys(s.Services)) {
		if told := s.Services[id].Told; told != nil && !waiting[id] {
			firing = append(firing, *told)
		}
	}
	return firing
}
