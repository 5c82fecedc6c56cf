package registries

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
)

// clip makes a publisher's text one line of at most limit characters.
func clip(text string, limit int) string {
	return fact.Clip(strings.Join(strings.Fields(text), " "), limit)
}

// webLink keeps a URL only if a page could safely link to it.
func webLink(text string) string {
	text = strings.TrimSpace(text)
	if !fact.IsLink(text) {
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

// plausible is the time as it is stored, or zero if it cannot be true at now.
func (m moment) plausible(now time.Time) time.Time {
	if fact.CheckTime(m.Time, now) != nil {
		return time.Time{}
	}
	return fact.Moment(m.Time)
}

// count is nil, never zero, for anything but a whole number.
type count struct{ value *uint32 }

func (c *count) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, &c.value) != nil {
		c.value = nil
	}
	return nil
}
