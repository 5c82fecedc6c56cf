package feed

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/journal"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachSubscriberGetsWhatItsOwnQueryWouldHoweverFarBehindItIs(t *testing.T) {
	s := storetest.New(t)
	written := 0
	write := func(count int) {
		changes := make([]fact.Change, count)
		for i := range changes {
			written++
			changes[i] = fact.Change{
				Type:   []fact.ChangeType{fact.ChangeAdded, fact.ChangeRemoved}[written%2],
				Entity: fact.ID(fmt.Sprint("app:", written%7)), At: time.Unix(int64(1e9+written), 0),
			}
		}
		require.NoError(t, s.Journal.AppendChanges(t.Context(), 1, changes))
	}
	const before, all = 600, 2400
	write(before)
	f := NewFollower(s)
	f.kept = 600 // so that a subscriber who is held up falls out of it
	queries := []journal.ChangeQuery{
		{}, {After: before}, {After: 17, Types: []fact.ChangeType{fact.ChangeAdded}},
		{After: before, Entities: []fact.ID{"app:1", "app:2"}, Types: []fact.ChangeType{fact.ChangeRemoved}},
	}
	got := make([]chan fact.Change, len(queries))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var following sync.WaitGroup
	for i, q := range queries {
		got[i], q.UpTo = make(chan fact.Change), before
		following.Go(func() {
			defer close(got[i])
			f.Follow(ctx, q, func(changes []fact.Change) {
				for _, change := range changes {
					got[i] <- change
				}
			})
		})
	}
	write(all - before)
	for i, q := range queries {
		q.UpTo, q.Limit = all, all
		want, err := s.Journal.Changes(t.Context(), q)
		require.NoError(t, err)
		require.NotEmpty(t, want)
		for _, change := range want {
			require.Equal(t, change, <-got[i], i)
		}
	}
	stop()
	for i := range got {
		require.Zero(t, <-got[i])
	}
	following.Wait()
	require.Nil(t, f.newest())
}
