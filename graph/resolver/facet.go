package resolver

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/figures/snapshot"
)

func (connectionResolver) Facet(_ context.Context, c *model.EntityConnection, by model.Grouping, first *int) ([]model.FacetCount, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	counts := facetOf(c, by)
	return counts[:min(size, len(counts))], nil
}

var groupings = map[model.Grouping]func(*entity.Entity) []string{
	model.GroupingKind:   func(e *entity.Entity) []string { return []string{string(e.Kind)} },
	model.GroupingTag:    func(e *entity.Entity) []string { return e.Tags },
	model.GroupingStatus: func(e *entity.Entity) []string { return []string{string(model.StatusOf(e.Status))} },
	model.GroupingSource: func(e *entity.Entity) []string { return model.Texts(e.Sources) },
	model.GroupingProvider: func(e *entity.Entity) []string {
		if e.Provider == "" {
			return nil
		}
		return []string{e.Provider}
	},
	model.GroupingHealth: func(e *entity.Entity) []string {
		if e.Window == nil {
			return nil
		}
		return []string{string(e.Window.Health)}
	},
	model.GroupingNetwork:  networksOf,
	model.GroupingProtocol: protocolsOf,
	model.GroupingInterval: func(e *entity.Entity) []string {
		if e.Window == nil || e.Window.Interval == "" {
			return nil
		}
		return []string{strings.ToUpper(string(e.Window.Interval))}
	},
	model.GroupingEvidenceType: func(e *entity.Entity) []string { return model.Texts(e.Known().Types) },
	model.GroupingSignIn:       func(e *entity.Entity) []string { return []string{string(model.SignInOf(e))} },
	model.GroupingTask: func(e *entity.Entity) []string {
		var ids []string
		for _, m := range e.Known().Matches {
			ids = append(ids, m.Task)
		}
		return ids
	},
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
		groups := snapshot.GroupBy(c.Matches(), groupings[by])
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
