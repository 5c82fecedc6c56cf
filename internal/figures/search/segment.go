package search

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/terms"
)

// fieldSet is a set of the places where a term stands.
type fieldSet uint8

// The fields.
const (
	inName fieldSet = 1 << iota
	inDescription
	inTags
	inTasks
	inProvider
	inTools
)

// The constants of BM25. The usual lengths are fixed, so that a term's weight in an entity depends on no other entity.
const (
	saturation   = 1.2
	lengthEffect = 0.75
)

// field is how much a term counts in one place. It counts once there however often it is repeated, and every word makes the field longer.
type field struct {
	in                  fieldSet
	weight, usualLength float32
}

var (
	nameField            = field{inName, 2, 4}
	descriptionField     = field{inDescription, 1, 20}
	tagsField            = field{inTags, 0.5, 8}
	tasksField           = field{inTasks, 0.5, 6}
	providerField        = field{inProvider, 0.7, 3}
	toolNameField        = field{inTools, 1.5, 3}
	toolDescriptionField = field{inTools, 1, 20}
)

const (
	// partWeight is for the git of GitHub. In a name or a tool's name the parts are the words, and count fully.
	partWeight = 0.3
	// allToolsWeight is what a term adds to the entity itself if all of its tools have it, which is as much as in its description.
	allToolsWeight = 1
	// taskMark and idMark begin the terms that stand for a whole task or id. No word has them.
	taskMark, idMark = "#", "@"
)

type posting struct {
	unit   uint32 // an entity's place in its block, or a tool's number in the segment
	impact uint16 // the term's BM25 weight there, before its rarity counts, in 1/impactScale
	fields fieldSet
}

const impactScale = 10_000

// postings are in order of unit. An entity has one for each term of its tools too.
type postings struct{ entities, tools []posting }

// segment is an inverted index of some entities. It never changes, and the zero value is empty.
// Most terms are one entity's own id or name, so only their hashes are kept.
type segment struct {
	terms     []termHash // sorted
	spans     []span     // for each term
	postings  []posting  // of all terms in one piece, which the garbage collector need not look into
	words     []string   // the terms of letters alone, sorted, among which a misspelt one is looked for
	toolOwner []uint32   // the unit of each tool's entity, rising
	units     int        // one more than the last entity's
}

type termHash uint64

// termSeed is unknown outside the process, so nobody can write a term that counts as another.
var termSeed = maphash.MakeSeed()

func hashOf(term string) termHash { return termHash(maphash.String(termSeed, term)) }

// span is where a term's postings lie: those of entities from the end of the span before, and those of tools from middle.
type span struct{ middle, end uint32 }

func (s *segment) of(term termHash) postings {
	i, found := slices.BinarySearch(s.terms, term)
	if !found {
		return postings{}
	}
	var start uint32
	if i > 0 {
		start = s.spans[i-1].end
	}
	at := s.spans[i]
	return postings{s.postings[start:at.middle], s.postings[at.middle:at.end]}
}

// toolsOf gives the numbers of an entity's tools.
func (s *segment) toolsOf(unit uint32) (first, end uint32) {
	from, _ := slices.BinarySearch(s.toolOwner, unit)
	until, _ := slices.BinarySearch(s.toolOwner, unit+1)
	return uint32(from), uint32(until)
}

func (b *builder) segment() segment {
	s := segment{toolOwner: slices.Clone(b.toolOwner), terms: slices.Sorted(maps.Keys(b.lists)), words: b.words, units: b.units}
	size := 0
	for _, list := range b.lists {
		size += len(list.entities) + len(list.tools)
	}
	s.terms, s.spans, s.postings = slices.Clone(s.terms), make([]span, len(s.terms)), make([]posting, 0, size)
	for i, term := range s.terms {
		list := b.lists[term]
		s.postings = append(append(s.postings, list.entities...), list.tools...)
		s.spans[i] = span{uint32(len(s.postings) - len(list.tools)), uint32(len(s.postings))}
	}
	slices.Sort(s.words)
	return s
}

func isWord(term string) bool {
	return !strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' })
}

type builder struct {
	lists        map[termHash]*postings
	words        []string
	toolOwner    []uint32
	units        int
	reader       terms.Reader
	own, oneTool bag
}

func newBuilder() *builder { return &builder{lists: map[termHash]*postings{}} }

