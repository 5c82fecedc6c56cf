package scoring

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOwnWeights(t *testing.T) {
	score := Assemble(Application, map[Pillar][]Contribution{Adoption: {{Value: 80}}, Community: {{Value: 40}}}, nil)
	own, err := OwnWeights(Application, []Weight{{Adoption, 1}, {Community, 2}, {Quality, 1}})
	require.NoError(t, err)
	require.InDelta(t, 40, *score.Under(own), 1e-9)
	require.Nil(t, score.Under([]Weight{{Quality, 1}, {Adoption, 0}}))

	for message, chosen := range map[string][]Weight{
		"has no pillar EFFICIENCY": {{Efficiency, 1}},
		"two weights":              {{Quality, 1}, {Quality, 1}},
		"negative":                 {{Quality, 2}, {Adoption, -1}},
		"above 0":                  {{Quality, 0}},
		"finite":                   {{Quality, 1e308}, {Adoption, 1e308}},
	} {
		_, err := OwnWeights(Application, chosen)
		require.ErrorContains(t, err, message)
	}
}
