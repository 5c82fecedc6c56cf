package model

import (
	"strconv"

	"assay/internal/domain/fact"
	"assay/internal/figures/feedback"
	"assay/internal/figures/lookup"
)

// Verification is an answer together with its service.
type Verification struct {
	*lookup.Verification
	Entity *Entity
}

func (v *Verification) Offers() []Offer {
	offers := make([]Offer, len(v.Verification.Offers))
	for i, offer := range v.Verification.Offers {
		offers[i] = Offer{offer}
	}
	return offers
}

// Change is an entry of the feed together with its entity.
type Change struct {
	fact.Change
	Entity *Entity
}

func (c *Change) Cursor() string    { return ChangeCursor(c.Sequence) }
func (c *Change) EntityID() *string { return OrNull(c.Change.Entity) }
func (c *Change) Subject() *string  { return OrNull(c.Change.Subject) }
func (c *Change) Detail() *string   { return OrNull(c.Change.Detail) }

// ChangeCursor names a place in the feed.
func ChangeCursor(sequence uint64) string { return strconv.FormatUint(sequence, 10) }

func (e *Entity) Referral() string              { return feedback.Referral(e.Entity.ID, e.Snapshot.At) }
func (e *Entity) UsdPerMillionTokens() *float64 { return e.TokenPrice() }
