package scoring

import (
	"fmt"
	"slices"
	"time"
)

// Flag says that a signal moved in a way that another signal does not bear out.
type Flag struct {
	Rule     string
	Reason   string
	Excludes []string // the signals left out, while the flag stands, of each pillar that does not rise without them
}

func flagged(flags []Flag, signal string) bool {
	return slices.ContainsFunc(flags, func(f Flag) bool { return slices.Contains(f.Excludes, signal) })
}

// FlagRule fires when Signal is at least Least, and at least Factor times what it was a day before,
// while Witness is below WitnessLimit, or zero if that limit is zero.
type FlagRule struct {
	Name         string
	Signal       string
	Least        float64
	Factor       float64
	Witness      string
	WitnessLimit float64
	Excludes     []string

	// Neutral, because the owner may be the victim. It takes the value before, the value now and the witness.
	wording string
}

var flagRules = []FlagRule{
	{
		Name: "star_spike_no_contrib_diversity", Signal: "github_stars", Least: 100, Factor: 10,
		Witness: "github_contributors", WitnessLimit: 5, Excludes: []string{"github_stars"},
		wording: "Stars rose from %.0f to %.0f within a day, and the number of contributors is %.0f.",
	},
	{
		Name: "hf_surge_no_github", Signal: "hf_downloads_30d", Least: 1000, Factor: 2,
		Witness: "github_commits_7d", Excludes: []string{"hf_downloads_30d"},
		wording: "Hugging Face downloads rose from %.0f to %.0f within a day, with %.0f commits in 7 days.",
	},
	{
		Name: "coordinated_hn_posting", Signal: "hn_mentions_7d", Least: 10, Factor: 4,
		Witness: "hn_account_age_diversity", WitnessLimit: 0.4, Excludes: []string{"hn_mentions_7d", "hn_points_7d"},
		wording: "Hacker News mentions rose from %.0f to %.0f within a day, from accounts of similar age (diversity %.2f).",
	},
}

// FlagRules lists the rules that raise flags.
func FlagRules() []FlagRule { return slices.Clone(flagRules) }

// flagsAt judges the readings at t. A rule that lacks one of its values does not fire.
func flagsAt(readings Readings, t time.Time) []Flag {
	var raised []Flag
	for _, rule := range flagRules {
		now, hasNow := readings.At(rule.Signal, t)
		if !hasNow || now.Value < rule.Least {
			continue
		}
		before, hasBefore := readings.At(rule.Signal, t.Add(-flagSpan))
		witness, hasWitness := readings.At(rule.Witness, t)
		jumped := now.Value >= rule.Factor*max(before.Value, 1)
		unsupported := witness.Value < rule.WitnessLimit || witness.Value == 0
		if hasBefore && hasWitness && jumped && unsupported {
			reason := fmt.Sprintf(rule.wording, before.Value, now.Value, witness.Value)
			raised = append(raised, Flag{Rule: rule.Name, Reason: reason, Excludes: slices.Clone(rule.Excludes)})
		}
	}
	return raised
}
