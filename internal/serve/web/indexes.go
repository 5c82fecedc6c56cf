package web

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// maxNames is the most ids that entitiesById takes.
const maxNames = 500

func loadIndexes(p *page) error {
	p.Title = "Indexes"
	err := p.ask("indexes", nil)
	for i := range p.Indexes {
		p.Indexes[i].sortMembers()
	}
	return err
}

func loadIndex(p *page) error {
	weeks, err := strconv.Atoi(cmp.Or(p.Param("weeks"), "4"))
	if err != nil {
		return badInput("The number of weeks must be a whole number.")
	}
	if err := p.ask("index", variables{"id": p.request.PathValue("id"), "weeks": weeks}); err != nil {
		return err
	}
	if p.Index == nil {
		return notFound("There is no such index.")
	}
	p.Title = p.Index.ID
	p.Index.sortMembers()
	var moved []string
	for _, r := range p.Index.Rebalances {
		moved = slices.Concat(moved, idInText.FindAllString(r.Narrative, -1), r.Came, r.Left)
	}
	return p.askNames(moved)
}

// sortMembers puts the highest score at the moment viewed first.
func (x *index) sortMembers() {
	score := func(m member) number { return *cmp.Or(m.Entity.Score.Value, new(number(-1))) }
	slices.SortStableFunc(x.Members, func(a, b member) int { return cmp.Compare(score(b), score(a)) })
}

// AllMoves has no explanations for a rebalance that was logged without them.
func (r rebalance) AllMoves() []indexMove {
	moves := r.Moves
	if len(moves) == 0 {
		for i, id := range slices.Concat(r.Came, r.Left) {
			moves = append(moves, indexMove{EntityID: id, Came: i < len(r.Came)})
		}
	}
	return moves
}

// askNames lets NameOf spell the first of some ids.
func (p *page) askNames(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	err := p.ask("names", variables{"ids": ids[:min(len(ids), maxNames)]})
	p.EntitiesByID = slices.DeleteFunc(p.EntitiesByID, func(e *entity) bool { return e == nil })
	return err
}

// NameOf is the id itself for an entity that is no longer known by it.
func (p *page) NameOf(id string) string {
	if i := slices.IndexFunc(p.EntitiesByID, func(e *entity) bool { return e.ID == id }); i >= 0 {
		return p.EntitiesByID[i].Title()
	}
	return id
}

var idInText = regexp.MustCompile(`\b(github|model|npm|pypi|hf|app):[^\s,]*[^\s,.]`)

// Named puts names in place of the ids in a frozen text.
func (p *page) Named(text string) string { return idInText.ReplaceAllStringFunc(text, p.NameOf) }
