package web

import (
	"fmt"
	"net/url"
	"slices"
)

const maxCompared = 10

func loadCompare(p *page) error {
	p.Title, p.NoIndex = "Compare", true
	if len(p.Params["id"]) > maxCompared {
		return badInput("At most %d entities can be compared, and %d were chosen.", maxCompared, len(p.Params["id"]))
	}
	if err := p.ask("compare", variables{"ids": append([]string{}, p.Params["id"]...), "text": p.Param("q"), "searching": p.Param("q") != ""}); err != nil {
		return err
	}
	var ids []string
	p.EntitiesByID = slices.DeleteFunc(p.EntitiesByID, func(e *entity) bool {
		if e == nil {
			p.Problem = "An id that is not known at this date was left out."
		}
		if e == nil || slices.Contains(ids, e.ID) {
			return true
		}
		ids = append(ids, e.ID)
		return false
	})
	if p.Params["id"] = ids; len(ids) > 1 {
		p.askHistory("compare-benchmarks", variables{"ids": ids})
	}
	return nil
}

// compared says which rows a comparison needs.
type compared struct {
	Pillars                  []word
	Scored, Measured, Models bool
	MixedKinds, Full         bool
	Names                    map[string]string
}

func (p *page) Compared() compared {
	c := compared{Names: map[string]string{}, Full: len(p.EntitiesByID) >= maxCompared}
	for _, e := range p.EntitiesByID {
		c.Names[e.ID] = e.Title()
		c.Scored, c.Measured, c.Models = c.Scored || e.Score != nil, c.Measured || e.Score == nil, c.Models || e.Kind == "FOUNDATION_MODEL"
		c.MixedKinds = c.MixedKinds || e.Kind != p.EntitiesByID[0].Kind
		if e.Score != nil && len(e.Score.Pillars) > len(c.Pillars) {
			c.Pillars = nil
			for _, pillar := range e.Score.Pillars {
				c.Pillars = append(c.Pillars, pillar.Pillar)
			}
		}
	}
	return c
}

// compareTicked answers a list's Compare button. The ticks are in the address, so that they outlast paging and a change of date.
func (p *page) compareTicked() error {
	asked := p.Param("compare") != ""
	p.Params.Del("compare")
	switch ticked := p.Params["id"]; {
	case len(ticked) > maxCompared:
		p.Problem = fmt.Sprintf("%d are ticked, and at most %d can be compared. Untick %d.", len(ticked), maxCompared, len(ticked)-maxCompared)
	case asked && len(ticked) == 0:
		p.Problem = "Tick the rows that you want to compare."
	case asked:
		return redirect(address("/compare", url.Values{"id": ticked, "date": p.Params["date"]}, nil))
	}
	return nil
}

// TickedElsewhere are the ticks of rows that this page does not show.
func (p *page) TickedElsewhere() []string {
	return slices.DeleteFunc(slices.Clone(p.Params["id"]), func(id string) bool {
		if p.Leaderboard != nil {
			return slices.ContainsFunc(p.Places(), func(n place) bool { return n.Entity.ID == id })
		}
		return slices.ContainsFunc(p.Entities.Nodes, func(e entity) bool { return e.ID == id })
	})
}

// tick is a row's checkbox.
type tick struct {
	ID, Title string
	Ticked    bool
}

func (p *page) Tick(e *entity) tick { return tick{e.ID, e.Title(), p.Has("id", e.ID)} }
