package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/analytics"
	"assay/internal/store/clickhouse"
)

var measuredKinds = []fact.Kind{fact.MCPServer, fact.X402Service, fact.APIService}

func (s *weekFigures) addChecks(ctx context.Context) error {
	byPrefix, err := s.market.Deriver.Store.Analytics.ChecksByPrefix(ctx, s.week.span())
	if err != nil {
		return err
	}
	slots, err := s.slotsByKind(ctx)
	if err != nil {
		return err
	}
	byKind := map[fact.Kind]analytics.PrefixChecks{}
	for _, c := range byPrefix {
		byKind[fact.ID(c.Prefix).Kind()] = c
		for _, method := range c.Methods {
			s.methods[method] = true
		}
	}
	for _, kind := range measuredKinds {
		s.addKindChecks(kind, byKind[kind], slots[kind])
	}
	return nil
}

func (s *weekFigures) addKindChecks(kind fact.Kind, c analytics.PrefixChecks, slots *slotCount) {
	key := string(kind)
	made := number(c.Passed + c.Failed)
	summary := KindChecks{Kind: kind, Passed: int(c.Passed), Failed: int(c.Failed)}
	s.add(checks, key, "passed", number(c.Passed), made)
	s.add(checks, key, "failed", number(c.Failed), made)
	missed := s.add(checks, key, "missed", nil, nil)
	if slots != nil {
		summary.Missed = &slots.missed
		missed.Value = number(slots.missed)
		missed.Denominator = number(slots.expected)
	}
	s.checks = append(s.checks, summary)
	for i, metric := range []string{"p50_ms", "p95_ms"} {
		if figure := s.add(latency, key, metric, nil, number(c.Timed)); c.Timed > 0 {
			figure.Value = number(c.Latencies[i])
		}
	}
	if kind == fact.X402Service || c.Challenges > 0 {
		s.add(challenges, key, "replies_402", countIf(*made > 0, c.Challenges), made)
		s.add(challenges, key, "valid", countIf(*made > 0, c.GoodChallenges), number(c.Challenges))
		s.add(challenges, key, "invalid", countIf(*made > 0, c.Challenges-c.GoodChallenges), number(c.Challenges))
	}
}

type slotCount struct{ expected, missed int }

// slotsByKind has no entry for a kind without any schedule.
func (s *weekFigures) slotsByKind(ctx context.Context) (map[fact.Kind]*slotCount, error) {
	counts := map[fact.Kind]*slotCount{}
	reach := clickhouse.Span{Start: fact.Monthly.SlotStart(s.week.Start), End: s.week.End()} // the longest slot that can end in the week
	err := s.market.Deriver.Store.Analytics.EachCoverage(ctx, reach, func(c analytics.Coverage) {
		kind := c.Entity.Kind()
		if counts[kind] == nil {
			counts[kind] = &slotCount{}
		}
		counts[kind].add(c, s.week)
	})
	return counts, err
}

// add counts the slots that end in the week, and had one interval in force from their start to their end.
func (n *slotCount) add(c analytics.Coverage, week Week) {
	hours := make(map[int64]uint32, len(c.Days))
	for i, day := range c.Days {
		hours[day.Unix()] = c.Hours[i]
	}
	for i, next := 0, 0; i < len(c.Times); i = next {
		for next < len(c.Times) && c.Intervals[next] == c.Intervals[i] {
			next++
		}
		interval := fact.Interval(c.Intervals[i])
		until := week.End()
		if next < len(c.Times) {
			until = c.Times[next]
		}
		start := interval.SlotStart(week.Start)
		if start.Before(c.Times[i]) {
			start = interval.AddSlots(c.Times[i].Add(-time.Millisecond), 1)
		}
		for end := interval.AddSlots(start, 1); interval != fact.Never && !end.After(until); start, end = end, interval.AddSlots(end, 1) {
			n.expected++
			if !probedWithin(hours, start, end) {
				n.missed++
			}
		}
	}
}

func probedWithin(hours map[int64]uint32, start, end time.Time) bool {
	if end.Sub(start) == time.Hour {
		return hours[fact.Daily.SlotStart(start).Unix()]&(1<<start.Hour()) != 0
	}
	for day := start; day.Before(end); day = day.AddDate(0, 0, 1) {
		if hours[day.Unix()] != 0 {
			return true
		}
	}
	return false
}

