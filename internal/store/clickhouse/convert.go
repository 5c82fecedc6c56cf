package clickhouse

import (
	"time"
	"unique"
)

// Texts makes plain strings of named ones.
func Texts[Named ~string](values []Named) []string {
	return Mapped(values, func(value Named) string { return string(value) })
}

// Named is the reverse of Texts, and nil for none.
func Named[Named ~string](values []string) []Named {
	if len(values) == 0 {
		return nil
	}
	return Mapped(values, func(value string) Named { return Named(value) })
}

// Shared gives one copy of a value that many entities have, which a filter then finds in the processor's cache.
func Shared[Named ~string](value Named) Named { return unique.Make(value).Value() }

// ShareAll replaces each value by its shared copy.
func ShareAll[Named ~string](values []Named) []Named {
	for i, value := range values {
		values[i] = Shared(value)
	}
	return values
}

// Uint32In reads a string's first four bytes, the lowest first, without the copy that encoding/binary would need.
func Uint32In(s string) uint32 {
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// Millis gives times as Unix milliseconds.
func Millis(times []time.Time) []int64 {
	return Mapped(times, time.Time.UnixMilli)
}

// Mapped converts each value.
func Mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
