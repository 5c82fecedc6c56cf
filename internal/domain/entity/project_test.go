package entity

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/scoring"
)

func TestAModelHasThePriceThatItsListingShows(t *testing.T) {
	readings := scoring.Readings{"openrouter_price_blended": {{At: fact.Earliest, Value: 7}}}
	e := Entity{Scorecard: &Scorecard{Score: scoring.Compute(scoring.FoundationModel, readings, nil, fact.Earliest)}}
	require.Equal(t, new(7.0), e.TokenPrice(), "without details it has only its reading")

	e.Project = &ProjectTraits{Model: &fact.ModelDetails{InputPrice: new(0.1), OutputPrice: new(0.2)}}
	require.Equal(t, new(0.15), e.TokenPrice())

	e.Project.Model = &fact.ModelDetails{}
	require.Nil(t, e.TokenPrice(), "it is no longer sold by the token")
}
