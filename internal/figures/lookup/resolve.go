// Package lookup answers what an agent asks before it calls or pays: what is this, is it as offered, and what else is there.
package lookup

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
)

// Resolve gives, for each URL, name or id, the entities that it names. It matches whole values only, and never guesses.
// Packages and other spellings of models count only where nothing has the name itself.
func Resolve(snap *snapshot.Snapshot, inputs []string) [][]*entity.Entity {
	found := make([][]*entity.Entity, len(inputs))
	wanted := map[string][]*entity.Entity{}
	for i, input := range inputs {
		if e := byID(snap, input); e != nil {
			found[i] = []*entity.Entity{e}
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
	return found
}

// collect goes through the entities once, however many are wanted.
func collect(snap *snapshot.Snapshot, wanted map[string][]*entity.Entity) {
	for e := range snap.All() {
		offer := func(text string) {
			key := looseKey(text)
			if matches, asked := wanted[key]; asked && (len(matches) == 0 || matches[len(matches)-1] != e) {
				wanted[key] = append(matches, e)
			}
		}
		offer(e.Name)
		offer(e.URL)
		offer(e.ID.Name())
		for _, alias := range e.Aliases {
			offer(alias.Name())
		}
		if e.Service != nil {
			offer(e.Service.Endpoint)
		}
		if e.Project != nil {
			for _, link := range e.Project.Links {
				offer(string(link))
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
func byID(snap *snapshot.Snapshot, input string) *entity.Entity {
	input = strings.TrimSpace(input)
	ids := []string{input, "x402:" + input, "x402:" + withoutQuery(input)}
	if path, hosted := strings.CutPrefix(looseKey(withoutQuery(input)), "github.com/"); hosted {
		parts := strings.Split(path, "/")
		ids = append(ids, "github:"+strings.TrimSuffix(strings.Join(parts[:min(len(parts), 2)], "/"), ".git"))
	}
	for _, text := range ids {
		if id, err := fact.ParseID(text); err == nil && snap.Entity(id) != nil {
			return snap.Entity(id)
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
	if e := byID(snap, url); e != nil && e.Service != nil {
		return e
	}
	url = strings.TrimSpace(url)
	domain := fact.Domain(url)
	var last *entity.Entity
	for e := range snap.All() {
		if domain == "" || e.Service == nil || e.Kind == fact.X402Service || !strings.Contains(strings.ToLower(e.Service.Endpoint), domain) {
			continue
		}
		if sameEndpoint(e.Service.Endpoint, url) && (last == nil || checkedLater(e, last)) {
			last = e
		}
	}
	return cmp.Or(last, serviceByTemplate(snap, url))
}

func sameEndpoint(endpoint, url string) bool {
	return fact.SameURL(endpoint, url) || fact.SameURL(endpoint, withoutQuery(url))
}

func checkedLater(a, b *entity.Entity) bool {
	return a.Window.LastCheckedAt != nil && (b.Window.LastCheckedAt == nil || a.Window.LastCheckedAt.After(*b.Window.LastCheckedAt))
}

// Shared lists the tasks and the purpose tags that two entities have in common.
func Shared(a, b *entity.Entity) []string {
	theirs := purposes(b)
	return slices.DeleteFunc(purposes(a), func(purpose string) bool { return !slices.Contains(theirs, purpose) })
}

func purposes(e *entity.Entity) []string {
	var all []string
	for _, match := range e.Known().Matches {
		all = append(all, "task:"+match.Task)
	}
	for _, tag := range e.Tags {
		if strings.HasPrefix(tag, "purpose:") {
			all = append(all, tag)
		}
	}
	return all
}

// AlternativeTo is met by the active services of other providers that are passing and share a task or purpose with e.
func AlternativeTo(e *entity.Entity) snapshot.Condition {
	own, owners := purposes(e), ownersOf(e)
	return func(other *entity.Entity) bool {
		return other != e && other.Window != nil && other.Window.Health == entity.Passing && other.Status == fact.Active &&
			overlap(purposes(other), own) && !overlap(ownersOf(other), owners)
	}
}

// ownersOf adds the endpoint's domain, so that one company's MCP server is no alternative to its paid API.
func ownersOf(e *entity.Entity) []string {
	if e.Service == nil {
		return []string{e.Provider}
	}
	return []string{e.Provider, fact.Domain(cmp.Or(e.Service.Endpoint, e.URL))}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(text string) bool { return text != "" && slices.Contains(b, text) })
}
