package admission

import (
	"maps"
	"slices"
	"time"

	"assay/internal/candidate"
	"assay/internal/fact"
)

// maxHops ends a chain of names that runs in a circle.
const maxHops = 20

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

// findMoves reads from the sightings which repositories were renamed, and which packages and
// Hugging Face models belong to a repository.
func findMoves(sightings []candidate.Sighting) names {
	moves, newest := names{}, map[int64]candidate.Sighting{}
	for _, s := range sightings {
		if s.Record != s.Candidate && s.Record.Kind() == fact.Application {
			moves[s.Record] = s.Candidate
		} else if s.RepositoryID != 0 && !s.At.Before(newest[s.RepositoryID].At) {
			newest[s.RepositoryID] = s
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

// adopt adds the moves to the stored aliases, and returns the alias facts that keep each entity's history in one piece.
func (n names) adopt(moves names, entities map[fact.ID]bool, now time.Time) []fact.Alias {
	var aliases []fact.Alias
	for _, id := range slices.Sorted(maps.Keys(moves)) {
		target := moves[id]
		if _, already := n[id]; already {
			continue
		}
		if n.resolve(target) == id {
			delete(n, target)
			aliases = append(aliases, fact.Alias{Entity: target, At: now, Target: target, Reason: "the repository took this name again"})
		}
		n[id] = target
		if !entities[id] {
			continue
		}
		reason := "it was linked to its repository"
		if id.Prefix() == "github" {
			reason = "the repository was renamed"
		}
		aliases = append(aliases, fact.Alias{Entity: id, At: now, Target: target, Reason: reason})
	}
	return aliases
}
