package lookup

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// Limits on the search for near misses, which compares an input with every name.
const (
	MaxNearInputs  = 10
	MaxCandidates  = 10
	maxNameBytes   = 100
	lettersPerSlip = 4
)

// spelled writes a name's words and numbers in lower case with one space between them, so that GPT-5.5 equals gpt5_5 and differs from gpt-55.
func spelled(name string) string {
	var out strings.Builder
	out.Grow(len(name) + 4)
	apart, afterDigit := false, false
	for _, r := range name {
		digit := unicode.IsDigit(r)
		if !digit && !unicode.IsLetter(r) && r != '+' && r != '#' {
			apart = true
			continue
		}
		if out.Len() > 0 && (apart || digit != afterDigit) {
			out.WriteByte(' ')
		}
		out.WriteRune(unicode.ToLower(r))
		apart, afterDigit = false, digit
	}
	return out.String()
}

func lastSegment(id fact.ID) string {
	name := id.Name()
	return name[strings.LastIndex(name, "/")+1:]
}

// modelNames are a model's names with and without its vendor, as in "OpenAI: GPT-5.5".
func modelNames(e *row.Row) []string {
	name := e.Text(row.Name)
	_, short, _ := strings.Cut(name, ": ")
	names := []string{name, short}
	for _, id := range e.StoredIDs() {
		names = append(names, id.Name(), lastSegment(id))
	}
	return names
}

// packageKey keeps a name exact, since a package with a similar name is someone else's. Only PyPI ignores separators.
func packageKey(id fact.ID) string {
	if id.Prefix() == "pypi" {
		return "pypi:" + strings.NewReplacer("_", "-", ".", "-").Replace(id.Name())
	}
	return string(id)
}

// otherKeys are the keys under which an input is looked for among packages and the names of models.
func otherKeys(input string) []string {
	input = strings.ToLower(strings.TrimSpace(input))
	if id := fact.ID(input); id.IsPackage() {
		return []string{packageKey(id)}
	}
	keys := []string{"npm:" + input, packageKey(fact.ID("pypi:" + input))}
	if name := spelled(strings.TrimPrefix(input, "model:")); name != "" {
		keys = append(keys, name)
	}
	return keys
}

// byOtherNames fills in the inputs that nothing was found for, from packages and the usual spellings of models.
func byOtherNames(snap *snapshot.Snapshot, inputs []string, found [][]*row.Row) {
	askedBy := map[string][]int{}
	for i, input := range inputs {
		if len(found[i]) == 0 {
			for _, key := range otherKeys(input) {
				askedBy[key] = append(askedBy[key], i)
			}
		}
	}
	if len(askedBy) == 0 {
		return
	}
	for e := range snap.Select(row.Filter{}) {
		offer := func(key string) {
			for _, i := range askedBy[key] {
				if n := len(found[i]); n == 0 || found[i][n-1] != e {
					found[i] = append(found[i], e)
				}
			}
		}
		for id := range e.Texts(row.Package) {
			offer(id)
		}
		if e.Kind() == fact.FoundationModel {
			for _, name := range modelNames(e) {
				offer(spelled(name))
			}
		}
	}
}

type nearMiss struct {
	entity   *row.Row
	distance int
}

// NearMisses gives, for each of the first MaxNearInputs names, the entities with a name like it, the most alike first.
// It also tells how many names it compared, so that the caller can be charged for that.
func NearMisses(snap *snapshot.Snapshot, inputs []string) (candidates map[string][]*row.Row, compared int) {
	wanted := map[string]string{}
	for _, input := range inputs {
		name := input
		if id, err := fact.ParseID(input); err == nil {
			name = id.Name()
		}
		if name = spelled(name); len(wanted) < MaxNearInputs && name != "" && len(input) <= maxNameBytes && !strings.Contains(input, "://") {
			wanted[input] = " " + name + " "
		}
	}
	if len(wanted) == 0 {
		return nil, 0
	}
	misses := map[string][]nearMiss{}
	for e := range snap.Select(row.Filter{}) {
		names := comparedNames(e)
		compared += len(names) * len(wanted)
		for input, name := range wanted {
			if d, near := leastDistance(name, names); near {
				misses[input] = append(misses[input], nearMiss{e, d})
			}
		}
	}
	candidates = map[string][]*row.Row{}
	for input, near := range misses {
		slices.SortFunc(near, func(a, b nearMiss) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), row.ByID(a.entity, b.entity))
		})
		for _, miss := range near[:min(len(near), MaxCandidates)] {
			candidates[input] = append(candidates[input], miss.entity)
		}
	}
	return candidates, compared
}

// comparedNames are spelled, with a space at each end. An x402 service's id is an address, and no name.
func comparedNames(e *row.Row) []string {
	var names []string
	if name := e.Text(row.Name); name != string(e.ID) {
		names = append(names, name)
	}
	if e.Kind() != fact.X402Service {
		names = append(names, e.ID.Name(), lastSegment(e.ID))
	}
	for id := range e.Texts(row.Package) {
		names = append(names, fact.ID(id).Name())
	}
	names = slices.DeleteFunc(names, func(name string) bool { return len(name) > maxNameBytes })
	for i, name := range names {
		names[i] = " " + spelled(name) + " "
	}
	return names
}

// leastDistance counts a name as near if it has the wanted words in a row, differs by a slip or two, or has each word but for such slips.
// They come in that order: the version 4.6 is one slip from 4.7, and another model.
func leastDistance(wanted string, names []string) (least int, near bool) {
	const sortsApart = 2 * maxNameBytes
	least = 4 * sortsApart
	for _, name := range names {
		longer := len(name) - len(wanted)
		if strings.Contains(name, wanted) {
			least, near = min(least, longer), true
		} else if d, alike := slipsBetween(strings.TrimSpace(wanted), strings.TrimSpace(name)); alike {
			least, near = min(least, sortsApart+d), true
		} else if hasEachWord(name, wanted) {
			least, near = min(least, 2*sortsApart+max(0, longer)), true
		}
	}
	return least, near
}

// slipsBetween allows one slip in four letters, and two at most. It looks no closer at texts that differ at both ends.
func slipsBetween(wanted, name string) (slips int, alike bool) {
	allowed, longer := min(2, len(wanted)/lettersPerSlip), len(name)-len(wanted)
	if allowed == 0 || max(longer, -longer) > allowed || name[0] != wanted[0] && name[len(name)-1] != wanted[len(wanted)-1] {
		return 0, name == wanted
	}
	slips = levenshtein.ComputeDistance(name, wanted)
	return slips, slips <= allowed
}

func hasEachWord(name, wanted string) bool {
	for word := range strings.FieldsSeq(wanted) {
		found := false
		for other := range strings.FieldsSeq(name) {
			if _, found = slipsBetween(word, other); found {
				break
			}
		}
		if !found {
			return false
		}
	}
	return true
}
