package web

import "slices"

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
