package search

import (
	"math"
	"math/bits"
)

// bag gathers the terms of one entity or tool.
type bag struct {
	places  map[string]int
	entries []bagEntry
	tools   int // how many the entity has
}

type bagEntry struct {
	term    string
	fields  fieldSet
	weights [8]float32 // the greatest in each field
	tools   int        // how many of the entity's tools have the term
}

func (b *bag) entryOf(term string) *bagEntry {
	place, found := b.places[term]
	if !found {
		if b.places == nil {
			b.places = map[string]int{}
		}
		place = len(b.entries)
		b.places[term] = place
		b.entries = append(b.entries, bagEntry{term: term})
	}
	return &b.entries[place]
}

func (b *bag) add(term string, in fieldSet, weight float32) {
	if term == "" {
		return
	}
	entry, i := b.entryOf(term), bits.TrailingZeros8(uint8(in))
	entry.fields |= in
	entry.weights[i] = max(entry.weights[i], weight)
}

// drain gives each term's posting, and leaves the bag empty.
func (b *bag) drain(unit uint32, take func(string, posting)) {
	for _, entry := range b.entries {
		var frequency float32
		for _, weight := range entry.weights {
			frequency += weight
		}
		if entry.tools > 0 {
			frequency += allToolsWeight * float32(math.Sqrt(float64(entry.tools)/float64(b.tools)))
			entry.fields |= inTools
		}
		take(entry.term, posting{unit, uint16(impactScale * frequency * (saturation + 1) / (frequency + saturation)), entry.fields})
		delete(b.places, entry.term)
	}
	b.entries = b.entries[:0]
}
