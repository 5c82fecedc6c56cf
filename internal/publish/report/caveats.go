package report

import (
	"maps"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/store/analytics"
)

const daysPerWeek = 7

type notes []string

func (n *notes) add(applies bool, format string, args ...any) {
	if applies {
		*n = append(*n, english.Sprintf(format, args...))
	}
}

// caveats says what could mislead a reader who compares the two weeks.
func caveats(now, then *weekFigures) []string {
	n := notes{}
	opening := now.opening()
	n.add(opening, "Records begin in this week, so everything counts as new and there is no week before to compare with.")
	n.add(!opening && then.opening(), "Records began during the week before, so its figures may cover only part of it.")
	for _, kind := range measuredKinds {
		n.addCheckGaps(kind, now, then)
	}
	n.addReadingGaps(now)
	sources := additions(now.after.sources, now.before.sources)
	methods := additions(now.methods, then.methods)
	n.add(!opening && sources != "", "New sources add entities that may have existed long before: %s.", sources)
	n.add(len(then.methods) > 0 && methods != "", "Check methods that were not used the week before may judge differently: %s.", methods)
	failed := map[string]bool{}
	for tally := range now.counts {
		failed[tally.Label] = failed[tally.Label] || tally.Of == analytics.TallyFailedRuns
	}
	sources = additions(failed, nil)
	n.add(sources != "", "Some reads of these sources failed or ended early, so their news may be late: %s.", sources)
	corrected := now.counts[analytics.Tally{Of: analytics.TallyCorrected}]
	n.add(corrected > 0, "Facts of this week that were corrected or retracted: %d. The figures use the corrections.", corrected)
	return n
}

func (n *notes) addCheckGaps(kind fact.Kind, now, then *weekFigures) {
	key := string(kind)
	days := now.gaps.observedDays[kind]
	name := kindNames[key]
	missed := now.find(checks.ID, key, "missed")
	unchecked := now.find(services.ID, key, "unchecked")
	stale := now.find(services.ID, key, "stale")
	n.add(unchecked.observed() && days == 0, "No checks of %s were made this week, so how they did in it is unknown.", name)
	// With a schedule, the missed checks say more.
	n.add(days > 0 && days < daysPerWeek && missed.Value == nil, "Checks of %s were made on only %d of the 7 days.", name, days)
	n.add(missed.Value != nil && *missed.Value > 0, "Our own monitoring missed %s due checks of %s. They count as neither passed nor failed.", missed.outOf(), name)
	n.add(days > 0 && !now.opening() && then.gaps.observedDays[kind] == 0, "No checks of %s were made the week before, so there is nothing to compare them with.", name)
	n.add(*unchecked.Value > 0, "%s %s had never been checked by the week's end. They count as neither working nor failing.", unchecked.outOf(), name)
	n.add(*stale.Value > 0, "%s %s had no recent check at the week's end. They count as neither working nor failing.", stale.outOf(), name)
}

func (n *notes) addReadingGaps(now *weekFigures) {
	for _, kind := range []fact.Kind{fact.Application, fact.FoundationModel} {
		name := kindNames[string(kind)]
		days := now.gaps.observedDays[kind]
		n.add(now.gaps.scoredKinds[kind] && days == 0, "No signals of %s were read this week, so their scores rest on older readings or on benchmarks alone.", name)
		n.add(days > 0 && days < daysPerWeek, "Signals of %s were read on only %d of the 7 days.", name, days)
	}
	expired := len(now.gaps.expired)
	unmeasured := len(now.gaps.unmeasured)
	n.add(expired > 0, "Scores that became unknown because their readings expired: %d.", expired)
	n.add(unmeasured > 0, "Scores that moved mostly because readings began, expired or were not renewed: %d. They are not among the movers.", unmeasured)
	for _, index := range slices.Sorted(maps.Keys(now.gaps.unrated)) {
		unrated := now.gaps.unrated[index]
		n.add(unrated > 0 && now.find(indexes.ID, index, "value").Value != nil, "Members of %s without a score at the week's end: %d. They lower its value.", index, unrated)
	}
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
