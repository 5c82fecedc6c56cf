package notice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// Limits of one alert.
const (
	MaxEvents     = 50       // in a notice; more make several
	maxEventBytes = 18 << 10 // likewise, which keeps a webhook's body under 20 KB
	MaxWaiting    = 5000     // events that wait for their notice; more are only counted
)

// Rule is an alert's settings.
type Rule struct {
	Name                     string
	Events                   []fact.ChangeType
	GroupWait, GroupInterval time.Duration
}

// Wants tells whether events of a type are told. Whoever hears of incidents also hears when they cannot be found.
func (r Rule) Wants(t fact.ChangeType) bool {
	if t == fact.ChangeCutOff || t == fact.ChangeReconnected {
		return slices.Contains(r.Events, t) || r.Wants(fact.ChangeIncidentOpened)
	}
	return slices.Contains(r.Events, t)
}

// State is all that an alert remembers. It is stored as this JSON in one row, so no kill can part an event from its notice.
type State struct {
	Rule     `json:"-"`
	Revision uint64 `json:"-"`
	Changed  bool   `json:"-"` // since it was stored, in more than its places

	Cursor    uint64    `json:"cursor"`    // its place in the feed
	Watermark time.Time `json:"watermark"` // its place in the incidents
	Horizon   time.Time `json:"horizon"`   // what happened before is history, and raises no alert

	Services map[fact.ID]*Service `json:"services,omitempty"`
	Groups   map[string]*Group    `json:"groups,omitempty"` // by provider
	Waiting  int                  `json:"waiting,omitempty"`
	Omitted  int                  `json:"omitted,omitempty"`
	Notices  uint64               `json:"notices"`          // how many it has made
	Unsent   []Notice             `json:"unsent,omitempty"` // made, and perhaps not yet in the outbox
}

// Group is one provider's events.
type Group struct {
	Events  []Event   `json:"events,omitempty"`
	FirstAt time.Time `json:"firstAt,omitzero"` // when the first of them came
	SentAt  time.Time `json:"sentAt,omitzero"`  // of the last notice, while group_interval has not passed since
}

// Add has an event wait for its notice.
func (s *State) Add(e Event, now time.Time) {
	s.Changed = true
	if s.Waiting >= MaxWaiting {
		s.Omitted++
		return
	}
	if s.Groups == nil {
		s.Groups = map[string]*Group{}
	}
	g := cmp.Or(s.Groups[e.Provider], &Group{})
	if len(g.Events) == 0 {
		g.FirstAt = now
	}
	g.Events = append(g.Events, e)
	s.Groups[e.Provider] = g
	s.Waiting++
}

// Tick makes the notices that are due, and adds them to Unsent. A provider's first events wait group_wait, and later ones
// group_interval after its last notice. A notice takes along the first events of other providers, so that what fails together is told together.
func (s *State) Tick(now time.Time) {
	s.settle(now)
	due := false
	for provider, g := range s.Groups {
		switch rested := now.Sub(g.SentAt) >= s.GroupInterval; {
		case len(g.Events) > 0:
			due = due || rested && (g.FirstAt.Sub(g.SentAt) < s.GroupInterval || now.Sub(g.FirstAt) >= s.GroupWait)
		case rested:
			delete(s.Groups, provider)
		}
	}
	if !due {
		return
	}
	var events []Event
	for _, provider := range slices.Sorted(maps.Keys(s.Groups)) {
		if g := s.Groups[provider]; len(g.Events) > 0 && now.Sub(g.SentAt) >= s.GroupInterval {
			events = append(events, g.Events...)
			*g = Group{SentAt: now}
		}
	}
	s.Waiting -= len(events)
	for len(events) > 0 {
		size := fitting(events)
		s.Unsent = append(s.Unsent, s.newNotice(events[:size], now))
		events = events[size:]
	}
}

func (s *State) newNotice(events []Event, now time.Time) Notice {
	s.Notices++
	n := Notice{ID: ID(s.Name, now, s.Notices), Alert: s.Name, CreatedAt: fact.Moment(now), Events: events, Omitted: s.Omitted}
	s.Omitted, s.Changed = 0, true
	return n
}

// ID names an alert's notice of a number. Ids sort by time, and those of one alert then by number.
func ID(alert string, at time.Time, number uint64) string {
	return fmt.Sprintf("msg_%011x%08x%08x", at.UnixMilli(), crc32.ChecksumIEEE([]byte(alert)), number)
}

// fitting is how many of the events go into one notice: at least one.
func fitting(events []Event) int {
	bytes := 0
	for i, e := range events {
		text, _ := json.Marshal(e) // only texts and times
		bytes += len(text) + 1
		if i == MaxEvents || i > 0 && bytes > maxEventBytes {
			return i
		}
	}
	return len(events)
}
