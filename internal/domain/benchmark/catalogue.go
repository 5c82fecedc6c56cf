// Package benchmark says what each benchmark is: its title, its unit, which way is better, and its category.
package benchmark

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"assay/internal/domain/fact"
	"assay/internal/platform/yamlfile"
)

// Category is the skill that a benchmark tests, spelled as the API spells it.
type Category string

// Overall stands for every benchmark, where a category is asked for. No benchmark is in it by name.
const Overall Category = ""

// Categories lists them all.
var Categories = []Category{"CODING", "MATH", "REASONING", "KNOWLEDGE", "AGENTIC", "MULTIMODAL", "WRITING", "PREFERENCE"}

// Rated lists what an entity can have a rating in.
var Rated = append([]Category{Overall}, Categories...)

// Direction says which results are better.
type Direction string

// The directions, spelled as the API spells them.
const (
	Higher Direction = "HIGHER"
	Lower  Direction = "LOWER"
)

// Definition describes one benchmark. Unit and Category are empty where they are not known.
type Definition struct {
	Name      string    `yaml:"-" json:"name"`
	Title     string    `yaml:"title" json:"title"`
	Unit      string    `yaml:"unit" json:"unit"`
	Direction Direction `yaml:"direction" json:"direction"`
	Category  Category  `yaml:"category" json:"category"`
}

// KnownUnit is the unit, or nil.
func (d Definition) KnownUnit() *string {
	if d.Unit == "" {
		return nil
	}
	return &d.Unit
}

// KnownCategory is the category, or nil.
func (d Definition) KnownCategory() *Category { return d.Category.OrNil() }

// OrNil is nil for Overall.
func (c Category) OrNil() *Category {
	if c == Overall {
		return nil
	}
	return &c
}

// Catalogue has the definitions by name. It is never changed.
type Catalogue map[string]Definition

//go:embed catalogue.yaml
var builtInText []byte

// BuiltIn describes the benchmarks of the leaderboards that Assay reads.
var BuiltIn = sync.OnceValue(func() Catalogue {
	catalogue, err := Parse(builtInText)
	if err != nil {
		panic(fmt.Sprintf("the built-in benchmarks: %v", err))
	}
	return catalogue
})

// With adds an operator's definitions, which replace those of the same name.
func (c Catalogue) With(own Catalogue) Catalogue {
	if len(own) == 0 {
		return c
	}
	all := maps.Clone(c)
	maps.Copy(all, own)
	return all
}

// Named gives a benchmark's definition. One that is not listed has its name for a title, and higher is better.
func (c Catalogue) Named(name string) Definition {
	if definition, listed := c[strings.ToLower(name)]; listed {
		definition.Name = name
		return definition
	}
	return Definition{Name: name, Title: name, Direction: Higher}
}

// Definitions lists them by name.
func (c Catalogue) Definitions() []Definition {
	return slices.SortedFunc(maps.Values(c), func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
}

// Parse reads a file of definitions.
func Parse(text []byte) (Catalogue, error) {
	declared, err := yamlfile.Decode[map[string]Definition](text)
	if errors.Is(err, yamlfile.ErrEmpty) {
		return nil, fmt.Errorf("%w: to remove your definitions, import a file that holds {}", err)
	} else if err != nil {
		return nil, fmt.Errorf(`want lines like "my_eval: {title: My Eval, unit: percent, direction: higher, category: coding}": %w`, err)
	}
	catalogue := make(Catalogue, len(declared))
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		definition := declared[name].normal(name)
		if err := definition.check(); err != nil {
			return nil, fmt.Errorf("benchmark %.80q: %w", name, err)
		}
		if _, taken := catalogue[definition.Name]; taken {
			return nil, fmt.Errorf("benchmark %.80q: another spelling of this name is defined too", name)
		}
		catalogue[definition.Name] = definition
	}
	return catalogue, nil
}

func (d Definition) normal(name string) Definition {
	keyword := func(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }
	return Definition{
		Name:      strings.ToLower(strings.TrimSpace(name)),
		Title:     strings.TrimSpace(d.Title),
		Unit:      strings.TrimSpace(d.Unit),
		Direction: cmp.Or(Direction(keyword(string(d.Direction))), Higher),
		Category:  Category(keyword(string(d.Category))),
	}
}

func (d Definition) check() error {
	for _, text := range []string{d.Name, d.Title, d.Unit} {
		if utf8.RuneCountInString(text) > fact.MaxLabelLength || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("a name, title or unit is one line of at most %d characters", fact.MaxLabelLength)
		}
	}
	switch {
	case d.Name == "" || d.Title == "":
		return errors.New("give a name and a title")
	case d.Direction != Higher && d.Direction != Lower:
		return errors.New("the direction is higher or lower, whichever is better")
	case d.Category != "" && !slices.Contains(Categories, d.Category):
		return fmt.Errorf("the category is one of %s", strings.ToLower(strings.Trim(fmt.Sprint(Categories), "[]")))
	}
	return nil
}
