package signals

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Target is something to collect for.
type Target struct {
	ID      fact.ID
	Linked  []fact.ID // its own id first
	Aliases []fact.ID
	Slug    string // a model's permanent name in the catalogue
	Score   float64
	Lost    *candidate.Sighting // if set, the target is the repository that had this id before it was renamed
}

// Links lists its ids with one prefix, such as its npm packages.
func (t Target) Links(prefix string) []fact.ID {
	return slices.DeleteFunc(slices.Clone(t.Linked), func(id fact.ID) bool { return id.Prefix() != prefix })
}

// Link is the first of Links, or "".
func (t Target) Link(prefix string) fact.ID { return append(t.Links(prefix), "")[0] }

// LinkedTo wants the targets that have an id with the prefix.
func LinkedTo(prefix string) func(Target) bool {
	return func(t Target) bool { return t.Link(prefix) != "" }
}

// Declaring wants the targets that have a link of the type, and are of a kind that the signal counts for.
func Declaring(link links.Type, signal Name) func(Target) bool {
	return func(t Target) bool { return t.Link(string(link)) != "" && signal.CountsFor(t.ID) }
}

// IsRepository wants the targets that are repositories on GitHub.
func IsRepository(t Target) bool { return t.ID.Prefix() == "github" }

// Deriver gives the applications and models with their scores.
type Deriver interface {
	Scored(ctx context.Context, at time.Time, emit func([]*entity.Entity) error) error
}

// TargetList is shared by the collectors, since working out the scores takes a moment.
type TargetList struct {
	env     source.Env
	deriver Deriver

	mu      sync.Mutex
	at      time.Time
	targets []Target
}

const targetListLifetime = 5 * time.Minute

// NewTargetList makes a list that is worked out when it is first needed.
func NewTargetList(env source.Env, deriver Deriver) *TargetList {
	return &TargetList{env: env, deriver: deriver}
}

// Expire makes the next call of All see new entities.
func (l *TargetList) Expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.at = time.Time{}
}

// All lists the applications and models, the best scored first.
func (l *TargetList) All(ctx context.Context) ([]Target, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := fact.Moment(l.env.Clock.Now())
	if now.Sub(l.at) < targetListLifetime {
		return l.targets, nil
	}
	var targets []Target
	err := l.deriver.Scored(ctx, now, func(batch []*entity.Entity) error {
		for _, e := range batch {
			if e.Shown() && !slices.ContainsFunc(l.env.Config.Discovery.SkipTags, func(tag string) bool { return e.HasTag(strings.ToLower(tag)) }) {
				targets = append(targets, targetOf(e))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	SortTargets(targets)
	linkModelRepositories(targets)
	l.at, l.targets = now, targets
	return targets, nil
}

func targetOf(e *entity.Entity) Target {
	t := Target{ID: e.ID, Linked: []fact.ID{e.ID}, Aliases: e.Aliases}
	if e.Project != nil {
		t.Linked = append(t.Linked, e.Project.Links...)
		if e.Project.Model != nil {
			t.Slug = e.Project.Model.Slug
		}
	}
	for _, alias := range e.Aliases {
		if !slices.Contains(t.Linked, alias) {
			t.Linked = append(t.Linked, alias)
		}
	}
	if e.Scorecard.Value != nil && e.Status == fact.Active {
		t.Score = *e.Scorecard.Value
	}
	return t
}

// SortTargets puts the best scored first.
func SortTargets(targets []Target) {
	slices.SortFunc(targets, func(a, b Target) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
}

// linkModelRepositories gives a model the repository that names its Hugging Face page as its own.
func linkModelRepositories(targets []Target) {
	repositories := map[fact.ID]fact.ID{}
	for _, t := range slices.Backward(targets) {
		if hub := t.Link("hf"); hub != "" && t.ID.Prefix() == "github" {
			repositories[hub] = t.ID
		}
	}
	for i, t := range targets {
		if repo := repositories[t.Link("hf")]; repo != "" && t.ID.Kind() == fact.FoundationModel {
			targets[i].Linked = append(targets[i].Linked, repo)
		}
	}
}
