package derive

import (
	"context"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
)

func (b *batch) readTools(ctx context.Context) error {
	standings, err := b.Store.Facts.ToolsAt(ctx, b.idsOfKind(fact.MCPServer), b.at)
	if err != nil {
		return err
	}
	summarised := func(s tool.Standing) []string { return s.Digests[:min(len(s.Digests), tool.MaxSummaries)] }
	var digests []string
	for _, s := range standings {
		digests = append(digests, summarised(s)...)
	}
	descriptions, err := b.Store.Facts.ToolDescriptions(ctx, digests)
	b.tools = make(map[fact.ID]*entity.ToolTraits, len(standings))
	for id, s := range standings {
		traits := &entity.ToolTraits{Digest: s.Digest, Count: len(s.Digests), ListedAt: s.At, Source: s.Source, Unstable: s.InDoubt()}
		for i, digest := range summarised(s) {
			traits.Summaries = append(traits.Summaries, tool.Summary{Name: s.Names[i], Description: descriptions[digest]})
		}
		b.tools[id] = traits
	}
	return err
}
