package discovery

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/catalog"
)

// target is something to collect for.
type target struct {
	id     fact.ID
	linked []fact.ID // its own id first
	former []fact.ID
	score  float64
	lost   *candidate.Sighting // what is wanted is the repository that had the id before
}

// links lists its ids with one prefix, such as its npm packages.
func (t target) links(prefix string) []fact.ID {
	return slices.DeleteFunc(slices.Clone(t.linked), func(id fact.ID) bool { return id.Prefix() != prefix })
}

func (t target) link(prefix string) fact.ID { return append(t.links(prefix), "")[0] }

// term is what a text must say to mean it, or "" where its name could be an ordinary word.
func (t target) term() string {
	name := t.id.Name()
	if t.id.Kind() == fact.FoundationModel {
		_, name, _ = strings.Cut(name, "/")
	}
	if !strings.ContainsAny(name, "0123456789/-_.") || strings.ContainsAny(name, "\"\\ ") || len(name) > fact.MaxLabelLength {
		return ""
	}
	return name
}

// Deriver gives the applications and models with their scores.
type Deriver interface {
	Scored(ctx context.Context, at time.Time) ([]*entity.Entity, error)
}

// targetList is shared by the collectors, since working out the scores takes a moment.
type targetList struct {
	mu      sync.Mutex
	at      time.Time
	targets []target
}

const targetsLast = 5 * time.Minute

func (l *targetList) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.at = time.Time{}
}

// entities lists the applications and models, the best scored first.
func (p *Projects) entities(ctx context.Context) ([]target, error) {
	l := &p.targets
	l.mu.Lock()
	defer l.mu.Unlock()
	now := fact.Moment(p.env.Clock.Now())
	if now.Sub(l.at) < targetsLast {
		return l.targets, nil
	}
	entities, err := p.deriver.Scored(ctx, now)
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, e := range entities {
		if e.Shown() && !slices.ContainsFunc(p.env.Config.Discovery.SkipTags, func(tag string) bool { return e.HasTag(strings.ToLower(tag)) }) {
			targets = append(targets, targetOf(e))
		}
	}
	sortTargets(targets)
	lendRepositories(targets)
	l.at, l.targets = now, targets
	return targets, nil
}

func targetOf(e *entity.Entity) target {
	t := target{id: e.ID, linked: []fact.ID{e.ID}, former: e.Aliases}
	if e.Project != nil {
		t.linked = append(t.linked, e.Project.Links...)
	}
	for _, alias := range e.Aliases {
		if !slices.Contains(t.linked, alias) {
			t.linked = append(t.linked, alias)
		}
	}
	if e.Scorecard.Value != nil && e.Status == fact.Active {
		t.score = *e.Scorecard.Value
	}
	return t
}

func sortTargets(targets []target) {
	slices.SortFunc(targets, func(a, b target) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id)) })
}

// lendRepositories gives a model the repository that names its Hugging Face page as its own.
func lendRepositories(targets []target) {
	repositories := map[fact.ID]fact.ID{}
	for _, t := range slices.Backward(targets) {
		if hub := t.link("hf"); hub != "" && t.id.Prefix() == "github" {
			repositories[hub] = t.id
		}
	}
	for i, t := range targets {
		if repo := repositories[t.link("hf")]; repo != "" && t.id.Kind() == fact.FoundationModel {
			targets[i].linked = append(targets[i].linked, repo)
		}
	}
}

// undescribed lists the repositories that no collector reads: those only mentioned so far, the pending ones
// that no search has shown for a week, admitted ones that have vanished and may return, and those that lost their name.
func (p *Projects) undescribed(ctx context.Context) ([]target, error) {
	now := p.env.Clock.Now()
	sightings, err := p.env.Store.Catalog.CandidateSightings(ctx, fact.SourceGitHub)
	if err != nil {
		return nil, err
	}
	seen := map[fact.ID]candidate.Sighting{}
	for _, sighting := range sightings {
		seen[sighting.Record] = sighting
	}
	targets, err := p.lostRepositories(ctx, sightings)
	if err != nil {
		return nil, err
	}
	judgements, err := p.env.Store.Catalog.Judgements(ctx, catalog.CandidateFilter{AsOf: now})
	for _, j := range judgements {
		last, described := seen[j.Candidate]
		stale := now.Sub(last.At) > 7*day && j.Verdict == candidate.Pending
		if j.Candidate.Prefix() == "github" && (!described && j.Verdict == candidate.Waiting || stale || last.Gone && j.Verdict == candidate.Admitted) {
			targets = append(targets, target{id: j.Candidate, score: j.Points})
		}
	}
	sortTargets(targets)
	return targets, err
}
