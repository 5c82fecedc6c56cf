package chunked

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestACopyChangesAloneAndKnowsWhere(t *testing.T) {
	const size = 3 * chunkSize
	rapid.Check(t, func(t *rapid.T) {
		lists, models := []*List[int]{{}}, [][size]int{{}}
		for range 4 {
			from := rapid.IntRange(0, len(lists)-1).Draw(t, "from")
			draft, model := lists[from].Edit(), models[from]
			for _, i := range rapid.SliceOf(rapid.IntRange(0, size-1)).Draw(t, "places") {
				model[i]++
				draft.Set(i, model[i])
			}
			lists, models = append(lists, &draft.List), append(models, model)
		}
		for n, list := range lists {
			var got [size]int
			for i, item := range list.All() {
				got[i] = item
			}
			require.Equal(t, models[n], got)
			var differing []int
			for i := range size {
				if models[n][i] != models[1][i] {
					differing = append(differing, i)
				}
			}
			require.Equal(t, differing, slices.Collect(list.Differences(lists[1])))
		}
	})
}
