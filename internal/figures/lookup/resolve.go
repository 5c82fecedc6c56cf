// Package lookup answers what an agent asks before it calls or pays: what is this, is it as offered, and what else is there.
package lookup

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// Resolve gives, for each URL, name or id, the entities that it names. It matches whole values only, and never guesses.
// Packages and other spellings of models count only where nothing has the name itself.
func Resolve(snap *snapshot.Snapshot, inputs []string) [][]*row.Row {
	found := make([][]*row.Row, len(inputs))
	wanted := map[string][]*row.Row{}
	for i, input := range inputs {
		if e := byID(snap, input); e != nil {
			found[i] = []*row.Row{e}
		} else if key := looseKey(input); key != "" {
			wanted[key] = nil
		}
	}
	if len(wanted) > 0 {
		collect(snap, wanted)
	}
	for i, input := range inputs {
		if found[i] == nil {
			found[i] = wanted[looseKey(input)]
		}
	}
	byOtherNames(snap, inputs, found)
	for _, matches := range found {
		slices.SortFunc(matches, row.ByID)
	}
	return found
}

// collect goes through the entities once, however many are wanted.
func collect(snap *snapshot.Snapshot, wanted map[string][]*row.Row) {
	for e := range snap.Select(row.Filter{}) {
		offer := func(text string) {
			key := looseKey(text)
			if matches, asked := wanted[key]; asked && (len(matches) == 0 || matches[len(matches)-1] != e) {
				wanted[key] = append(matches, e)
			}
		}
		offer(e.ID.Name())
		for alias := range e.Texts(row.Alias) {
			offer(fact.ID(alias).Name())
		}
		for _, field := range [...]row.Field{row.Name, row.URL, row.Endpoint, row.Link} {
			for text := range e.Texts(field) {
				offer(text)
			}
		}
	}
}

func looseKey(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	for _, prefix := range []string{"https://", "http://", "www."} {
		text = strings.TrimPrefix(text, prefix)
	}
	return strings.TrimSuffix(text, "/")
}

// byID tries the ids that the input can stand for.
func byID(snap *snapshot.Snapshot, input string) *row.Row {
	input = strings.TrimSpace(input)
	ids := []string{input, "x402:" + input, "x402:" + withoutQuery(input)}
	if path, hosted := strings.CutPrefix(looseKey(withoutQuery(input)), "github.com/"); hosted {
		parts := strings.Split(path, "/")
		ids = append(ids, "github:"+strings.TrimSuffix(strings.Join(parts[:min(len(parts), 2)], "/"), ".git"))
	}
	for _, text := range ids {
		if id, err := fact.ParseID(text); err == nil && snap.Row(id) != nil {
			return snap.Row(id)
		}
	}
	return nil
}

func withoutQuery(url string) string {
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		return url[:end]
	}
	return url
}

// ServiceAt finds the service with an id, the one that is checked at a URL, or the one whose template the URL fills in.
// Unlike Resolve it holds to the
// scheme and the path's letter case, since money may follow its answer.
func ServiceAt(snap *snapshot.Snapshot, url string) *entity.Entity {
	if e := byID(snap, url); e != nil && e.Measured() {
		return e.Entity()
	}
	url = strings.TrimSpace(url)
	domain := fact.Domain(url)
	var last *row.Row
	for e := range snap.Select(row.Filter{Kinds: []fact.Kind{fact.MCPServer, fact.APIService}}) {
		endpoint := e.Text(row.Endpoint)
		if domain != "" && strings.Contains(strings.ToLower(endpoint), domain) && sameEndpoint(endpoint, url) && (last == nil || checkedLater(e, last)) {
			last = e
		}
	}
	return cmp.Or(last, snap.Row(serviceByTemplate(snap, url))).Entity()
}

func sameEndpoint(endpoint, url string) bool {
	return fact.SameURL(endpoint, url) || fact.SameURL(endpoint, withoutQuery(url))
}

// checkedLater settles a tie by id.
func checkedLater(a, b *row.Row) bool {
	return cmp.Or(a.Time(row.LastChecked).Compare(b.Time(row.LastChecked)), row.ByID(b, a)) > 0
}

// Shared lists the tasks and the purpose tags that two entities have in common.
func Shared(a, b *row.Row) []string {
	theirs := purposes(b)
	return slices.DeleteFunc(purposes(a), func(purpose string) bool { return !slices.Contains(theirs, purpose) })
}

func purposes(e *row.Row) []string {
	var all []string
	for task := range e.Texts(row.Task) {
		all = append(all, "task:"+task)
	}
	for tag := range e.Texts(row.Tag) {
		if strings.HasPrefix(tag, "purpose:") {
			all = append(all, tag)
		}
	}
	return all
}

// Alternatives lists the first active services of other providers that a filter picks, that are passing and that share a task or purpose with e.
func Alternatives(snap *snapshot.Snapshot, e *row.Row, filter row.Filter, order row.Order, size int) (found []*row.Row) {
	own, owners := purposes(e), ownersOf(e)
	for other := range snap.Ordered(filter.With(row.Health, string(entity.Passing)).With(row.Status, "ACTIVE"), order) {
		if len(found) == size || len(own) == 0 {
			break
		}
		if other != e && overlap(purposes(other), own) && !overlap(ownersOf(other), owners) {
			found = append(found, other)
		}
	}
	return found
}

// ownersOf adds the endpoint's domain, so that one company's MCP server is no alternative to its paid API.
func ownersOf(e *row.Row) []string {
	if !e.Measured() {
		return []string{e.Text(row.Provider)}
	}
	return []string{e.Text(row.Provider), fact.Domain(cmp.Or(e.Text(row.Endpoint), e.Text(row.URL)))}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(text string) bool { return text != "" && slices.Contains(b, text) })
}
