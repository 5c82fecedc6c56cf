package snapshot

import (
	"time"

	"assay/internal/domain/entity"
)

// Moment makes a Snapshot an entity.Set.
func (s *Snapshot) Moment() time.Time { return s.At }

// CurrentEntities is Current, for the packages that must not depend on this one.
func (s *Loader) CurrentEntities() (entity.Set, error) {
	current, err := s.Current()
	if err != nil {
		return nil, err
	}
	return current, nil
}
