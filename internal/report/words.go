package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	decimal "golang.org/x/text/number"

	"assay/internal/fact"
	"assay/internal/store"
)

const headlineCount = 5

var kindNames = map[string]string{
	string(fact.Application): "applications", string(fact.FoundationModel): "models",
	string(fact.MCPServer): "MCP servers", string(fact.X402Service): "x402 services", string(fact.APIService): "API services",
}

var english = message.NewPrinter(language.English)

// written is a figure for people to read.
func written(value *float64) string {
	if value == nil {
		return "–"
	}
	return english.Sprint(decimal.Decimal(*value, decimal.MaxFractionDigits(2)))
}

func (f Figure) outOf() string { return written(f.Value) + " of " + written(f.Denominator) }

func (f Figure) sinceLastWeek() string {
	if f.Previous == nil {
		return "."
	}
	return " (week before: " + written(f.Previous) + ")."
}

// weight is how much of a change a figure is. It grows with the relative change, and slowly with the size,
// so that neither 1 to 3 nor 10,000 to 10,100 leads the report.
func (f Figure) weight() float64 {
	if f.Value == nil {
		return 0
	}
	before := *cmp.Or(f.Previous, new(0.0))
	change := math.Abs(*f.Value - before)
	return change / max(*f.Value, before, 1) * math.Log1p(change)
}

// headline words a figure, or is empty for one that makes none. driver is the figure that follows it.
func headline(f, driver Figure) string {
	kind := kindNames[f.Key]
	sentence := func(format string, args ...any) string { return fmt.Sprintf(format, args...) + f.sinceLastWeek() }
	switch f.Section + " " + f.Metric {
	case "checks failed":
		return sentence("Failed checks of %s: %s", kind, f.outOf())
	case "checks passed":
		return sentence("Passed checks of %s: %s", kind, f.outOf())
	case "latency p95_ms":
		return sentence("The 95th percentile of latency of %s was %s ms", kind, written(f.Value))
	case "payment_challenges invalid":
		return sentence("Payment challenges from %s that held no valid offer: %s", kind, f.outOf())
	case "services new":
		return sentence("New %s: %s", kind, f.outOf())
	case "services gone":
		return sentence("%s %s were deleted or unlisted", f.outOf(), kind)
	case "services working":
		return sentence("%s %s were passing at the week's end", f.outOf(), kind)
	case "outages failed_checks":
		return sentence("%s failed %s checks", f.Key, f.outOf())
	case "movers score":
		return fmt.Sprintf("The score of %s went from %s to %s, mostly through %s.", *f.Note, written(f.Previous), written(f.Value), driver.Metric)
	case "admissions admitted":
		return sentence("Newly admitted %s: %s", kind, written(f.Value))
	case "indexes came":
		return sentence("New members of %s: %s", f.Key, f.outOf())
	}
	if f.Key != total {
		return ""
	}
	return sentence("%s: %s", sections[slices.IndexFunc(sections, func(s Section) bool { return s.ID == f.Section })].Title, written(f.Value))
}

// headlines words the largest changes. Each section has one before any has a second.
func headlines(c Content) []string {
	type candidate struct {
		section, text string
		weight        float64
		round         int
	}
	var all []candidate
	for i, f := range c.Figures {
		weight := f.weight()
		if f.Section == movers.ID && f.Metric == "score" {
			weight = math.Log1p(math.Abs(*f.Value - *f.Previous)) // points are on one scale already
		}
		if text := headline(f, c.Figures[min(i+1, len(c.Figures)-1)]); text != "" && weight > 0 {
			all = append(all, candidate{section: f.Section, text: text, weight: weight})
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

// caveats says what could mislead a reader who compares the two weeks.
func caveats(now, then *sheet) []string {
	notes := []string{}
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	opening := now.before.entities == 0
	note(opening, "Records begin in this week, so everything counts as new and there is no week before to compare with.")
	note(!opening && then.before.entities == 0, "Records began during the week before, so its figures may cover only part of it.")
	sources, methods := additions(now.after.sources, now.before.sources), additions(now.methods, then.methods)
	note(!opening && sources != "", "New sources add entities that may have existed long before: %s.", sources)
	note(!opening && methods != "", "Check methods that were not used the week before may judge differently: %s.", methods)
	for _, f := range now.figures {
		if f.Section == checks.ID && f.Metric == "missed" && f.Value != nil {
			note(*f.Value > 0, "Our own monitoring missed %s due checks of %s. They count as neither passed nor failed.", f.outOf(), kindNames[f.Key])
		}
	}
	failed := map[string]bool{}
	for tally := range now.counts {
		failed[tally.Label] = failed[tally.Label] || tally.Of == store.TallyFailedRuns
	}
	sources = additions(failed, nil)
	note(sources != "", "Some reads of these sources failed or ended early, so their news may be late: %s.", sources)
	corrected := now.counts[store.Tally{Of: store.TallyCorrected}]
	note(corrected > 0, "Facts of this week that were corrected or retracted: %d. The figures use the corrections.", corrected)
	return notes
}

func additions[Name ~string](now, before map[Name]bool) string {
	var added []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if name != "" && now[name] && !before[name] {
			added = append(added, string(name))
		}
	}
	return strings.Join(added, ", ")
}
