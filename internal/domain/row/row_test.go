package row

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/scoring"
)

var noon = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func paidService() *entity.Entity {
	const id = "x402:https://api.example.com/v1/Quote"
	e := &entity.Entity{
		ID: id, Kind: fact.X402Service, Name: "Quotes", URL: fact.ID(id).Name(), Provider: "example.com", Status: fact.Active,
		Tags: []string{"a\x00b", "finance"}, FirstSeenAt: noon, Window: &entity.Window{Health: entity.Passing, Passed: 3, PassRate: new(1.0)},
	}
	e.Service = &entity.ServiceTraits{
		Endpoint: e.URL, Networks: []string{"base", "solana", "other"},
		Price:       &entity.Price{Per: entity.PerCall, USD: new(0.01), Network: "base", Source: entity.PriceFromProbe, CheckedAt: noon},
		OtherPrices: []payment.Cost{{Network: "solana", USD: new(0.02)}, {Network: "other"}},
	}
	e.SetSearchText("Share prices")
	return e
}

func TestARowUnpacksToItsEntityAndTakesANewWindowAlone(t *testing.T) {
	e := paidService()
	r := Of(e)
	require.Equal(t, e, r.Entity())
	require.Equal(t, e.Tags, slices.Collect(r.Texts(Tag)))

	later := noon.Add(time.Hour)
	next := r.WithWindow(&entity.Window{Health: entity.Failing, ValidChallengeAt: &later})
	require.True(t, next.SameProfile(r))
	require.Equal(t, "FAILING", next.Text(Health))
	require.Nil(t, next.Value(PassRate), "unknown is not 0")
	require.Equal(t, later, next.Entity().Service.Price.CheckedAt)
	require.Equal(t, e, r.Entity())
}

func TestThePriceOnNetworksIsTheEntitys(t *testing.T) {
	e := paidService()
	for _, networks := range [][]string{nil, {"base"}, {"solana"}, {"other", "solana"}, {"other"}, {"absent"}} {
		want := e.Service.PriceOn(networks).USDPerCall()
		got, known := Of(e).FigureOn(Price, networks)
		require.Equal(t, want != nil, known, networks)
		if known {
			require.Equal(t, *want, got, networks)
		}
	}
}

func TestEachPillarAndCategoryHasAFigureOfItsOwn(t *testing.T) {
	for _, weight := range scoring.Weights(scoring.FoundationModel) {
		require.True(t, Pillar(weight.Pillar) >= firstPillar && Pillar(weight.Pillar) < firstRating, weight.Pillar)
	}
	require.Less(t, Rating(benchmark.Rated[len(benchmark.Rated)-1]), firstOfWindow)
	require.LessOrEqual(t, int(figureCount), 8*maskBytes)
}
