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
	for _, moment := range flagMoments(readings, t) {
		flags := flagsAt(readings, moment)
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

// flagMoments are the times up to t at which a flag can change: a reading starts or stops counting, as now or as before.
func flagMoments(readings Readings, t time.Time) []time.Time {
	var moments []time.Time
	for signal, series := range readings {
		for i, reading := range series {
			moments = append(moments, reading.At, reading.At.Add(flagSpan))
			if expiry := reading.At.Add(signalsByName[signal].MaxAge); i == len(series)-1 || expiry.Before(series[i+1].At) {
				moments = append(moments, expiry, expiry.Add(flagSpan))
			}
		}
	}
	moments = slices.DeleteFunc(moments, func(moment time.Time) bool { return moment.After(t) })
	slices.SortFunc(moments, time.Time.Compare)
	return slices.CompactFunc(moments, time.Time.Equal)
}
