package report

import (
	"context"
	"maps"
	"time"
	"unique"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
)

// listed is how many providers or entities a section names.
const listed = 10

// census is the little that a report needs of every entity at one moment.
type census struct {
	services map[uint64]serviceState // by the hash of the id
	scored   *snapshot.Snapshot
	sources  map[fact.Source]bool
	entities int // first seen before the moment
}

// serviceState is small, since two weeks' are in memory for every service.
type serviceState struct {
	class    unique.Handle[serviceClass]
	provider unique.Handle[string]
}

// serviceClass is shared by the services that are counted alike.
type serviceClass struct {
	kind    fact.Kind
	present bool // neither deleted nor unlisted
	fresh   bool // first seen in the week before the census
	health  entity.Health
}

// computer keeps what it worked out for one week, because the next earlier report needs most of it again.
type computer struct {
	market   market.Market
	censuses map[time.Time]*census
	byWeek   map[time.Time]*weekFigures
}

func newComputer(m market.Market) *computer {
	return &computer{market: m, censuses: map[time.Time]*census{}, byWeek: map[time.Time]*weekFigures{}}
}

func (c *computer) censusAt(ctx context.Context, t time.Time) (*census, error) {
	if known := c.censuses[t]; known != nil {
		return known, nil
	}
	count := &census{services: map[uint64]serviceState{}, sources: map[fact.Source]bool{}}
	scored := snapshot.NewBuilder()
	err := c.market.Deriver.All(ctx, t, func(batch []*entity.Entity) error {
		for _, e := range batch {
			count.add(e, t)
		}
		return scored.Emit(market.Brief(batch))
	})
	if err != nil {
		return nil, err
	}
	count.scored, c.censuses[t] = scored.Snapshot(t, 0), count
	return count, nil
}

func (c *census) add(e *entity.Entity, t time.Time) {
	if !e.Exists() || !e.FirstSeenAt.Before(t) {
		return
	}
	c.entities++
	for _, source := range e.Sources {
		c.sources[source] = true
	}
	if e.Service != nil {
		c.services[e.ID.Hash()] = serviceState{provider: unique.Make(e.Provider), class: unique.Make(serviceClass{
			kind: e.Kind, fresh: !e.FirstSeenAt.Before(t.AddDate(0, 0, -7)), health: e.Window.Health,
			present: e.Shown() && (e.Service.Listed == nil || *e.Service.Listed),
		})}
	}
}

// service gives what the census has of a service, which is nothing for one that it lacks.
func (c *census) service(hash uint64) (class serviceClass, provider string) {
	if state, counted := c.services[hash]; counted {
		return state.class.Value(), state.provider.Value()
	}
	return class, ""
}

// weekFigures is one week's own figures, before they are set beside another's.
type weekFigures struct {
	market        market.Market
	week          Week
	before, after *census

	figures   []Figure
	checks    []KindChecks
	methods   map[string]bool
	counts    map[analytics.Tally]uint64
	providers map[string]*providerChecks
	gaps      gaps
}

func (s *weekFigures) add(section Section, key, metric string, value, denominator *float64) *Figure {
	s.figures = append(s.figures, Figure{Section: section.ID, Key: key, Metric: metric, Value: value, Denominator: denominator})
	return &s.figures[len(s.figures)-1]
}

// find gives a figure without a value if the week has none of that name.
func (s *weekFigures) find(section, key, metric string) Figure {
	for _, f := range s.figures {
		if f.Section == section && f.Key == key && f.Metric == metric {
			return f
		}
	}
	return Figure{}
}

// countIf is a count, or unknown where nothing was looked at that could have added to it.
func countIf[N int | uint64](observed bool, n N) *float64 {
	if !observed && n == 0 {
		return nil
	}
	return number(n)
}

func number[N int | int64 | uint32 | uint64](n N) *float64 { return new(float64(n)) }

func (c *computer) figuresOf(ctx context.Context, week Week) (s *weekFigures, err error) {
	if known := c.byWeek[week.Start]; known != nil {
		return known, nil
	}
	s = &weekFigures{market: c.market, week: week, checks: []KindChecks{}, methods: map[string]bool{}}
	if s.after, err = c.censusAt(ctx, week.End()); err != nil || s.after.entities == 0 {
		return s, err
	}
	for _, add := range []func(context.Context) error{s.findGaps, s.addChecks, s.addOutages, s.addIncidents, s.addCounts, s.addMovers, s.addAdmissions, s.addFlags, s.addIndexes} {
		if err := add(ctx); err != nil {
			return nil, err
		}
	}
	s.after.scored = nil // the larger part of a census, which no other week reads, goes before the next is taken
	if s.before, err = c.censusAt(ctx, week.Start); err != nil {
		return nil, err
	}
	s.addServices()
	c.byWeek[week.Start] = s
	return s, nil
}

// content is nil for a week by whose end nothing was recorded.
func (c *computer) content(ctx context.Context, week Week) (*Content, error) {
	maps.DeleteFunc(c.censuses, func(t time.Time, _ *census) bool { return t.After(week.End()) })
	maps.DeleteFunc(c.byWeek, func(start time.Time, _ *weekFigures) bool { return start.After(week.Start) })
	now, err := c.figuresOf(ctx, week)
	if err != nil || now.after.entities == 0 {
		return nil, err
	}
	then, err := c.figuresOf(ctx, week.Previous())
	if err != nil {
		return nil, err
	}
	content := &Content{Checks: now.checks, Figures: beside(now, then)}
	content.Headlines = headlines(content.Figures, now, then)
	content.Caveats = caveats(now, then)
	return content, nil
}

// beside gives a week's figures in the order of the sections, each with the same figure of the week before.
func beside(now, then *weekFigures) []Figure {
	own := Content{Figures: append(now.largestOutages(then), now.figures...)}
	figures := []Figure{}
	for _, section := range sections {
		for _, f := range own.in(section.ID) {
			if f.Previous == nil {
				f.Previous = then.find(f.Section, f.Key, f.Metric).Value
			}
			figures = append(figures, f)
		}
	}
	return figures
}
