package derive

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// Aliases are those in force at one moment, with chains followed to their end.
type Aliases struct {
	target map[fact.ID]fact.ID
	of     map[fact.ID][]fact.ID
}

// AliasesAt loads the aliases in force at t.
func (d Deriver) AliasesAt(ctx context.Context, t time.Time) (Aliases, error) {
	facts, err := d.Store.Facts.AliasesAt(ctx, t)
	return resolveAliases(facts), err
}

// resolveAliases takes facts oldest first. Where they form a ring, as when a repository is renamed
// and then renamed back, the newest is right and the oldest is dropped.
func resolveAliases(facts []fact.Alias) Aliases {
	a := Aliases{target: map[fact.ID]fact.ID{}, of: map[fact.ID][]fact.ID{}}
	for _, alias := range slices.Backward(facts) {
		kind := alias.Entity.Kind()
		if end := a.Resolve(alias.Target); end != alias.Entity && kind.Scored() && kind == end.Kind() {
			a.target[alias.Entity] = end
		}
	}
	for id := range a.target {
		end := a.Resolve(id)
		a.target[id] = end
		a.of[end] = append(a.of[end], id)
	}
	for _, ids := range a.of {
		slices.Sort(ids)
	}
	return a
}

// Resolve gives the id that an alias stands for, or any other id as it is.
func (a Aliases) Resolve(id fact.ID) fact.ID {
	for {
		next, aliased := a.target[id]
		if !aliased {
			return id
		}
		id = next
	}
}

// withRelatives adds every id that names the same entity as one of the ids.
func (a Aliases) withRelatives(ids []fact.ID) []fact.ID {
	all := make([]fact.ID, 0, len(ids))
	added := map[fact.ID]bool{}
	for _, id := range ids {
		if end := a.Resolve(id); len(a.of[end]) == 0 {
			all = append(all, id)
		} else if !added[end] {
			all = append(append(all, end), a.of[end]...)
			added[end] = true
		}
	}
	return all
}

func (a Aliases) facts() []fact.Alias {
	facts := make([]fact.Alias, 0, len(a.target))
	for id, end := range a.target {
		facts = append(facts, fact.Alias{Entity: id, Target: end})
	}
	return facts
}
