package digits

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTrim(t *testing.T) {
	for value, want := range map[float64]float64{
		0.33999999999999997: 0.34, -0.09999999999999964: -0.1, 1.5e-9: 1.5e-9, 0: 0, 123456789012345678: 123456789012345678,
	} {
		require.Equal(t, want, Trim(value))
	}
}
