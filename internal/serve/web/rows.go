package web

import (
	"slices"
	"strings"
)

// Title is the name, with the id where the page has another of that name.
func (e *entity) Title() string {
	if e.sharesName {
		return e.name() + " (" + e.ID + ")"
	}
	return e.name()
}

// name is the id without its prefix where no listing gave one.
func (e *entity) name() string {
	if e.Name != e.ID {
		return e.Name
	}
	_, name, _ := strings.Cut(e.ID, ":")
	return strings.TrimPrefix(name, "https://")
}

func (p *page) tellNamesApart() {
	first := map[string]string{}
	shared := map[string]bool{}
	listed := p.listed()
	for _, e := range listed {
		name := strings.ToLower(e.name())
		if id, seen := first[name]; seen && id != e.ID {
			shared[name] = true
		}
		first[name] = e.ID
	}
	for _, e := range listed {
		e.sharesName = shared[strings.ToLower(e.name())]
	}
}

// listed are the entities that the page shows side by side.
func (r *reply) listed() []*entity {
	listed := slices.Clone(r.EntitiesByID)
	for _, c := range []*connection{r.Entities, r.Failing, r.Applications} {
		for i := 0; c != nil && i < len(c.Nodes); i++ {
			listed = append(listed, &c.Nodes[i])
		}
	}
	for i := 0; r.Leaderboard != nil && i < len(r.Leaderboard.Nodes); i++ {
		listed = append(listed, &r.Leaderboard.Nodes[i].Entity)
	}
	for i := 0; r.Groups != nil && i < len(r.Groups.Nodes); i++ {
		if e := r.Groups.Nodes[i].Entity; e != nil {
			listed = append(listed, e)
		}
	}
	for i := range r.Monitors {
		listed = append(listed, &r.Monitors[i].Entity)
	}
	for i := range r.Movers {
		listed = append(listed, &r.Movers[i].Entity)
	}
	for i := range r.Alternatives {
		listed = append(listed, &r.Alternatives[i].Entity)
	}
	for i := 0; r.Index != nil && i < len(r.Index.Members); i++ {
		listed = append(listed, &r.Index.Members[i].Entity)
	}
	for i := 0; r.Task != nil && i < len(r.Task.Groups); i++ {
		for j := range r.Task.Groups[i].Matches {
			listed = append(listed, &r.Task.Groups[i].Matches[j].Entity)
		}
	}
	return listed
}

// label is a few words with a tone.
type label struct{ Label, Tone string }

// Basis says what a row rests on, and what should give its reader pause.
func (e *entity) Basis() (labels []label) {
	add := func(applies bool, text, tone string) {
		if applies {
			labels = append(labels, label{text, tone})
		}
	}
	has := func(evidence word) bool { return slices.Contains(e.EvidenceTypes, evidence) }
	add(has("TASK_FAILED"), "Failed a task", "bad")
	add(has("TASK_PASSED"), "Passed a task", "good")
	add(has("TASK_INCOMPLETE"), "Task incomplete", "warn")
	add(labels == nil && has("CONNECTION_CHECKED"), "Connected", "plain")
	add(labels == nil && has("THIRD_PARTY_BENCHMARK"), "Tested elsewhere", "plain")
	add(labels == nil && has("VENDOR_REPORTED"), "Vendor reported", "plain")
	add(labels == nil && e.Score == nil && has("PUBLISHER_DOCUMENTED"), "Documented only", "plain")
	add(e.Score != nil && len(e.Score.Flags) > 0, "Flagged", "warn")
	add(e.Service.optedOut(), "Opted out", "warn")
	add(e.Status == "DEPRECATED", "Deprecated", "warn")
	return labels
}
