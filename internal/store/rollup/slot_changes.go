package rollup

import (
	"context"
	"maps"
	"reflect"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// WindowsChangingAt is Windows, but leaves out those that are the same just before t.
func (s Store) WindowsChangingAt(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID]*entity.Window, error) {
	before, err := s.Windows(ctx, ids, t.Add(-time.Millisecond))
	if err != nil {
		return nil, err
	}
	windows, err := s.Windows(ctx, ids, t)
	maps.DeleteFunc(windows, func(id fact.ID, w *entity.Window) bool { return reflect.DeepEqual(w, before[id]) })
	return windows, err
}
