package derive

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/task"
	"assay/internal/platform/cores"
	"assay/internal/store/facts"
)

const (
	otherReadsAtOnce = 2
	entitiesPerCore  = 64 // at the least
)

// sharedInputs is what holds for every entity at one moment.
type sharedInputs struct {
	Deriver  // whose store is for this computation alone
	at       time.Time
	aliases  Aliases
	rules    *task.Rules
	owned    []fact.ID
	networks *payment.Networks
}

func (d Deriver) sharedInputsAt(ctx context.Context, t time.Time, known Aliases) (sharedInputs, error) {
	editorial, err := d.Store.Facts.EditorialAt(ctx, t)
	if err != nil {
		return sharedInputs{}, err
	}
	rules, err := task.NewRules(editorial.TaskRules)
	if err != nil {
		return sharedInputs{}, err
	}
	networks, err := payment.NewNetworks(editorial.Networks)
	return sharedInputs{Deriver: d, at: t, aliases: known, rules: rules, owned: editorial.Owned, networks: networks}, err
}

// batch is some entities that exist at one moment, with the facts that they are filled in from.
type batch struct {
	sharedInputs
	entities []*entity.Entity
	ids      []fact.ID

	// records has the listings in force, now or at a scorecard's earlier moments, by entity and newest first. It includes those of aliases.
	records   map[fact.ID][]fact.Listing
	windows   map[fact.ID]*entity.Window
	scores    *Scorer
	presences map[fact.ID][]fact.Presence
	terms     map[fact.ID]*facts.TrackedTerms
	evidence  map[fact.ID]evidenceInputs
	tools     map[fact.ID]*entity.ToolTraits
}

func idsOf(entities []*entity.Entity, fits func(*entity.Entity) bool) []fact.ID {
	ids := make([]fact.ID, 0, len(entities))
	for _, e := range entities {
		if fits(e) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (b *batch) idsOfKind(kind fact.Kind) []fact.ID {
	return idsOf(b.entities, func(e *entity.Entity) bool { return e.Kind == kind })
}

// fill reads all of the batch's facts, and computes each entity from them.
// The score inputs take longest to read, so the services are computed meanwhile.
func (b *batch) fill(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return b.readScoreInputs(ctx) })
	group.Go(func() error {
		err := b.readOtherFacts(ctx)
		if err == nil {
			b.computeEach(isMeasured)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	b.computeEach(isScored)
	return nil
}

func (b *batch) readOtherFacts(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if len(b.entities) > smallWork {
		group.SetLimit(otherReadsAtOnce)
	}
	for _, read := range []func(context.Context) error{b.readWindows, b.readRecords, b.readServiceFacts, b.readEvidenceInputs, b.readTools} {
		group.Go(func() error { return read(ctx) })
	}
	return group.Wait()
}

func (b *batch) computeEach(fits func(*entity.Entity) bool) {
	cores.Share(len(b.entities), entitiesPerCore, func(from, until int) {
		for _, e := range b.entities[from:until] {
			if fits(e) {
				b.compute(e)
			}
		}
	})
}

func (b *batch) readWindows(ctx context.Context) (err error) {
	b.windows, err = b.Store.Rollup.Windows(ctx, idsOf(b.entities, isMeasured), b.at)
	return err
}

func (b *batch) compute(e *entity.Entity) {
	listings := standingAt(e.ID, b.records[e.ID], b.at)
	describe(e, listings)
	if b.Republish {
		republish(e, listings)
	}
	if isScored(e) {
		e.Scorecard = b.scorecard(e.ID)
	} else {
		window := b.windows[e.ID]
		e.Service = registryTraits(e.ID, listings, b.presences[e.ID], b.at)
		b.addPayment(e.Service, listings, b.terms[e.ID], window)
		e.Window = window
	}
	e.Project = projectTraits(e.ID, listings)
	e.Tools = b.tools[e.ID]
	b.addEvidenceTraits(e, listings)
	e.SetSearchText(unshownText(listings))
}
