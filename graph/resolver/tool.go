package resolver

import (
	"context"
	"slices"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
)

// withTools picks the servers that have listed their tools.
func withTools(entities []*entity.Entity) []fact.ID {
	return idsOf(slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return e.Tools == nil }))
}

func (r entityResolver) toolStandings(ctx context.Context, e *model.Entity) (map[fact.ID]tool.Standing, error) {
	type key struct{}
	return model.Batched(e, key{}, func(entities []*entity.Entity) (map[fact.ID]tool.Standing, error) {
		return r.Store.Facts.ToolsAt(ctx, withTools(entities), e.Snapshot.At)
	})
}

// toolPage is the arguments of Entity.tools.
type toolPage struct {
	name          string
	first, offset int
}

func (p toolPage) of(l tool.Listing) []string {
	var digests []string
	for i, name := range l.Names {
		if p.name == "" || p.name == name {
			digests = append(digests, l.Digests[i])
		}
	}
	digests, _ = paginate(digests, p.offset, p.first, nil)
	return digests
}

func (r entityResolver) Tools(ctx context.Context, e *model.Entity, name *string, first, offset *int) ([]tool.Definition, error) {
	page := toolPage{valueOr(name, ""), min(valueOr(first, tool.MaxTools), tool.MaxTools), valueOr(offset, 0)}
	if page.first < 0 || page.offset < 0 {
		return nil, apierror.New(apierror.BadInput, "first and offset must not be negative")
	}
	if e.Tools == nil {
		return nil, nil
	}
	standings, err := r.toolStandings(ctx, e)
	if err != nil {
		return nil, err
	}
	known, err := model.Batched(e, page, func([]*entity.Entity) (tool.Definitions, error) {
		var digests []string
		for _, s := range standings {
			digests = append(digests, page.of(s.Listing)...)
		}
		return r.Store.Facts.ToolDefinitions(ctx, digests)
	})
	return convertAll(page.of(standings[e.Entity.ID].Listing), func(digest string) tool.Definition { return known[digest] }), err
}

func (r entityResolver) Instructions(ctx context.Context, e *model.Entity) (*string, error) {
	if e.Tools == nil {
		return nil, nil
	}
	standings, err := r.toolStandings(ctx, e)
	return model.OrNull(standings[e.Entity.ID].Instructions), err
}

func (r entityResolver) ToolChanges(ctx context.Context, e *model.Entity, first *int) ([]tool.Change, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || size == 0 || e.Tools == nil {
		return nil, err
	}
	type key struct{ size int }
	changes, err := model.Batched(e, key{size}, func(entities []*entity.Entity) (map[fact.ID][]tool.Change, error) {
		return r.Store.Facts.ToolChanges(ctx, withTools(entities), e.Snapshot.At, size)
	})
	return changes[e.Entity.ID], err
}

func approvedDigest(given *string) (string, error) {
	if given == nil {
		return "", nil
	}
	digest, ok := tool.ParseDigest(*given)
	if !ok {
		return "", apierror.New(apierror.BadInput, "toolsDigest must be 64 hexadecimal digits, as toolListing.digest gives them")
	}
	return digest, nil
}
