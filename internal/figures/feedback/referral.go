// Package feedback makes and reads the referrals that tie a caller's report to a result.
package feedback

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"time"

	"github.com/dchest/siphash"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// referral says which entity was shown for which moment. It says nothing of the caller, so nothing is
// stored when it is given out and any process can read it.
type referral struct {
	Entity  uint64
	ShownAt uint32
	Check   uint16 // against mistyping; it is no signature
}

func (r referral) check() uint16 { return uint16(siphash.Hash(r.Entity, uint64(r.ShownAt), nil)) }

// Referral names an entity as shown for a moment.
func Referral(id fact.ID, shownAt time.Time) string {
	r := referral{Entity: id.Hash(), ShownAt: uint32(shownAt.Unix())}
	r.Check = r.check()
	packed, _ := binary.Append(nil, binary.BigEndian, r) // every field has a fixed size
	return base64.RawURLEncoding.EncodeToString(packed)
}

// Follow finds what a referral was given with.
func Follow(entities row.Set, text string) (*entity.Entity, time.Time, error) {
	var r referral
	packed, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(text))
	if err == nil {
		_, err = binary.Decode(packed, binary.BigEndian, &r)
	}
	if err != nil || r.Check != r.check() {
		return nil, time.Time{}, fact.Refuse("that is not a referral: send the `referral` field of the entity that you used")
	}
	if e := entities.EntityByHash(r.Entity); e != nil {
		return e, time.Unix(int64(r.ShownAt), 0).UTC(), nil
	}
	return nil, time.Time{}, fact.Refuse("the referral's entity is no longer shown")
}
