package facts

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// omissions is SQL that tells apart an entity's imported listings by the fields that they omit.
// The newest of each sort are all that it takes to know every field.
const omissions = `if(source = '` + string(fact.SourceImport) + `', JSONExtractRaw(details, 'omitted'), '')`

// completeListings fills in what imported listings omit, and then drops those that are in force at none of the times.
// An entity's listings lie together, newest first.
func completeListings(listings []fact.Listing, times []time.Time) []fact.Listing {
	gap := func(l *fact.Listing) int {
		place, _ := slices.BinarySearchFunc(times, l.At, time.Time.Compare)
		return place
	}
	var earlier *fact.Listing
	for i := len(listings) - 1; i >= 0; i-- {
		l := &listings[i]
		if l.Source != fact.SourceImport || l.RecordID != "" {
			continue
		}
		if earlier != nil && earlier.Entity == l.Entity {
			l.Inherit(*earlier)
			if gap(earlier) == gap(l) {
				earlier.Entity = ""
			}
		}
		earlier = l
	}
	return slices.DeleteFunc(listings, func(l fact.Listing) bool { return l.Entity == "" })
}
