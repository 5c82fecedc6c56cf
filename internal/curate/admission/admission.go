// Package admission turns what discovery has seen into judgements, entities and aliases.
package admission

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// Outcome is what a pass changed.
type Outcome struct {
	Judgements []candidate.Judgement
	Listings   []fact.Listing
	Aliases    []fact.Alias
}

// Run judges every candidate and stores what differs from the last time. It contacts nobody,
// and a pass that was cut short is completed by the next.
func Run(ctx context.Context, st *store.Store, now time.Time) (Outcome, error) {
	s, err := load(ctx, st, fact.Moment(now))
	if err != nil {
		return Outcome{}, err
	}
	takeovers := s.findTakeovers()
	var done []candidate.Sighting
	for _, t := range takeovers {
		if err := t.moveHistory(ctx, st); err != nil {
			return Outcome{}, err
		}
		done = append(done, t.done())
	}
	out := s.decide(takeovers)
	if err := facts.Aliases.Insert(ctx, st.DB, out.Aliases); err != nil {
		return Outcome{}, err
	}
	// Judgements go first: after a crash, an entity without one would look like an imported one.
	if err := st.Catalog.InsertJudgements(ctx, out.Judgements); err != nil {
		return Outcome{}, err
	}
	if err := facts.Listings.Insert(ctx, st.DB, out.Listings); err != nil {
		return Outcome{}, err
	}
	return out, st.Catalog.InsertSightings(ctx, done)
}

func (s *state) decide(takeovers []takeover) Outcome {
	out := Outcome{Aliases: s.separate(takeovers)}
	out.Aliases = lastOfEach(append(out.Aliases, s.adoptMoves()...))
	for id := range s.names {
		if s.entities[id] {
			s.entities[s.names.resolve(id)] = true
		}
	}
	reviews := map[fact.ID]*candidate.Review{}
	for _, review := range s.reviews {
		reviews[s.names.resolve(review.Candidate)] = &review
	}
	groups := s.group()
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		profile := candidate.NewProfile(id, groups[id])
		judgement := s.judge(profile, reviews[id])
		if !sameJudgement(judgement, s.judgements[id]) {
			out.Judgements = append(out.Judgements, judgement)
		}
		last, listed := s.listings[id]
		listing := listingOf(profile, judgement)
		if s.reused[id] && judgement.Verdict != candidate.Admitted {
			listing.Status = fact.Deleted // the id has facts, though none of this repository
		}
		if (listed || judgement.Verdict == candidate.Admitted) && !fact.SameListing(listing, last) {
			out.Listings = append(out.Listings, listing)
		}
	}
	for id, last := range s.judgements {
		if successor := s.names.resolve(id); successor != id && last.Verdict != candidate.Merged {
			last.At, last.Verdict, last.Basis, last.Reason = s.now, candidate.Merged, candidate.ByRules, "it is now "+string(successor)
			out.Judgements = append(out.Judgements, last)
		}
	}
	return out
}

func (s *state) group() map[fact.ID][]candidate.Sighting {
	groups := map[fact.ID][]candidate.Sighting{}
	for _, sighting := range s.sightings {
		id := s.names.resolve(sighting.Candidate)
		// Under a former name GitHub shows an older state, or by now another repository.
		if sighting.Source != fact.SourceGitHub || sighting.Record == id {
			groups[id] = append(groups[id], sighting)
		}
	}
	return groups
}

// judge never takes an admission back by the rules: an entity that fades keeps its history, and its score shows it.
func (s *state) judge(profile candidate.Profile, review *candidate.Review) candidate.Judgement {
	j, last := profile.Judge(s.now), s.judgements[profile.ID]
	model, catalogued := s.models[profile.ID]
	switch {
	case catalogued:
		j.Verdict, j.Reason = candidate.Merged, "it is "+string(model)
	case review != nil:
		j.Verdict, j.Basis, j.Reason = candidate.Rejected, candidate.ByReview, cmp.Or(review.Note, "an operator decided")
		if review.Admit {
			j.Verdict = candidate.Admitted
			if last.Verdict == "" && s.entities[profile.ID] {
				j.Basis = candidate.Existing // a reviewed repository under its new name
			}
		}
	case last.Verdict == candidate.Admitted:
		j.Verdict, j.Basis, j.Reason = last.Verdict, last.Basis, last.Reason
	case s.entities[profile.ID]:
		j.Verdict, j.Basis, j.Reason = candidate.Admitted, candidate.Existing, "it was an entity already"
	}
	return j
}

func sameJudgement(a, b candidate.Judgement) bool {
	return a.Verdict == b.Verdict && a.Reason == b.Reason && a.Name == b.Name && a.Description == b.Description &&
		slices.Equal(a.Sources, b.Sources) && slices.Equal(a.Axes, b.Axes)
}

// listingOf takes its text from the candidate's own record alone, since anyone can publish a package that names a repository.
func listingOf(profile candidate.Profile, j candidate.Judgement) fact.Listing {
	listing := fact.Listing{Entity: profile.ID, At: j.At, Source: profile.ID.Issuer(), Tags: profile.Tags()}
	listing.Details.Links = profile.Links()
	if own := profile.Own(); own != nil {
		listing.Name, listing.Description, listing.URL, listing.Version = own.Name, own.Description, own.URL, own.Version
		switch {
		case own.Gone:
			listing.Status = fact.Deleted
		case own.Archived || j.Verdict == candidate.Merged:
			listing.Status = fact.Deprecated
		default:
			listing.Status = fact.Active
		}
	}
	if j.Verdict == candidate.Rejected {
		listing.Status = fact.Deleted
	}
	return listing
}
