package resolver

import (
	"context"

	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
)

type (
	offerResolver struct{ *Resolver }
	priceResolver struct{ *Resolver }
)

func (r *Resolver) Offer() generated.OfferResolver { return offerResolver{r} }
func (r *Resolver) Price() generated.PriceResolver { return priceResolver{r} }

func (r *Resolver) networks() *payment.Networks { return r.Config.Payments.Known() }

// networkIDs spells networks as entities have them.
func (r *Resolver) networkIDs(names []string) []string {
	var ids []string
	for _, name := range names {
		network, _ := r.networks().Named(name)
		ids = append(ids, network.ID)
	}
	return ids
}

func (r queryResolver) Networks(context.Context) ([]payment.Network, error) {
	return r.networks().All(), nil
}

func (r entityResolver) Price(_ context.Context, e *model.Entity, networks []string) (*entity.Price, error) {
	if err := atMost("the number of networks", len(networks), maxFilterValues); err != nil || e.Entity.Service == nil {
		return nil, err
	}
	if networks == nil {
		return e.Entity.Service.PriceOn(e.ListedNetworks()), nil
	}
	return e.Entity.Service.PriceOn(r.networkIDs(networks)), nil
}

func (r priceResolver) Network(_ context.Context, p *entity.Price) (*payment.Network, error) {
	if p.Network == "" {
		return nil, nil
	}
	network, _ := r.networks().Named(p.Network)
	return &network, nil
}

func (r offerResolver) NetworkName(_ context.Context, o *model.Offer) (*string, error) {
	network, _ := r.networks().Named(o.Network)
	return model.OrNull(network.Name), nil
}

func (r offerResolver) Mainnet(_ context.Context, o *model.Offer) (*bool, error) {
	if network, known := r.networks().Named(o.Network); known {
		return new(!network.Testnet), nil
	}
	return nil, nil
}

func (r offerResolver) Usd(_ context.Context, o *model.Offer) (*float64, error) {
	cost, _ := r.networks().CostOf(o.Offer)
	return cost.USD, nil
}

func offersOf(offers []fact.Offer) []model.Offer {
	return convertAll(offers, func(o fact.Offer) model.Offer { return model.Offer{Offer: o} })
}
