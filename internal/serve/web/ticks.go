package web

import (
	"fmt"
	"net/url"
	"slices"
)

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
