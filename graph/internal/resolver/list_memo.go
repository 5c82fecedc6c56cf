package resolver

import (
	"fmt"
	"reflect"
	"slices"

	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/snapshot"
)

// listOf spares a list of one kind from looking at the others.
func listOf(snap *snapshot.Snapshot, f model.EntityFilter, conditions []snapshot.Condition, order snapshot.Order) []*entity.Entity {
	if len(f.Kinds) == 1 {
		return snap.ListKind(f.Kinds[0], conditions, order)
	}
	return snap.List(conditions, order)
}

// wholeKinds is empty for a filter that asks for anything but kinds. It has few values, so a snapshot can remember by it.
func wholeKinds(f model.EntityFilter) string {
	kinds := slices.Compact(slices.Sorted(slices.Values(f.Kinds)))
	if f.Kinds = nil; !reflect.ValueOf(f).IsZero() {
		return ""
	}
	return fmt.Sprint(kinds)
}

// facetOf gives up to maxPage counts, which the caller must not change.
func facetOf(c *model.EntityConnection, by model.Grouping) []model.FacetCount {
	count := func() []model.FacetCount {
		groups := snapshot.GroupBy(c.Matches, groupKeys(by))
		counts := make([]model.FacetCount, min(maxPage, len(groups)))
		for i := range counts {
			counts[i] = model.FacetCount{Value: groups[i].Key, Count: len(groups[i].Members)}
		}
		return counts
	}
	if c.WholeKinds == "" {
		return count()
	}
	type key struct {
		kinds string
		by    model.Grouping
	}
	return snapshot.Memo(c.Snapshot, key{c.WholeKinds, by}, count)
}
