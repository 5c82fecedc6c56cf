package web

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADiffShowsWhatAReaderWouldMiss(t *testing.T) {
	same := strings.Repeat("word ", 100)
	edits := toolChange{InstructionsBefore: same + "end", InstructionsAfter: same + "\u200b\U000e0041end"}.Diff()
	require.Equal(t, []edit{
		{Text: " […] " + same[len(same)-diffContext:]}, {Text: "⟨U+200B⟩⟨U+E0041⟩", Added: true}, {Text: "end"},
	}, edits)
	require.Equal(t, []edit{{Text: "is "}, {Text: "true", Removed: true}, {Text: "false", Added: true}},
		toolChange{InstructionsBefore: "is true", InstructionsAfter: "is false"}.Diff())
}

func TestPartsThatDoNotAddUpAreExplained(t *testing.T) {
	half := func(value number) pillar { return pillar{Weight: new(number(0.5)), Value: &value} }
	require.True(t, (&score{Value: new(number(20.08)), Pillars: []pillar{half(20.08), half(20.08), {}}}).RoundingShows())
	require.False(t, (&score{Value: new(number(20)), Pillars: []pillar{half(20), half(20), {}}}).RoundingShows())
}