func (s *weekFigures) addServices() {
	for _, kind := range measuredKinds {
		var present, fresh, former, gone int
		health := map[entity.Health]int{}
		for _, state := range s.after.services {
			if class := state.class.Value(); class.kind == kind && class.present {
				present++
				fresh += oneIf(class.fresh)
				health[class.health]++
			}
		}
		for hash, state := range s.before.services {
			if class := state.class.Value(); class.kind == kind && class.present {
				now, _ := s.after.service(hash)
				former++
				gone += oneIf(!now.present)
			}
		}
		s.add(services, string(kind), "new", number(fresh), number(present))
		s.add(services, string(kind), "gone", number(gone), number(former))
		known := present == 0 || health[entity.Passing]+health[entity.Failing] > 0
		s.add(services, string(kind), "working", countIf(known, health[entity.Passing]), number(present))
		s.add(services, string(kind), "failing", countIf(known, health[entity.Failing]), number(present))
		s.add(services, string(kind), "stale", number(health[entity.Stale]), number(present))
		s.add(services, string(kind), "unchecked", number(health[entity.Unchecked]), number(present))
		if health[entity.NoVerdict] > 0 {
			s.add(services, string(kind), "no_verdict", number(health[entity.NoVerdict]), number(present))
		}
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

type providerChecks struct {
	checks, failed     uint64
	services, affected int
	longestSeconds     int64
}

// addOutages leaves out services that never worked, which would otherwise fill the list every week.
func (s *weekFigures) addOutages(ctx context.Context) error {
	s.providers = map[string]*providerChecks{}
	return s.market.Deriver.Store.Analytics.ChecksByService(ctx, s.week.span(), func(c analytics.ServiceChecks) {
		if !c.Worked {
			return
		}
		_, provider := s.after.service(c.Entity.Hash())
		name := cmp.Or(provider, string(c.Entity))
		if s.providers[name] == nil {
			s.providers[name] = &providerChecks{}
		}
		p := s.providers[name]
		p.checks += c.Checks
		p.failed += c.Failed
		p.longestSeconds = max(p.longestSeconds, c.LongestOutage)
		p.services++
		p.affected += oneIf(c.Failed > 0)
	})
}

func (p *providerChecks) figures(name string) []Figure {
	var s weekFigures
	s.add(outages, name, "failed_checks", number(p.failed), number(p.checks))
	s.add(outages, name, "services_affected", number(p.affected), number(p.services))
	s.add(outages, name, "longest_hours", new(math.Round(float64(p.longestSeconds)/36)/100), new(weekLength.Hours()))
	return s.figures
}

func (s *weekFigures) largestOutages(then *weekFigures) []Figure {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(s.providers)), func(name string) bool { return s.providers[name].failed == 0 })
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.providers[b].failed, s.providers[a].failed), cmp.Compare(a, b))
	})
	var figures []Figure
	for _, name := range names[:min(len(names), listed)] {
		own := s.providers[name].figures(name)
		if before := then.providers[name]; before != nil {
			for i, f := range before.figures(name) {
				own[i].Previous = f.Value
			}
		}
		figures = append(figures, own...)
	}
	return figures
}

var termsChanges = []fact.TermsChange{
	fact.PriceChanged, fact.NetworkAdded, fact.NetworkRemoved, fact.TokenChanged, fact.RecipientChanged, fact.SchemeChanged, fact.VersionChanged,
}

func (s *weekFigures) addCounts(ctx context.Context) (err error) {
	s.counts, err = s.market.Deriver.Store.Analytics.SpanCounts(ctx, s.week.span())
	addTallies(s, terms, "changes", analytics.TallyTerms, analytics.TallyTracked, termsChanges, s.gaps.observedDays[fact.X402Service] > 0 && s.counts[analytics.Tally{Of: analytics.TallyTracked}] > 0)
	addTallies(s, documents, "changes", analytics.TallyDocuments, analytics.TallyRead, fact.ChangeLabels, s.counts[analytics.Tally{Of: analytics.TallyRead}] > 0)
	addTallies(s, evidence, "records", analytics.TallyEvidence, analytics.TallyEvidence, fact.EvidenceTypes, true)
	return err
}

func addTallies[Label ~string](s *weekFigures, section Section, metric, of, outOf string, labels []Label, observed bool) {
	for _, label := range append([]Label{""}, labels...) {
		count := s.counts[analytics.Tally{Of: of, Label: string(label)}]
		s.add(section, cmp.Or(string(label), total), metric, countIf(observed, count), number(s.counts[analytics.Tally{Of: outOf}]))
	}
}
