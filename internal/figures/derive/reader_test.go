package derive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// watchedReader remembers what its Source was told.
type watchedReader struct {
	*snapshot.Source
	offered []*entity.Entity
	woken   int
}

func (r *watchedReader) Offer(number uint64, entities []*entity.Entity) {
	r.offered = entities
	r.Source.Offer(number, entities)
}

func (r *watchedReader) Wake() { r.woken++ }

func TestAReaderBesideTheRefresherTakesItsEntitiesAndWhatCameSince(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	reader := &watchedReader{Source: w.snapshots}
	w.refresher.ReadBy(reader)
	storetest.Insert(t, w.deriver.Store, facts.Listings, fact.Listing{Entity: "mcp:a", At: noon, Source: fact.SourceImport, Name: "first"})
	first := w.refresh()
	require.Same(t, reader.offered[0], first.Entity("mcp:a"), "it was not loaded")

	// The reader looks again only after a second base from nothing and an amendment.
	require.NoError(t, w.refresher.FromNothing().Refresh(t.Context()))
	w.clock.Advance(time.Second)
	storetest.Insert(t, w.deriver.Store, facts.Listings, fact.Listing{Entity: "mcp:b", At: noon, Source: fact.SourceImport})
	second := w.refresh()
	require.Same(t, reader.offered[0], second.Entity("mcp:a"))
	require.NotNil(t, second.Entity("mcp:b"))
	require.Equal(t, w.latest().Number, second.Generation)
	require.Equal(t, 3, reader.woken)
}

func TestAnOfferThatWasNeverPublishedIsNotServed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.New(t))
	storetest.Insert(t, w.deriver.Store, facts.Listings, fact.Listing{Entity: "mcp:a", At: noon, Source: fact.SourceImport})
	first := w.refresh()
	w.snapshots.Offer(first.Generation+1, []*entity.Entity{{ID: "mcp:ghost", Kind: fact.MCPServer}})
	require.Same(t, first, load(t, w.snapshots))

	w.refresher.FromNothing() // as another process would
	second := w.refresh()
	require.Nil(t, second.Entity("mcp:ghost"))
	require.NotNil(t, second.Entity("mcp:a"))
}
