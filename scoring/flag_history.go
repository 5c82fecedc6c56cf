package scoring

import (
	"slices"
	"time"
)

// FlagEpisode is an unbroken time during which one rule fired. Its reason is the one it began with.
type FlagEpisode struct {
	Flag
	RaisedAt  time.Time
	ClearedAt *time.Time // nil while it stands
}

// FlagHistory lists the episodes that began at or before t, oldest first.
// It needs every reading of the signals that FlagRules name, and their witnesses.
func FlagHistory(readings Readings, t time.Time) []FlagEpisode {
	var episodes []FlagEpisode
	standing := map[string]int{} // by rule, the episode's index
	for moment := readings.NextChange(time.Time{}); !moment.IsZero() && !moment.After(t); moment = readings.NextChange(moment) {
		flags := Flags(readings, moment)
		for rule, i := range standing {
			if !slices.ContainsFunc(flags, func(f Flag) bool { return f.Rule == rule }) {
				episodes[i].ClearedAt = new(moment)
				delete(standing, rule)
			}
		}
		for _, flag := range flags {
			if _, stands := standing[flag.Rule]; !stands {
				standing[flag.Rule] = len(episodes)
				episodes = append(episodes, FlagEpisode{Flag: flag, RaisedAt: moment})
			}
		}
	}
	return episodes
}