// add takes rising units, and leaves out a row that is nil or not shown.
func (b *builder) add(unit uint32, r *row.Row) {
	if ifShown(r) != nil {
		b.addEntity(unit, r.Entity())
		b.units = int(unit) + 1
	}
}

func (b *builder) addEntity(unit uint32, e *entity.Entity) {
	name := entity.OwnName(e.ID)
	b.read(&b.own, nameField, name)
	b.read(&b.own, nameField, e.Title())
	b.read(&b.own, descriptionField, e.Description)
	b.read(&b.own, descriptionField, e.UnshownText)
	b.read(&b.own, providerField, ownerOf(e))
	b.read(&b.own, tagsField, tagWords(e.Tags))
	var tasks []string
	for _, match := range e.Known().Matches {
		tasks = append(tasks, match.Task)
		weight := float32(1)
		if match.Action != "" { // one tool among many does it
			weight = 0.5
		}
		b.own.add(taskMark+match.Task, inTasks, weight)
	}
	b.read(&b.own, tasksField, strings.Join(tasks, " "))
	for _, id := range e.StoredIDs() {
		b.own.add(idTerm(id.Name()), inName, 1)
		b.own.add(terms.Key(entity.OwnName(id)), inName, 1)
	}
	for _, alias := range e.Aliases {
		b.read(&b.own, providerField, entity.OwnName(alias))
	}
	b.own.add(terms.Key(e.Title()), inName, 1)
	b.addTools(unit, e)
	b.own.drain(unit, func(term string, p posting) {
		list := b.listOf(term)
		list.entities = append(list.entities, p)
	})
}

func (b *builder) addTools(owner uint32, e *entity.Entity) {
	tools := e.ToolSummaries()
	for _, t := range tools {
		b.read(&b.oneTool, toolNameField, t.Name)
		b.read(&b.oneTool, toolDescriptionField, t.Description)
		b.oneTool.drain(uint32(len(b.toolOwner)), func(term string, p posting) {
			list := b.listOf(term)
			list.tools = append(list.tools, p)
			b.own.entryOf(term).tools++
		})
		b.toolOwner = append(b.toolOwner, owner)
	}
	b.own.tools = len(tools)
}

func (b *builder) listOf(term string) *postings {
	hash := hashOf(term)
	list := b.lists[hash]
	if list == nil {
		list = &postings{}
		b.lists[hash] = list
		if isWord(term) {
			b.words = append(b.words, strings.Clone(term)) // or it may keep a whole row in memory
		}
	}
	return list
}

func (b *builder) read(into *bag, f field, text string) {
	tokens := b.reader.Read(text)
	length := f.usualLength / 2 // so that saying next to nothing is no advantage
	length = max(length, float32(wordCount(tokens)))
	weight := f.weight / (1 - lengthEffect + lengthEffect*length/f.usualLength)
	for _, token := range tokens {
		if token.Role == terms.Part && f != nameField && f != toolNameField {
			into.add(token.Term, f.in, weight*partWeight)
		} else {
			into.add(token.Term, f.in, weight)
		}
	}
}

func wordCount(tokens []terms.Token) (n int) {
	for _, token := range tokens {
		if token.Role == terms.Whole || token.Role == terms.Part {
			n++
		}
	}
	return n
}

func idTerm(name string) string { return idMark + strings.ToLower(name) }

// ownerOf is the namespace, owner or host of an id, without the labels that many share.
func ownerOf(e *entity.Entity) string {
	name := strings.TrimPrefix(strings.TrimPrefix(e.ID.Name(), "https://"), "http://")
	owner, _, found := strings.Cut(name, "/")
	switch {
	case !found:
		return ""
	case e.Kind == fact.MCPServer:
		_, owner, _ = strings.Cut(strings.Replace(owner, "io.github.", "io.", 1), ".")
	case e.Kind == fact.X402Service:
		owner = owner[:max(0, strings.LastIndexByte(owner, '.'))]
	}
	return owner
}

// tagWords leaves out what comes before a colon, as in capability:rag.
func tagWords(tags []string) string {
	var words strings.Builder
	for _, tag := range tags {
		words.WriteString(tag[strings.IndexByte(tag, ':')+1:])
		words.WriteString(", ")
	}
	return words.String()
}
