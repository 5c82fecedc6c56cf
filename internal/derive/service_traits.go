package derive

import (
	"context"

	"assay/internal/fact"
)

// chooseRecord picks, of one source's records of an entity, newest first, the one that stands for it.
func chooseRecord(records []fact.Listing) fact.Listing { return records[0] }

func (d Deriver) addServiceTraits(context.Context, *batch) error { return nil }
