package market

import (
	"context"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// ExpiredReadings says that most of a kind's entities that were ever read have no reading that still counts.
type ExpiredReadings struct {
	Kind      fact.Kind
	Entities  int       // whose readings have all expired
	StillRead int       // the others that were ever read
	EndedAt   time.Time // the last of the expired readings
	ExpiredAt time.Time // when the last of them stopped counting
}

// Notice says it in words.
func (x ExpiredReadings) Notice() string {
	name := map[fact.Kind]string{fact.Application: "applications", fact.FoundationModel: "models"}[x.Kind]
	return fmt.Sprintf("The readings of %d of %d %s ended by %s and had expired by %s, so their scores are unknown or rest on benchmarks alone. "+
		"Ask as of %s to see them as they last stood.",
		x.Entities, x.Entities+x.StillRead, name, x.EndedAt.Format(time.DateOnly), x.ExpiredAt.Format(time.DateOnly), x.EndedAt.Format(time.RFC3339Nano))
}

// Expired is nil unless most readings of a scored kind have expired at the snapshot's moment.
func (m Market) Expired(ctx context.Context, s *snapshot.Snapshot, kind fact.Kind) (*ExpiredReadings, error) {
	x := ExpiredReadings{Kind: kind}
	var unread []fact.ID
	for e := range s.Select(row.OfKind(kind)) {
		if !e.Is(row.Read) {
			unread = append(unread, e.StoredIDs()...)
		} else {
			x.StillRead++
		}
	}
	if len(unread) <= x.StillRead {
		return nil, nil
	}
	readings, err := m.Deriver.Store.Generations.LastReadings(ctx, unread, s.At)
	expired := map[fact.ID]bool{}
	for _, last := range readings {
		signal, _ := scoring.SignalNamed(last.Signal)
		expiry := last.At.Add(signal.MaxAge)
		if len(signal.Pillars(scoring.Kind(kind))) == 0 || expiry.After(s.At) {
			continue
		}
		expired[s.Row(last.Entity).ID] = true
		if last.At.After(x.EndedAt) {
			x.EndedAt = last.At
		}
		if expiry.After(x.ExpiredAt) {
			x.ExpiredAt = expiry
		}
	}
	x.Entities = len(expired)
	if err != nil || x.Entities <= x.StillRead {
		return nil, err
	}
	return &x, nil
}
