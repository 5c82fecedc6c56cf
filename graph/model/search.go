package model

import "assay/internal/figures/search"

// SearchMatch says why a search found an entity.
type SearchMatch struct {
	Words  []string
	Fields []search.Field
	Tool   *string
}

// FoundBy has the entities of the list that e is in say what matched.
func (e *Entity) FoundBy(results *search.Results) { e.siblings.results = results }

func (e *Entity) Matched() *SearchMatch {
	if e.siblings.results == nil {
		return nil
	}
	why := e.siblings.results.Explain(e.Entity)
	return &SearchMatch{Words: why.Words, Fields: why.Fields, Tool: OrNull(why.Tool)}
}
