package derive

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store"
)

// aliases are those in force at one moment, with chains followed to their end.
type aliases struct {
	target map[fact.ID]fact.ID
	of     map[fact.ID][]fact.ID
}

func loadAliases(ctx context.Context, s *store.Store, t time.Time) (aliases, error) {
	facts, err := s.Facts.AliasesAt(ctx, t)
	return resolveAliases(facts), err
}

// resolveAliases takes facts oldest first. Where they form a ring, as when a repository is renamed
// and then renamed back, the newest is right and the oldest is dropped.
func resolveAliases(facts []fact.Alias) aliases {
	a := aliases{target: map[fact.ID]fact.ID{}, of: map[fact.ID][]fact.ID{}}
	for _, alias := range slices.Backward(facts) {
		kind := alias.Entity.Kind()
		if end := a.resolve(alias.Target); end != alias.Entity && kind.Scored() && kind == end.Kind() {
			a.target[alias.Entity] = end
		}
	}
	for id := range a.target {
		end := a.resolve(id)
		a.target[id], a.of[end] = end, append(a.of[end], id)
	}
	for _, ids := range a.of {
		slices.Sort(ids)
	}
	return a
}

func (a aliases) resolve(id fact.ID) fact.ID {
	for {
		next, aliased := a.target[id]
		if !aliased {
			return id
		}
		id = next
	}
}

// withRelatives adds every id that names the same entity as one of the ids.
func (a aliases) withRelatives(ids []fact.ID) []fact.ID {
	all, added := make([]fact.ID, 0, len(ids)), map[fact.ID]bool{}
	for _, id := range ids {
		if end := a.resolve(id); len(a.of[end]) == 0 {
			all = append(all, id)
		} else if !added[end] {
			all, added[end] = append(append(all, end), a.of[end]...), true
		}
	}
	return all
}

func (a aliases) facts() []fact.Alias {
	facts := make([]fact.Alias, 0, len(a.target))
	for id, end := range a.target {
		facts = append(facts, fact.Alias{Entity: id, Target: end})
	}
	return facts
}
