package admission

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/catalog"
)

// state is all that a pass decides from.
type state struct {
	now        time.Time
	sightings  []candidate.Sighting
	formers    []candidate.Sighting   // of repositories whose name has passed to another
	aliases    map[fact.ID]fact.Alias // in force
	reused     map[fact.ID]bool       // the names that have passed
	reviews    []candidate.Review
	names      names // the stored aliases
	moves      names // what the sightings add to them
	judgements map[fact.ID]candidate.Judgement
	listings   map[fact.ID]fact.Listing // those that earlier passes wrote
	models     map[fact.ID]fact.ID      // a catalogue's model by its Hugging Face id
	entities   map[fact.ID]bool
}

func load(ctx context.Context, st *store.Store, now time.Time) (*state, error) {
	s := &state{
		now: now, names: names{}, judgements: map[fact.ID]candidate.Judgement{}, listings: map[fact.ID]fact.Listing{}, models: map[fact.ID]fact.ID{},
		aliases: map[fact.ID]fact.Alias{}, reused: map[fact.ID]bool{},
	}
	var group errgroup.Group
	group.Go(func() error {
		sightings, err := st.Catalog.CandidateSightings(ctx, "")
		for _, sighting := range sightings {
			if sighting.Source == candidate.SourceFormerRepository {
				s.formers = append(s.formers, sighting)
			} else {
				s.sightings = append(s.sightings, sighting)
			}
		}
		return err
	})
	group.Go(func() (err error) { s.reviews, err = st.Catalog.Reviews(ctx); return err })
	group.Go(func() error {
		aliases, err := st.Facts.AliasesAt(ctx, now)
		for _, alias := range aliases {
			if alias.Target != alias.Entity {
				s.names[alias.Entity], s.aliases[alias.Entity] = alias.Target, alias
			}
		}
		return err
	})
	group.Go(func() error { return s.loadListings(ctx, st) })
	group.Go(func() error {
		judgements, err := st.Catalog.Judgements(ctx, catalog.CandidateFilter{AsOf: now})
		for _, j := range judgements {
			s.judgements[j.Candidate] = j
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s.moves = findMoves(s.sightings)
	maps.DeleteFunc(s.moves, func(id, _ fact.ID) bool { return s.models[id] != "" })
	return s, s.loadEntities(ctx, st)
}

func (s *state) loadListings(ctx context.Context, st *store.Store) error {
	listings, err := st.Catalog.LastListings(ctx, s.now, fact.SourceGitHub, fact.SourceNPM, fact.SourcePyPI, fact.SourceHuggingFace, fact.SourceOpenRouter)
	for _, listing := range listings {
		if listing.Source != fact.SourceOpenRouter {
			s.listings[listing.Entity] = listing
			continue
		}
		for _, link := range listing.Details.Links {
			s.models[link] = listing.Entity
		}
	}
	return err
}

// loadEntities finds the ids that are entities, however they became one.
func (s *state) loadEntities(ctx context.Context, st *store.Store) (err error) {
	var unsure []fact.ID
	for _, sighting := range s.sightings {
		for _, id := range append([]fact.ID{sighting.Record, sighting.Candidate}, sighting.Links...) {
			if _, listed := s.listings[id]; !listed && id.Kind() == fact.Application {
				unsure = append(unsure, id)
			}
		}
	}
	slices.Sort(unsure)
	s.entities, err = st.Catalog.WithScoredFacts(ctx, slices.Compact(unsure))
	for id := range s.listings {
		s.entities[id] = true
	}
	return err
}
