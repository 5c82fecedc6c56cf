package derive

import "context"

// EvidenceRules is what deriving tasks and evidence takes from the configuration.
type EvidenceRules struct{}

func (d Deriver) addEvidenceTraits(context.Context, *batch) error { return nil }
