package snapshot

import (
	"time"

	"assay/internal/domain/row"
)

// Moment makes a Snapshot a row.Set.
func (s *Snapshot) Moment() time.Time { return s.At }

// CurrentEntities is Current, for the packages that must not depend on this one.
func (s *Loader) CurrentEntities() (row.Set, error) {
	current, err := s.Current()
	if err != nil {
		return nil, err
	}
	return current, nil
}
