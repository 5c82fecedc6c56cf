package resolver

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"time"

	"assay/graph/apierror"
	"assay/internal/figures/snapshot"
)

// cursor is a place in one list of one snapshot.
type cursor struct {
	snapshot.State
	Offset uint64
	List   uint32 // a fingerprint of what defines the list
}

func fingerprint[Spec any](list Spec) uint32 {
	sum := crc32.NewIEEE()
	_ = json.NewEncoder(sum).Encode(list) // it was decoded from JSON
	return sum.Sum32()
}

func (c cursor) String() string {
	packed, _ := binary.Append(nil, binary.BigEndian, c) // every field has a fixed size
	return base64.RawURLEncoding.EncodeToString(packed)
}

func decodeCursor(text string) (c cursor, valid bool) {
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		_, err = binary.Decode(packed, binary.BigEndian, &c)
	}
	return c, err == nil && c.Offset <= math.MaxInt32 && (c.AsOfMs == 0 || checkMoment("asOf", time.UnixMilli(c.AsOfMs)) == nil)
}

// MomentOfCursor gives the asOf that a cursor into a computed snapshot stands for.
func MomentOfCursor(text string) (asOf time.Time, found bool) {
	c, valid := decodeCursor(text)
	return time.UnixMilli(c.AsOfMs), valid && c.Generation != 0 && c.AsOfMs != 0
}

const notACursor = "after is not a cursor that this API gave out"

func parseCursor(text string, list uint32) (cursor, error) {
	c, valid := decodeCursor(text)
	if !valid {
		return c, apierror.New(apierror.BadCursor, notACursor)
	}
	if c.List != list {
		return c, apierror.New(apierror.BadCursor, "the cursor is from another filter or order")
	}
	return c, nil
}
