package model

import (
	"time"

	"assay/internal/domain/entity"
)

// Availability is a window with its bounds at the snapshot's moment.
type Availability struct {
	*entity.Window
	WindowStart     time.Time
	WindowEnd       time.Time
	LimitedEvidence bool
	Of              *Entity
}

func (e *Entity) Availability() *Availability {
	if e.Window == nil {
		return nil
	}
	start, limited := e.Window.Start(e.Snapshot.At)
	return &Availability{Window: e.Window, WindowStart: start, WindowEnd: e.Snapshot.At, LimitedEvidence: limited, Of: e}
}
