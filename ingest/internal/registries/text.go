// Package registries reads the MCP Registry and the x402 lists, from the network or from saved replies.
package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"assay/ingest/internal/files/cell"
	"assay/internal/fact"
	"assay/internal/store"
)

// Tally is what became of some records.
type Tally struct {
	Read, SetAside int
	Stored         []fact.Listing
	Dates          []time.Time // of the usable records
}

// clip makes a publisher's text one line of at most limit characters.
func clip(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) > limit {
		runes := []rune(text)
		text = string(runes[:min(len(runes), limit)])
	}
	return text
}

// webLink keeps a URL only if a page could safely link to it.
func webLink(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > fact.MaxURLLength || (!strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://")) {
		return ""
	}
	return text
}

// moment is a time in any unambiguous spelling, or as Unix seconds or milliseconds. Anything else is the zero time.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(raw []byte) error {
	const firstMillisecondCount = 1e11
	text := strings.Trim(string(raw), `"`)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		if number < firstMillisecondCount {
			number *= 1000
		}
		m.Time = time.UnixMilli(int64(number))
	} else {
		m.Time, _ = cell.Time(text, "")
	}
	return nil
}

// believed is the time as it is stored, or zero if it cannot be true at now.
func (m moment) believed(now time.Time) time.Time {
	if fact.CheckTime(m.Time, now) != nil {
		return time.Time{}
	}
	return fact.Moment(m.Time)
}

// decodeAll decodes records one by one, so that an odd one costs only itself.
func decodeAll[Row any](records []json.RawMessage, decode func(json.RawMessage) (Row, bool)) ([]Row, Tally) {
	rows := make([]Row, 0, len(records))
	for _, record := range records {
		if row, usable := decode(record); usable {
			rows = append(rows, row)
		}
	}
	return rows, Tally{Read: len(records), SetAside: len(records) - len(rows)}
}

// storeListings stores the evidence first, since a listing that is there is not stored again.
func storeListings(ctx context.Context, s *store.Store, listings []fact.Listing, fallbackLink func(fact.Listing) string) error {
	var documented []fact.Evidence
	for _, l := range slices.DeleteFunc(slices.Clone(listings), func(l fact.Listing) bool { return l.Status == fact.Deleted }) {
		documented = append(documented, l.Documented(cmp.Or(l.URL, fallbackLink(l))))
	}
	if err := store.Evidence.Insert(ctx, s, documented); err != nil {
		return err
	}
	return store.Listings.Insert(ctx, s, listings)
}
