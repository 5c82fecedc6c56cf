package resolver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"assay/graph/model"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

const (
	maxHintWords = 8 // each costs a pass over every entity
	askForMore   = " If it should be here, send feedback that it is missing."
)

func (r connectionResolver) Hint(ctx context.Context, c *model.EntityConnection) (*string, error) {
	if c.Total > 0 {
		return nil, nil
	}
	arguments := graphql.GetFieldContext(ctx).Parent.Args
	if text, _ := arguments["text"].(string); strings.TrimSpace(text) != "" {
		return new(searchHint(r.Snapshots.Index(c.Snapshot).Search(text, row.Filter{}).Count())), nil
	}
	var words string
	if filter, _ := arguments["filter"].(*model.EntityFilter); filter != nil {
		words = valueOr(filter.Search, "")
	}
	return new(hintFor(c.Snapshot, words)), nil
}

// searchHint takes the number of matches without the filter.
func searchHint(matches int) string {
	if matches > 0 {
		return fmt.Sprintf("The text alone finds %d, and none of them meets the filter. Drop a condition.", matches)
	}
	return "No entity mentions any of these words. Try other words, or browse `tasks`." + askForMore
}

func hintFor(snap *snapshot.Snapshot, text string) string {
	count := func(text string) (n int) {
		for range snap.Select(row.Filter{Words: row.Words(text)}) {
			n++
		}
		return n
	}
	words := strings.Fields(text)
	switch matches := count(text); {
	case count("") == 0:
		return "No entity is recorded for this moment."
	case len(words) == 0:
		return "Nothing meets the whole filter. Drop a condition: a range never matches a figure that is unknown." + askForMore
	case matches > 0:
		return searchHint(matches)
	}
	absent := slices.DeleteFunc(words[:min(len(words), maxHintWords)], func(word string) bool { return count(word) > 0 })
	if len(absent) == 0 {
		return "Every word must occur, and no entity has them all. Try fewer words, or `search`, which does not need them all." + askForMore
	}
	return fmt.Sprintf("No entity mentions %q. Try other or shorter words, or browse `tasks`.", strings.Join(absent, " or ")) + askForMore
}
