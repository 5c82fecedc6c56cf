// Package models reads the model catalogue and the leaderboards, and finds which model each board row means.
package models

import (
	"regexp"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// sameRelease is how far a vendor's date for a release and the catalogue's may lie apart.
const sameRelease = 45 * 24 * time.Hour

const effortWords = `none|minimal|low|medium|high|xhigh|max|unknown|default|chat|reasoner|(?:non-)?reasoning|` +
	`\d+k|(?:(?:\d+k|no|default) )?think(?:ing)?(?: tokens)?`

var (
	// A board sets an effort off with an underscore or brackets.
	markedEffort = regexp.MustCompile(`(?:_(?:` + effortWords + `)|\s*\((?:` + effortWords + `)\))$`)
	// After a hyphen, "medium", "max" and "thinking" name other models, so fewer words count.
	joinedEffort = regexp.MustCompile(`-(?:minimal|low|high|xhigh|thinking-\d+-k|no-thinking|non-reasoning)$`)
	dashedDate   = regexp.MustCompile(`\b(20\d\d)-(\d\d)-(\d\d)\b`)
	trailingDate = regexp.MustCompile(`-(20\d{6})$`)
	spelledPoint = regexp.MustCompile(`(\d)p(\d)`)
	nameParts    = regexp.MustCompile(`\pL+|\d+|\+`)
)

// normalName drops what differs between spellings of one name: case, separators, the host or vendor
// before a slash, and a marked effort.
func normalName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if !strings.Contains(name, "+") { // "a + vendor/b" is a pair of models, not b
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	name = markedEffort.ReplaceAllString(name, "")
	name = dashedDate.ReplaceAllString(name, "$1$2$3")
	name = spelledPoint.ReplaceAllString(name, "$1.$2")
	return strings.Join(nameParts.FindAllString(name, -1), "-")
}

func cutDate(name string) (string, time.Time, bool) {
	found := trailingDate.FindStringSubmatch(name)
	if found == nil {
		return name, time.Time{}, false
	}
	date, err := time.Parse("20060102", found[1])
	return strings.TrimSuffix(name, found[0]), date, err == nil
}

// nameTable maps normal names to models. A name that two models share maps to "".
type nameTable map[string]fact.ID

func (t nameTable) add(name string, model fact.ID) {
	name = normalName(name)
	if name == "" {
		return
	}
	if other, taken := t[name]; taken && other != model {
		model = ""
	}
	t[name] = model
}

// Matcher finds the model that a board's name stands for, by equal names and never by likeness.
type Matcher struct {
	tables   []nameTable // aliases, ids, permanent names, Hugging Face names: the first that has a name decides
	released map[fact.ID]time.Time
}

// NewMatcher knows the models of the listings under each name that the catalogue gives them.
func NewMatcher(catalogue []fact.Listing, aliases Aliases) *Matcher {
	ids, slugs, hub := nameTable{}, nameTable{}, nameTable{}
	m := &Matcher{tables: []nameTable{nameTable(aliases), ids, slugs, hub}, released: map[fact.ID]time.Time{}}
	for _, listing := range catalogue {
		ids.add(listing.Entity.Name(), listing.Entity)
		m.released[listing.Entity] = time.Time{}
		if model := listing.Details.Model; model != nil {
			slugs.add(model.Slug, listing.Entity)
			m.released[listing.Entity] = model.ReleasedAt
		}
		for _, link := range listing.Details.Links {
			hub.add(link.Name(), listing.Entity)
		}
	}
	return m
}

// Match gives the catalogue's model for a board's name.
func (m *Matcher) Match(boardName string) (fact.ID, bool) {
	name := normalName(boardName)
	model, decided := m.find(name)
	if !decided {
		model, _ = m.find(joinedEffort.ReplaceAllString(name, ""))
	}
	if _, listed := m.released[model]; !listed {
		return "", false
	}
	return model, true
}

// Results gives a result for each of the rows that belongs to a model.
func (m *Matcher) Results(rows []fact.BoardRow) []fact.BenchmarkResult {
	models := map[string]fact.ID{}
	for _, row := range rows {
		models[row.Model], _ = m.Match(row.Model)
	}
	return resultsOf(rows, models)
}

// find lets a dated name stand for the undated one only if the model came out then: vendors reuse undated names.
func (m *Matcher) find(name string) (model fact.ID, decided bool) {
	model, decided = m.exact(name)
	if decided {
		return model, true
	}
	undated, date, dated := cutDate(name)
	model, _ = m.exact(undated)
	if dated && m.released[model].Sub(date).Abs() <= sameRelease {
		return model, true
	}
	return "", false
}

func (m *Matcher) exact(name string) (fact.ID, bool) {
	for _, table := range m.tables {
		if model, known := table[name]; known {
			return model, true
		}
	}
	return "", false
}
