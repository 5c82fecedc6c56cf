package scoring

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDriveBlamesANewSignalThatLowersItsPillar(t *testing.T) {
	stars := Contribution{Signal: "github_stars", Input: 9000, Value: 90}
	before := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars}}, nil)
	after := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars, {Signal: "npm_weekly", Input: 3, Value: 10}}}, nil)
	require.Equal(t, Driver{Signal: "npm_weekly", After: new(3.0), Effect: -16}, Drive(Application, before, after))
}
