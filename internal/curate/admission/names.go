package admission

import (
	"maps"
	"slices"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

// maxHops ends a chain of names that runs in a circle.
const maxHops = 20

// The reasons of the aliases that admission makes, by which it tells them from an operator's.
const (
	reasonRenamed = "the repository was renamed"
	reasonLinked  = "it was linked to its repository"
)

// names maps an id to the one that took its place.
type names map[fact.ID]fact.ID

func (n names) resolve(id fact.ID) fact.ID {
	for range maxHops {
		next, moved := n[id]
		if !moved {
			break
		}
		id = next
	}
	return id
}

// newestByRepository finds each repository, by its number, under its newest name.
func newestByRepository(sightings []candidate.Sighting) map[int64]candidate.Sighting {
	newest := map[int64]candidate.Sighting{}
	for _, s := range sightings {
		if s.RepositoryID != 0 && s.Record == s.Candidate && !s.At.Before(newest[s.RepositoryID].At) {
			newest[s.RepositoryID] = s
		}
	}
	return newest
}

// findMoves reads from the sightings which repositories were renamed, and which packages and
// Hugging Face models belong to a repository.
func findMoves(sightings []candidate.Sighting) names {
	moves, newest := names{}, newestByRepository(sightings)
	for _, s := range sightings {
		if s.Record != s.Candidate && s.Record.Kind() == fact.Application {
			moves[s.Record] = s.Candidate
		}
	}
	for _, s := range sightings {
		if s.RepositoryID == 0 || s.Record != s.Candidate {
			continue
		}
		current := newest[s.RepositoryID].Candidate
		if current != s.Record {
			moves[s.Record] = current
		}
		for _, link := range s.Links {
			moves[link] = current
		}
	}
	return moves
}

// adoptMoves adds the moves to the stored aliases, and returns the alias facts that keep each entity's history in one piece.
func (s *state) adoptMoves() []fact.Alias {
	var aliases []fact.Alias
	for _, id := range slices.Sorted(maps.Keys(s.moves)) {
		target := s.moves[id]
		_, aliased := s.names[id]
		relinked := aliased && s.aliases[id].Reason == reasonLinked && s.names.resolve(id) != s.names.resolve(target)
		if aliased && !relinked {
			continue
		}
		if s.names.resolve(target) == id {
			delete(s.names, target)
			aliases = append(aliases, fact.Alias{Entity: target, At: s.now, Target: target, Reason: "the repository took this name again"})
		}
		s.names[id] = target
		if !s.entities[id] {
			continue
		}
		reason := reasonLinked
		if id.Prefix() == "github" {
			reason = reasonRenamed
		}
		aliases = append(aliases, fact.Alias{Entity: id, At: s.now, Target: target, Reason: reason})
	}
	return aliases
}

// lastOfEach leaves one alias for an id, since of facts with one key only the first would stand.
func lastOfEach(aliases []fact.Alias) []fact.Alias {
	last := map[fact.ID]fact.Alias{}
	for _, alias := range aliases {
		last[alias.Entity] = alias
	}
	return slices.Collect(maps.Values(last))
}
