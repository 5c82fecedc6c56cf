package derive

import "context"

func (d Deriver) addProjectTraits(context.Context, *batch) error { return nil }
