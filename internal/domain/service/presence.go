package service

import (
	"slices"

	"assay/internal/domain/fact"
)

// outlived is true for a row that only PayAI's list, which never drops one, still has:
// another list has dropped the service, and the row has not changed since that list last had it.
func outlived(p fact.Presence, listings []fact.Listing, presences []fact.Presence) bool {
	if p.Source != fact.SourceX402PayAI {
		return false
	}
	return slices.ContainsFunc(presences, func(other fact.Presence) bool {
		return other.LastSeenAt != nil && !slices.ContainsFunc(listings, func(l fact.Listing) bool {
			return l.Source == p.Source && l.At.After(*other.LastSeenAt)
		})
	})
}
