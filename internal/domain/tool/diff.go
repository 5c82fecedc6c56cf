package tool

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// DiffMethod names the rule of Diff.
const DiffMethod = "tools-diff/1"

// ChangeKind is a way in which a tool changed.
type ChangeKind string

// The kinds, spelled as the API spells them.
const (
	Added               ChangeKind = "ADDED"
	Removed             ChangeKind = "REMOVED"
	DescriptionChanged  ChangeKind = "DESCRIPTION"
	InputSchemaChanged  ChangeKind = "INPUT_SCHEMA"
	OutputSchemaChanged ChangeKind = "OUTPUT_SCHEMA"
	AnnotationsChanged  ChangeKind = "ANNOTATIONS"
	InstructionsChanged ChangeKind = "INSTRUCTIONS"
	OtherChanged        ChangeKind = "OTHER"
)

// Mark sets a change apart as worth a closer look. It says nothing of intent.
type Mark string

// The marks, spelled as the API spells them.
const (
	NoNewVersion        Mark = "NO_NEW_VERSION"
	ReadOnlyHintLost    Mark = "READ_ONLY_HINT_LOST"
	InvisibleCharacters Mark = "INVISIBLE_CHARACTERS"
)

// Change is how one tool, or the server's instructions, differ from the listing before.
type Change struct {
	At            time.Time
	Tool          *string // nil for the instructions
	Kinds         []ChangeKind
	Marks         []Mark
	Before, After *Definition

	InstructionsBefore, InstructionsAfter *string
}

// Definitions finds a tool by its digest.
type Definitions map[string]Definition

// Differing lists the digests that only one of two listings has. They are all that Diff looks up.
func Differing(before, after Listing) []string {
	var digests []string
	for _, byName := range []map[string][]string{onlyIn(before, after), onlyIn(after, before)} {
		for _, ofName := range byName {
			digests = append(digests, ofName...)
		}
	}
	return digests
}

// onlyIn gives digests by name. A name has several only where a server lists it twice.
func onlyIn(l, other Listing) map[string][]string {
	shared := make(map[string]bool, len(other.Digests))
	for _, digest := range other.Digests {
		shared[digest] = true
	}
	only := map[string][]string{}
	for i, digest := range l.Digests {
		if !shared[digest] {
			only[l.Names[i]] = append(only[l.Names[i]], digest)
		}
	}
	return only
}

// Diff lists the changes from one listing to the next: the instructions first, and then by name.
func Diff(before, after Listing, known Definitions) []Change {
	var changes []Change
	if before.Instructions != after.Instructions {
		changes = append(changes, instructionsChange(before.Instructions, after.Instructions))
	}
	gone, come := onlyIn(before, after), onlyIn(after, before)
	names := slices.AppendSeq(slices.Collect(maps.Keys(gone)), maps.Keys(come))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		for i := range max(len(gone[name]), len(come[name])) {
			changes = append(changes, toolChange(name, known.nth(gone[name], i), known.nth(come[name], i)))
		}
	}
	for i := range changes {
		changes[i].At = after.At
		if after.Version != "" && after.Version == before.Version {
			changes[i].Marks = append(changes[i].Marks, NoNewVersion)
		}
	}
	return changes
}

func (known Definitions) nth(digests []string, i int) *Definition {
	if i >= len(digests) {
		return nil
	}
	return &Definition{Digest: digests[i], JSON: known[digests[i]].JSON}
}

func instructionsChange(before, after string) Change {
	c := Change{Kinds: []ChangeKind{InstructionsChanged}, InstructionsBefore: &before, InstructionsAfter: &after}
	if gainsInvisible(before, after) {
		c.Marks = append(c.Marks, InvisibleCharacters)
	}
	return c
}

func toolChange(name string, before, after *Definition) Change {
	c := Change{Tool: &name, Before: before, After: after}
	switch {
	case after == nil:
		c.Kinds = []ChangeKind{Removed}
		return c
	case before == nil:
		c.Kinds = []ChangeKind{Added}
		before = &Definition{}
	default:
		c.Kinds = changedParts(*before, *after)
	}
	if readOnly(*before) && !readOnly(*after) {
		c.Marks = append(c.Marks, ReadOnlyHintLost)
	}
	if gainsInvisible(unescaped(before.JSON), unescaped(after.JSON)) {
		c.Marks = append(c.Marks, InvisibleCharacters)
	}
	return c
}

func readOnly(d Definition) bool {
	hint := d.ReadOnlyHint()
	return hint != nil && *hint
}

var kindOfMember = map[string]ChangeKind{
	"description": DescriptionChanged, "inputSchema": InputSchemaChanged, "outputSchema": OutputSchemaChanged, "annotations": AnnotationsChanged,
}

func changedParts(before, after Definition) []ChangeKind {
	was, is := partsOf(before), partsOf(after)
	kinds := []ChangeKind{DescriptionChanged, InputSchemaChanged, OutputSchemaChanged, AnnotationsChanged, OtherChanged}
	return slices.DeleteFunc(kinds, func(kind ChangeKind) bool { return slices.Equal(was[kind], is[kind]) })
}

func partsOf(d Definition) map[ChangeKind][]string {
	parts := map[ChangeKind][]string{}
	for key, value := range gjson.Parse(d.JSON).ForEach {
		kind := cmp.Or(kindOfMember[key.Str], OtherChanged)
		parts[kind] = append(parts[kind], key.Raw, value.Raw)
	}
	return parts
}

// unescaped is JSON text with its escapes undone, so that control characters are themselves again.
func unescaped(text string) string {
	quoted := make([]byte, 0, len(text)+2)
	quoted = append(quoted, '"')
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			quoted = append(quoted, text[i], text[i+1])
			i++
		case '"':
			quoted = append(quoted, ' ')
		default:
			quoted = append(quoted, text[i])
		}
	}
	return gjson.ParseBytes(append(quoted, '"')).Str
}

// gainsInvisible tells whether a text has more of some invisible or control character than it had.
func gainsInvisible(before, after string) bool {
	had := map[rune]int{}
	for _, r := range before {
		if invisible(r) {
			had[r]++
		}
	}
	for _, r := range after {
		if invisible(r) {
			had[r]--
			if had[r] < 0 {
				return true
			}
		}
	}
	return false
}

func invisible(r rune) bool {
	const emojiStyle = '\uFE0F'
	if r == '\n' || r == '\r' || r == '\t' || r == emojiStyle {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
