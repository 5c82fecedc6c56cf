package clickhouse

import (
	"unique"
)

// Texts makes plain strings of named ones.
func Texts[Named ~string](values []Named) []string {
	return Mapped(values, func(value Named) string { return string(value) })
}

// Named is the reverse of texts, and nil for none.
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
