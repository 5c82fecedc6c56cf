package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/shopspring/decimal"

	"assay/internal/domain/fact"
)

// Cohort is the conditions under which runs can be compared.
type Cohort struct {
	Fixture        string
	FixtureVersion string
	Environment    string
}

// Ranking orders the entities that ran under one set of conditions.
type Ranking struct {
	Cohort
	Entries []Entry
}

// Entry is an entity's standing in a ranking. Entities that nothing tells apart share a rank.
type Entry struct {
	Rank   int
	Latest fact.Evidence // the run that gives the outcome
	Runs   int
	// CostPerCompletion is in USD; nil without spend, without a completion, or if any run was not metered.
	CostPerCompletion *decimal.Decimal
}

// Rank orders this installation's own runs among the records, which must be of one task, not stale, and newest first.
// The outcome of an entity's newest run decides, then its share of cases passed, then cost per completion.
func Rank(records []fact.Evidence) []Ranking {
	cohorts := map[Cohort]map[fact.ID][]fact.Evidence{}
	for _, e := range records {
		run := e.Details.Run
		if !e.Type.IsRun() || e.Origin != fact.OriginFixture || run == nil {
			continue
		}
		cohort := Cohort{run.Fixture, run.FixtureVersion, run.Environment}
		if cohorts[cohort] == nil {
			cohorts[cohort] = map[fact.ID][]fact.Evidence{}
		}
		cohorts[cohort][e.Entity] = append(cohorts[cohort][e.Entity], e)
	}
	var rankings []Ranking
	for cohort, runs := range cohorts {
		rankings = append(rankings, Ranking{cohort, entries(runs)})
	}
	slices.SortFunc(rankings, func(a, b Ranking) int {
		return cmp.Or(cmp.Compare(a.Fixture, b.Fixture), compareVersions(b.FixtureVersion, a.FixtureVersion), cmp.Compare(a.Environment, b.Environment))
	})
	return rankings
}

var digits = regexp.MustCompile(`\d+`)

// compareVersions takes each run of digits as a number, so that 1.10 follows 1.9.
func compareVersions(a, b string) int {
	padded := func(version string) string {
		return digits.ReplaceAllStringFunc(version, func(run string) string { return fmt.Sprintf("%020s", run) })
	}
	return cmp.Or(cmp.Compare(padded(a), padded(b)), cmp.Compare(a, b))
}

func entries(runs map[fact.ID][]fact.Evidence) []Entry {
	var all []Entry
	for _, id := range slices.Sorted(maps.Keys(runs)) {
		all = append(all, Entry{Latest: runs[id][0], Runs: len(runs[id]), CostPerCompletion: costPerCompletion(runs[id])})
	}
	slices.SortStableFunc(all, better)
	for i := range all {
		all[i].Rank = i + 1
		if i > 0 && better(all[i-1], all[i]) == 0 {
			all[i].Rank = all[i-1].Rank
		}
	}
	return all
}

var outcomeOrder = []fact.EvidenceType{fact.TaskPassed, fact.TaskIncomplete, fact.TaskFailed}

func better(a, b Entry) int {
	return cmp.Or(
		cmp.Compare(slices.Index(outcomeOrder, a.Latest.Type), slices.Index(outcomeOrder, b.Latest.Type)),
		cmp.Compare(sharePassed(b.Latest.Details.Run), sharePassed(a.Latest.Details.Run)),
		cheaper(a.CostPerCompletion, b.CostPerCompletion),
	)
}

func sharePassed(run *fact.TaskRun) float64 {
	return float64(run.CasesPassed) / float64(max(run.CasesRun, 1))
}

func cheaper(a, b *decimal.Decimal) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return a.Cmp(*b)
}

func costPerCompletion(runs []fact.Evidence) *decimal.Decimal {
	var spend decimal.Decimal
	var completions int64
	for _, e := range runs {
		metered, err := decimal.NewFromString(e.Details.Run.SpendUSD)
		if err != nil {
			return nil
		}
		spend = spend.Add(metered)
		completions += int64(e.Details.Run.CasesPassed)
	}
	if spend.IsZero() || completions == 0 {
		return nil
	}
	return new(spend.Div(decimal.NewFromInt(completions)))
}
