package registries

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func FuzzSavedReplies(f *testing.F) {
	f.Add([]byte(`{"servers":[{"server":{"name":"example.a/b","version":"1","remotes":[{"type":"streamable-http","url":"https://a.example/mcp"}]}}]}`))
	f.Add([]byte(`{"items":[{"resource":{"url":"https://A.example:443/x#y"},"accepts":[{"amount":5}]}]} [{"resource":"https://b.example/{id}"}`))
	now := time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text []byte) {
		storable := func(listing fact.Listing) {
			id, err := fact.ParseID(string(listing.Entity))
			require.NoError(t, err)
			require.Equal(t, listing.Entity, id)
			require.NoError(t, fact.CheckTime(listing.At, now))
		}
		for records, err := range Saved(bytes.NewReader(text), "servers", "items") {
			if err != nil {
				t.Log(err) // the records before a fault are still stored
			}
			for _, record := range records {
				if listing, usable := decodeServer(record, now, now); usable {
					storable(listing)
				}
				if read, usable := decodeResource(record, fact.SourceX402File, now, now); usable {
					storable(read.listing)
				}
			}
		}
	})
}
