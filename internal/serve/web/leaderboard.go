package web

import (
	"cmp"
	"slices"
	"strings"
)

const (
	placesPerPage = 50
	// maxLeaderboardPages bounds the plot and the order by price, which need every place.
	maxLeaderboardPages = 8
)

type leaderboard struct {
	TotalCount int
	PageInfo   pageInfo
	Nodes      []place
}

type place struct {
	Rank            int
	OnPriceFrontier bool
	Rating          rating
	Entity          entity
}

type rating struct {
	Value, Low, High *number
	Benchmarks       int
}

// loadModels shows the ratings, or the board of scores if the address sorts by one of its columns.
func loadModels(p *page) error {
	p.order = cmp.Or(strings.ToUpper(p.Param("sort")), "RATING")
	if p.order != "RATING" && p.order != "PRICE" {
		p.template = "board"
		return loadBoard("FOUNDATION_MODEL")(p)
	}
	p.Title = "Models"
	filter, err := p.filter()
	if err = cmp.Or(err, p.choose("category", "BenchmarkCategory"), p.compareTicked()); err != nil {
		return err
	}
	kinds := []string{"FOUNDATION_MODEL"}
	filter["kinds"] = kinds
	if err := cmp.Or(p.ask("models", variables{"filter": filter}), p.askPlaces(filter)); err != nil {
		return err
	}
	rated := map[string]bool{}
	for _, place := range p.Leaderboard.Nodes {
		rated[place.Entity.ID] = true
	}
	p.Entities.Nodes = slices.DeleteFunc(p.Entities.Nodes, func(e entity) bool { return rated[e.ID] })
	p.sortPlaces()
	return p.askOtherChoices(filter, kinds)
}

func (p *page) askPlaces(filter variables) error {
	vars := variables{"filter": filter}
	if category := p.Param("category"); category != "" {
		vars["category"] = category
	}
	var places []place
	for range maxLeaderboardPages {
		p.Leaderboard = nil
		if err := p.ask("leaderboard", vars); err != nil {
			return err
		}
		places = append(places, p.Leaderboard.Nodes...)
		if !p.Leaderboard.PageInfo.HasNextPage {
			break
		}
		vars["after"] = p.Leaderboard.PageInfo.EndCursor
	}
	p.Leaderboard.Nodes = places
	return nil
}

// sortPlaces keeps models without a price last, in either direction.
func (p *page) sortPlaces() {
	direction := 1
	if p.Has("reverse", "1") {
		direction = -1
	}
	slices.SortStableFunc(p.Leaderboard.Nodes, func(a, b place) int {
		first, second := a.Entity.UsdPerMillionTokens, b.Entity.UsdPerMillionTokens
		switch {
		case p.order == "RATING":
			return direction * cmp.Compare(a.Rank, b.Rank)
		case first == nil && second == nil:
			return 0
		case first == nil:
			return 1
		case second == nil:
			return -1
		}
		return direction * cmp.Compare(*first, *second)
	})
}

// Places are those on this page.
func (p *page) Places() []place {
	all := p.Leaderboard.Nodes
	start := min(p.offset(), len(all))
	return all[start:min(start+placesPerPage, len(all))]
}

// NextPlaces is the offset of the next page, or 0 at the end.
func (p *page) NextPlaces() int {
	if next := p.offset() + placesPerPage; next < len(p.Leaderboard.Nodes) {
		return next
	}
	return 0
}

// Unrated counts the models that fit the filter and have no place.
func (p *page) Unrated() *number {
	return new(*p.Entities.TotalCount - number(p.Leaderboard.TotalCount))
}

type benchmarkDefinition struct {
	Title, Unit         string
	Direction, Category word
}

// Result spells a score in the benchmark's unit.
func (d benchmarkDefinition) Result(score *number) string {
	switch {
	case score == nil:
		return unknown
	case d.Unit == "fraction":
		return score.spelled("%.1f%%", 100)
	case d.Unit == "percent":
		return score.spelled("%.1f%%", 1)
	}
	return strings.TrimSpace(score.Plain() + " " + d.Unit)
}
