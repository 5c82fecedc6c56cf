package admission

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// takeover is a renamed repository's old name passing to another repository. The facts under that name are the first one's.
type takeover struct {
	former    candidate.Sighting
	successor fact.ID   // the first repository's new name
	readUntil time.Time // later readings under the name are the second repository's
	wasEntity bool
}

func (t takeover) name() fact.ID { return t.former.Record }

// done is the sighting which says that the two are told apart.
func (t takeover) done() candidate.Sighting {
	done := t.former
	done.At = done.At.Add(time.Millisecond) // the newer row stands
	done.Candidate, done.Gone = t.successor, true
	return done
}

// findTakeovers lists those that are still to be carried out, and whose first repository has been found under its new name.
func (s *state) findTakeovers() []takeover {
	newest, holders := newestByRepository(s.sightings), map[fact.ID]candidate.Sighting{}
	for _, repo := range newest {
		holders[repo.Record] = repo
	}
	pending := slices.DeleteFunc(slices.Clone(s.formers), func(f candidate.Sighting) bool { return f.Gone })
	// An alias tells of a rename even where the old name's last sighting is gone.
	for name, alias := range s.aliases {
		first, second := holders[s.names.resolve(name)], holders[name]
		noted := slices.ContainsFunc(pending, func(f candidate.Sighting) bool { return f.Record == name })
		if alias.Reason == reasonRenamed && first.RepositoryID != 0 && second.At.After(alias.At) && !noted {
			pending = append(pending, candidate.FormerRepository(name, first.RepositoryID, alias.At, second.At))
		}
	}
	var takeovers []takeover
	for _, former := range pending {
		successor := newest[former.RepositoryID].Record
		if successor == "" || successor == former.Record {
			continue
		}
		t := takeover{former: former, successor: successor, readUntil: former.ActiveAt, wasEntity: s.entities[former.Record]}
		if alias, renamed := s.aliases[former.Record]; renamed && alias.At.Before(former.At) {
			t.readUntil = former.At.Add(-time.Millisecond) // nothing is collected for an alias
		}
		takeovers = append(takeovers, t)
	}
	return takeovers
}

// separate makes the state forget what it knew under the names taken over, and returns the alias facts that free them.
func (s *state) separate(takeovers []takeover) []fact.Alias {
	var aliases []fact.Alias
	settled := slices.DeleteFunc(slices.Clone(s.formers), func(f candidate.Sighting) bool { return !f.Gone || f.Candidate == f.Record })
	for _, t := range takeovers {
		name := t.name()
		settled = append(settled, t.done())
		if _, aliased := s.names[name]; aliased {
			delete(s.names, name)
			aliases = append(aliases, fact.Alias{Entity: name, At: s.now, Target: name, Reason: "another repository took this name"})
		}
		for older, target := range s.names {
			if target == name && older.Prefix() == "github" && older != t.successor {
				s.names[older] = t.successor
				aliases = append(aliases, fact.Alias{Entity: older, At: s.now, Target: t.successor, Reason: reasonRenamed})
			}
		}
		delete(s.judgements, name)
		if t.wasEntity {
			s.entities[t.successor] = true
			s.listings[name] = fact.Listing{}
		}
	}
	for _, former := range settled {
		s.reused[former.Record] = true
		s.entities[former.Record] = s.judgements[former.Record].Verdict == candidate.Admitted
		for i, review := range s.reviews {
			if review.Candidate == former.Record && review.At.Before(former.At) {
				s.reviews[i].Candidate = former.Candidate
			}
		}
	}
	return aliases
}

// moveHistory stores the first repository's facts under its new name, and retracts them under the old.
func (t takeover) moveHistory(ctx context.Context, st *store.Store) error {
	history, err := st.Catalog.HistoryOf(ctx, t.name(), t.former.At.Add(-time.Millisecond))
	if err != nil {
		return err
	}
	readings := slices.DeleteFunc(history.Readings, func(r fact.Reading) bool { return r.At.After(t.readUntil) })
	if err := move(ctx, st, t, facts.Readings, readings, func(r *fact.Reading) { r.Entity = t.successor }); err != nil {
		return err
	}
	if err := move(ctx, st, t, facts.BenchmarkResults, history.Results, func(r *fact.BenchmarkResult) { r.Entity = t.successor }); err != nil {
		return err
	}
	return move(ctx, st, t, facts.Listings, history.Listings, func(l *fact.Listing) { l.Entity = t.successor })
}

func move[Fact any](ctx context.Context, st *store.Store, t takeover, table facts.Table[Fact], facts []Fact, rename func(*Fact)) error {
	if len(facts) == 0 {
		return nil
	}
	moved := slices.Clone(facts)
	for i := range moved {
		rename(&moved[i])
	}
	if err := table.Insert(ctx, st.DB, moved); err != nil {
		return err
	}
	reason := "It is about the repository that had this name before, which is now " + string(t.successor) + "."
	_, err := table.Correct(ctx, st.DB, facts, fact.Amendment{Retract: true, Reason: reason})
	return err
}
