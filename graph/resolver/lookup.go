package resolver

import (
	"context"
	"math"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/derive"
	"assay/internal/figures/lookup"
)

// namesPerEntity is how many comparisons of names are charged as one entity computed.
const namesPerEntity = 50

func (r queryResolver) Verify(ctx context.Context, url string, offer *model.OfferInput, maxAge *int, toolsDigest *string) (*model.Verification, error) {
	question, err := questionOf(offer, maxAge)
	if err != nil {
		return nil, err
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := fact.ParseID(url); err != nil && fact.Domain(url) == "" {
		return nil, apierror.New(apierror.BadInput, "url must be a whole URL such as https://host/path, or a service's id")
	}
	question.ToolsDigest, err = approvedDigest(toolsDigest)
	if err != nil {
		return nil, err
	}
	question.Networks = r.networks()
	e := lookup.ServiceAt(snap, url)
	verifier := lookup.Verifier{Facts: r.Store.Facts, OptOuts: r.Store.Accounts}
	answer, err := verifier.Verify(ctx, e, question, snap.At, r.Clock.Now())
	return &model.Verification{Verification: answer, Entity: model.One(snap, e)}, err
}

func questionOf(offer *model.OfferInput, maxAge *int) (q lookup.Question, err error) {
	if maxAge != nil {
		if *maxAge < 0 || *maxAge > math.MaxInt32 {
			return q, apierror.New(apierror.BadInput, "maxAge must be from 0 to %d seconds", math.MaxInt32)
		}
		q.MaxAge = new(time.Duration(*maxAge) * time.Second)
	}
	if offer != nil {
		q.Offer, err = lookup.NormalOffer(fact.Offer{
			Scheme: valueOr(offer.Scheme, ""), Network: valueOr(offer.Network, ""), Asset: valueOr(offer.Asset, ""),
			Amount: valueOr(offer.Amount, ""), PayTo: valueOr(offer.PayTo, ""), Tool: valueOr(offer.Tool, ""),
		})
	}
	return q, refused(err)
}

func (r queryResolver) Resolve(ctx context.Context, inputs []string) ([]model.Resolution, error) {
	if err := atMost("the number of inputs", len(inputs), maxPage); err != nil {
		return nil, err
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	resolutions, found := make([]model.Resolution, len(inputs)), make([]*entity.Entity, len(inputs))
	var unknown []string
	for i, matches := range lookup.Resolve(snap, inputs) {
		resolutions[i] = model.Resolution{Input: inputs[i], Status: model.ResolutionStatusUnknown}
		switch len(matches) {
		case 0:
			unknown = append(unknown, inputs[i])
		case 1:
			resolutions[i].Status, found[i] = model.ResolutionStatusFound, matches[0].Entity()
		default:
			resolutions[i].Status = model.ResolutionStatusAmbiguous
			resolutions[i].Candidates = convertAll(matches[:min(len(matches), lookup.MaxCandidates)], idOfRow)
		}
	}
	near, compared := lookup.NearMisses(snap, unknown)
	derive.CountEntities(ctx, compared/namesPerEntity)
	for i, input := range inputs {
		if candidates, missed := near[input]; missed {
			resolutions[i].Candidates = convertAll(candidates, idOfRow)
		}
	}
	for i, e := range listedTogether(snap, found) {
		resolutions[i].Entity = e
	}
	return resolutions, nil
}

func (r queryResolver) Alternatives(ctx context.Context, id string, orderBy *model.Measurement, filter *model.EntityFilter, first *int) ([]model.Alternative, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	snap, err := r.Snapshots.CurrentIn(ctx)
	if err != nil {
		return nil, err
	}
	original := lookup.ServiceAt(snap, id)
	if parsed, err := fact.ParseID(id); original == nil && err == nil {
		original = snap.Entity(parsed)
	}
	if original == nil {
		return nil, apierror.New(apierror.BadInput, "no entity has that id or URL: use search to find services for a purpose")
	}
	list := listSpec{Filter: valueOr(filter, model.EntityFilter{}), Order: model.EntityOrder(valueOr(orderBy, model.MeasurementPassRateLowerBound))}
	if len(list.Filter.Kinds) == 0 && !original.Kind.Scored() {
		list.Filter.Kinds = []fact.Kind{original.Kind}
	}
	order, err := orderOf(list)
	if err != nil {
		return nil, err
	}
	picked, err := r.filterOf(list.Filter)
	if err != nil {
		return nil, err
	}
	own := snap.Row(original.ID)
	matches := lookup.Alternatives(snap, own, picked, order, size)
	alternatives := make([]model.Alternative, len(matches))
	for i, e := range listedTogether(snap, row.Entities(matches)) {
		e.PriceOn(picked.Networks)
		alternatives[i] = model.Alternative{Entity: e, Shared: lookup.Shared(own, matches[i])}
	}
	return alternatives, nil
}

func idOfRow(r *row.Row) string { return string(r.ID) }
