package search

import (
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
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
	unit   uint32 // an entity or a tool, numbered within the segment
	impact uint16 // the term's BM25 weight there, before its rarity counts, in 1/impactScale
	fields fieldSet
}

const impactScale = 10_000

// postings are in order of unit. An entity has one for each term of its tools too.
type postings struct{ entities, tools []posting }

// segment is an inverted index of some entities. It never changes.
type segment struct {
	terms     map[string]span
	postings  []posting // of all terms in one piece, which the garbage collector need not look into
	words     []string  // the terms of letters alone, sorted, among which a misspelt one is looked for
	firstTool []uint32  // for each entity, and one more
	toolOwner []uint32
}

// span is where a term's postings lie: those of entities from start, and those of tools from middle.
type span struct{ start, middle, end uint32 }

func (s *segment) of(term string) postings {
	at := s.terms[term]
	return postings{s.postings[at.start:at.middle], s.postings[at.middle:at.end]}
}

func newSegment(entities []*entity.Entity) *segment {
	b := builder{segment: &segment{firstTool: []uint32{0}}, lists: map[string]*postings{}}
	for i, e := range entities {
		b.addEntity(uint32(i), e)
	}
	size := 0
	for _, list := range b.lists {
		size += len(list.entities) + len(list.tools)
	}
	b.terms, b.postings = make(map[string]span, len(b.lists)), make([]posting, 0, size)
	for term, list := range b.lists {
		start := len(b.postings)
		b.postings = append(append(b.postings, list.entities...), list.tools...)
		b.terms[term] = span{uint32(start), uint32(start + len(list.entities)), uint32(len(b.postings))}
		if isWord(term) {
			b.words = append(b.words, term)
		}
	}
	slices.Sort(b.words)
	return b.segment
}

func isWord(term string) bool {
	return !strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' })
}

type builder struct {
	*segment
	lists        map[string]*postings
	reader       terms.Reader
	own, oneTool bag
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
	b.firstTool = append(b.firstTool, uint32(len(b.toolOwner)))
}

func (b *builder) listOf(term string) *postings {
	list := b.lists[term]
	if list == nil {
		list = &postings{}
		b.lists[term] = list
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
