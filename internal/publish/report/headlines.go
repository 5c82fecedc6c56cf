package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/domain/fact"
)

const (
	headlineCount = 5
	// leastFailures make a provider's outage news.
	leastFailures = 3
	// Below these relative changes a figure is no news. Counts of events and latencies wander more than the share that works.
	leastChange, leastChangeOfWorking = 0.2, 0.05
)

// headline is a change in words. One without weight is not shown.
type headline struct {
	text   string
	weight float64
}

// weightOf grows with the relative change, and slowly with the size, so that neither 1 to 3 nor 10,000 to 10,100 leads the report.
func weightOf(value, expected, least float64) float64 {
	change := math.Abs(value - expected)
	relative := change / max(value, expected, 1)
	if relative < least {
		return 0
	}
	return relative * math.Log1p(change)
}

// comparison words the changes from one week to the next.
type comparison struct{ now, then *weekFigures }

// share words a part of what was observed. It compares shares, so that checking more or less is no change.
func (c comparison) share(f, before Figure, format string) headline {
	kind := fact.Kind(f.Key)
	if !f.observed() || c.now.gaps.observedDays[kind] == 0 {
		return headline{}
	}
	text, least := fmt.Sprintf(format, kindNames[f.Key], f.outOf()), leastChange
	if f.Metric == "working" {
		least = leastChangeOfWorking
	}
	switch {
	case c.now.opening():
		return headline{text + ".", weightOf(*f.Value, 0, least)}
	case !before.observed() || c.then.gaps.observedDays[kind] == 0:
		return headline{}
	}
	return headline{text + " (week before: " + before.outOf() + ").", weightOf(*f.Value, *before.Value / *before.Denominator * *f.Denominator, least)}
}

func (f Figure) observed() bool { return f.Value != nil && f.Denominator != nil && *f.Denominator > 0 }

// working is out of the services whose health is known.
func (s *weekFigures) working(kind string) Figure {
	f := s.find(services.ID, kind, "working")
	if f.Value != nil {
		f.Denominator = new(*f.Value + *s.find(services.ID, kind, "failing").Value)
	}
	return f
}

// events words a count of things that happened. None is no news, since it may be that nobody looked.
func events(f Figure, format string, args ...any) headline {
	if f.Value == nil || *f.Value == 0 {
		return headline{}
	}
	return headline{fmt.Sprintf(format, args...) + f.sinceLastWeek(), weightOf(*f.Value, *cmp.Or(f.Previous, new(0.0)), leastChange)}
}

// headlineOf words a figure. driver is the figure that follows it.
func (c comparison) headlineOf(f, driver Figure) headline {
	kind := kindNames[f.Key]
	before := c.then.find(f.Section, f.Key, f.Metric)
	switch f.Section + " " + f.Metric {
	case "checks failed":
		return c.share(f, before, "Failed checks of %s: %s")
	case "checks passed":
		if !c.now.opening() {
			return headline{} // the change in the failed ones says the same
		}
		return c.share(f, before, "Passed checks of %s: %s")
	case "latency p95_ms":
		if f.Previous == nil && !c.now.opening() {
			return headline{}
		}
		return events(f, "The 95th percentile of latency of %s was %s ms", kind, written(f.Value))
	case "payment_challenges invalid":
		return c.share(f, before, "Payment challenges from %s that held no valid offer: %s")
	case "services new":
		return events(f, "New %s: %s", kind, f.outOf())
	case "services gone":
		return events(f, "%s %s were deleted or unlisted", f.outOf(), kind)
	case "services working":
		return c.share(c.now.working(f.Key), c.then.working(f.Key), "%[2]s recently checked %[1]s were passing at the week's end")
	case "outages failed_checks":
		if *f.Value < leastFailures {
			return headline{}
		}
		h := events(f, "%s failed %s checks", f.Key, f.outOf())
		if longest := c.now.find(f.Section, f.Key, "longest_hours").Value; longest != nil && *longest >= 1 {
			h.text += " Its longest outage lasted " + written(new(math.Round(*longest))) + " h."
		}
		return h
	case "incidents opened":
		return events(f, "Incidents of %s that began: %s", kind, written(f.Value))
	case "movers score":
		text := fmt.Sprintf("The score of %s went from %s to %s. %s", *f.Note, written(f.Previous), written(f.Value), *driver.Note)
		return headline{text, math.Log1p(math.Abs(*f.Value - *f.Previous))} // points are on one scale already
	case "admissions admitted":
		return events(f, "Newly admitted %s: %s", kind, written(f.Value))
	case "indexes came":
		if !c.turnoverMeasured(f.Key) {
			return headline{}
		}
		return events(f, "New members of %s: %s", f.Key, f.outOf())
	}
	if f.Key != total || f.Section == evidence.ID { // new evidence is Assay's own work, and no event
		return headline{}
	}
	return events(f, "%s: %s", sections[slices.IndexFunc(sections, func(s Section) bool { return s.ID == f.Section })].Title, written(f.Value))
}

// turnoverMeasured is false if an index had no members before, or a gap in the week before its rebalance moved one that came or left.
func (c comparison) turnoverMeasured(index string) bool {
	gapped := func(id string) bool { return c.then.gaps.unmeasured[fact.ID(id)] || c.then.gaps.expired[fact.ID(id)] }
	return c.then.find(indexes.ID, index, "came").observed() && !slices.ContainsFunc(c.now.gaps.turnover[index], gapped)
}

// headlines words the largest changes. Each section has one before any has a second.
func headlines(figures []Figure, now, then *weekFigures) []string {
	type candidate struct {
		headline
		section string
		round   int
	}
	var all []candidate
	for i, f := range figures {
		if h := (comparison{now, then}).headlineOf(f, figures[min(i+1, len(figures)-1)]); h.weight > 0 {
			all = append(all, candidate{headline: h, section: f.Section})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.weight, a.weight) })
	turns := map[string]int{}
	for i := range all {
		all[i].round = turns[all[i].section]
		turns[all[i].section]++
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.round - b.round })
	texts := []string{}
	for _, chosen := range all[:min(len(all), headlineCount)] {
		texts = append(texts, chosen.text)
	}
	return texts
}
