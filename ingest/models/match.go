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

const levels = `minimal|low|medium|high|xhigh|max`

const effortWords = `none|unknown|default|chat|reasoner|(?:non-)?reasoning|(?:thinking-)?(?:` + levels + `)(?: reasoning| effort)?|` +
	`\d+k|(?:(?:\d+k|no|default) )?think(?:ing)?(?: tokens)?`

var (
	// A board sets an effort off with an underscore or brackets.
	markedEffort = regexp.MustCompile(`(?:_(?:` + effortWords + `)|\s*\((?:` + effortWords + `)\))$`)
	// OpenRouter's suffixes for another price or host. ":online" adds a search, and is left alone.
	routing = regexp.MustCompile(`(?::(?:free|nitro|floor|exacto|batch|beta|extended|thinking))+|\s*\(free\)`)
	// After a hyphen, "medium", "max" and "thinking" name other models, so fewer words count.
	joinedEffort = regexp.MustCompile(`(?:-thinking-(?:\d+-k|auto))?-(?:` + levels + `)-effort$|` +
		`-(?:minimal|low|high|xhigh|thinking-\d+-k|no-?thinking|highthinking|non-reasoning|fp-8|bf-16)$`)
	// These vendors use the word for an effort only.
	vendorEffort = regexp.MustCompile(`^(claude-.*)-(?:thinking|base)$|^((?:gpt-[5-9]|o-\d).*)-medium$`)
	dashedDate   = regexp.MustCompile(`\b(20\d\d)-(\d\d)-(\d\d)\b`)
	trailingDate = regexp.MustCompile(`-(20\d{6})$`)
	spelledPoint = regexp.MustCompile(`(\d)p(\d)`)
	nameParts    = regexp.MustCompile(`\pL+|\d+|\+`)
)

// normalName drops what differs between spellings of one name: case, separators, the host or vendor
// before a slash, a way of routing and a marked effort.
func normalName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if !strings.Contains(name, "+") { // "a + vendor/b" is a pair of models, not b
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	name = markedEffort.ReplaceAllString(routing.ReplaceAllString(name, ""), "")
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

func (t nameTable) add(name string, entity fact.ID) {
	if name == "" {
		return
	}
	if other, taken := t[name]; taken && other != entity {
		entity = ""
	}
	t[name] = entity
}

// Matcher finds the model or application that a board's name stands for, by equal names and never by likeness.
type Matcher struct {
	aliases  Aliases
	tables   []nameTable           // aliases, ids, permanent names, Hugging Face names, retired models: the first that has a name decides
	undated  nameTable             // permanent names without their dates
	agents   nameTable             // by the repositories that their rows link to
	released map[fact.ID]time.Time // of the catalogue's models
	slugs    map[fact.ID]string    // their permanent names
	listed   map[fact.ID]bool      // the catalogue's models, and the retired models that have their listing
}

// NewMatcher knows the models of the listings under each name that the catalogue gives them.
func NewMatcher(catalogue []fact.Listing, aliases Aliases) *Matcher {
	ids, slugs, hub := nameTable{}, nameTable{}, nameTable{}
	m := &Matcher{
		aliases: aliases, tables: []nameTable{nameTable(aliases), ids, slugs, hub, retiredNames()},
		undated: nameTable{}, agents: nameTable{}, released: map[fact.ID]time.Time{}, slugs: map[fact.ID]string{}, listed: map[fact.ID]bool{},
	}
	for _, listing := range catalogue {
		m.listed[listing.Entity] = true
		model := listing.Details.Model
		if model == nil { // a retired model, which matches by its declared names alone
			continue
		}
		m.released[listing.Entity], m.slugs[listing.Entity] = model.ReleasedAt, normalName(model.Slug)
		ids.add(normalName(listing.Entity.Name()), listing.Entity)
		slugs.add(normalName(model.Slug), listing.Entity)
		if undated, _, dated := cutDate(normalName(model.Slug)); dated {
			m.undated.add(undated, listing.Entity)
		}
		for _, link := range listing.Details.Links {
			hub.add(normalName(link.Name()), listing.Entity)
		}
	}
	return m
}

// Match gives the entity for a board's name.
func (m *Matcher) Match(boardName string) (fact.ID, bool) {
	entity, _ := m.decide(boardName)
	return entity, entity != ""
}

// decide also tells a name that is known to match nothing from one that is unknown.
func (m *Matcher) decide(boardName string) (entity fact.ID, decided bool) {
	if isAgent(boardName) {
		return m.findAgent(boardName)
	}
	name := normalName(boardName)
	model, decided := m.find(name)
	if !decided {
		model, decided = m.find(withoutEffort(name))
	}
	if _, retired := retiredModels[model]; !m.listed[model] && !retired {
		return "", decided
	}
	return model, true
}

func withoutEffort(name string) string {
	return vendorEffort.ReplaceAllString(joinedEffort.ReplaceAllString(name, ""), "$1$2")
}

// Matched counts the rows that belong to an entity, whether or not a better run outdoes them.
func (m *Matcher) Matched(rows []fact.BoardRow) int {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Model]++
	}
	total := 0
	for name, count := range counts {
		if _, matched := m.Match(name); matched {
			total += count
		}
	}
	return total
}

// find lets a dated name stand for the undated one only if the model came out then: vendors reuse undated names.
func (m *Matcher) find(name string) (model fact.ID, decided bool) {
	model, decided = m.exact(name)
	if decided {
		return model, true
	}
	undated, date, dated := cutDate(name)
	model, decided = m.exact(undated)
	if !decided {
		model = m.undated[undated]
	}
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
