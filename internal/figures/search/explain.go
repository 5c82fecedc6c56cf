package search

import (
	"cmp"
	"slices"

	"assay/internal/domain/entity"
)

// Field is a place where a word can match, spelled as the API spells it.
type Field string

// fieldNames are in the order of a fieldSet's bits.
var fieldNames = []Field{"NAME", "DESCRIPTION", "TAGS", "TASKS", "PROVIDER", "TOOLS"}

// Explanation says why an entity was found.
type Explanation struct {
	Words  []string // of the text, as they were typed
	Fields []Field
	Tool   string // the name of the tool that fits best, or empty
}

const nowhere = -1

// breakdown is one entity's points by concept, before its prior.
type breakdown struct {
	points []float32
	fields fieldSet
	tool   int // among the entity's tools, or nowhere
}

func from(list []posting, unit uint32) []posting {
	i, _ := slices.BinarySearchFunc(list, unit, func(p posting, unit uint32) int { return cmp.Compare(p.unit, unit) })
	return list[i:]
}

func (q *query) breakdownOf(slot int32) breakdown {
	unit := uint32(slot % blockSlots)
	p := q.blocks[slot/blockSlots].segmentOf(unit)
	b := breakdown{points: make([]float32, len(q.concepts)), tool: nowhere}
	first, end := p.toolsOf(unit)
	type toolHit struct {
		concept int
		tool    uint32
		points  float32
	}
	var hits []toolHit
	for i, c := range q.concepts {
		for _, t := range c.terms {
			list := p.of(t.term)
			own := from(list.entities, unit)
			if len(own) == 0 || own[0].unit != unit {
				continue
			}
			b.points[i] = max(b.points[i], points(t, own[0]))
			b.fields |= own[0].fields
			for _, posting := range from(list.tools, first) {
				if posting.unit >= end {
					break
				}
				hits = append(hits, toolHit{i, posting.unit - first, points(t, posting)})
			}
		}
	}
	if hits == nil {
		return b
	}
	concepts := len(q.concepts)
	byTool, sums := make([]float32, int(end-first)*concepts), make([]float32, end-first)
	for _, hit := range hits {
		best := &byTool[int(hit.tool)*concepts+hit.concept]
		sums[hit.tool] += max(0, hit.points-*best)
		*best = max(*best, hit.points)
	}
	b.tool = slices.Index(sums, slices.Max(sums))
	for i := range b.points {
		b.points[i] += toolWeight * byTool[b.tool*concepts+i]
	}
	return b
}

// Explain takes an entity of the last Page.
func (r *Results) Explain(e *entity.Entity) Explanation {
	q := r.query
	b := q.breakdownOf(r.slots[e.ID])
	var why Explanation
	for bit, name := range fieldNames {
		if b.fields&(1<<bit) != 0 {
			why.Fields = append(why.Fields, name)
		}
	}
	for i, c := range q.concepts {
		if b.points[i] > 0 && c.word != "" && !slices.Contains(why.Words, c.word) {
			why.Words = append(why.Words, c.word)
		}
	}
	if b.tool != nowhere {
		why.Tool = e.ToolSummaries()[b.tool].Name
	}
	return why
}
