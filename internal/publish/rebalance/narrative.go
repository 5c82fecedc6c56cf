package rebalance

import (
	"fmt"
	"slices"
	"strings"

	"assay/scoring"
)

const namedInStory = 3

// turnover is how one membership differs from the one before, each list in the order of rank.
func turnover(before, after []string) (came, left []string) {
	without := func(ids, others []string) []string {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
	}
	return without(after, before), without(before, after)
}

// narrative tells a rebalance in a few sentences.
func narrative(x scoring.Index, members []scoring.Entrant, came, left []string) string {
	story := fmt.Sprintf("%s has no eligible member.", x.ID)
	if len(members) > 0 {
		story = fmt.Sprintf("%s fills %d of %d places, led by %s at %.1f.", x.ID, len(members), x.Size, members[0].ID, members[0].Score)
	}
	if len(members) == x.Size {
		story += fmt.Sprintf(" The cut-off is %.1f.", members[len(members)-1].Score)
	}
	if len(came)+len(left) == 0 {
		return story + " Nothing changed."
	}
	return story + naming(" In: ", came) + naming(" Out: ", left)
}

func naming(lead string, ids []string) string {
	switch {
	case len(ids) == 0:
		return ""
	case len(ids) > namedInStory:
		return fmt.Sprintf("%s%s and %d more.", lead, strings.Join(ids[:namedInStory], ", "), len(ids)-namedInStory)
	}
	return lead + strings.Join(ids, ", ") + "."
}
