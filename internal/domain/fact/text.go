package fact

import (
	"strings"
	"unicode"
)

// Limits on a publisher's text, in characters. Sources cut to them; imports refuse what is longer.
const (
	MaxNameLength        = 300
	MaxDescriptionLength = 10_000
	MaxURLLength         = 2048
	MaxLabelLength       = 200 // a tag, version, benchmark name, rule, reason code or location
	MaxTags              = 200
)

// Clip trims outside text, makes it valid UTF-8 and cuts it to a number of characters.
// Of control characters, which a terminal would obey, it keeps only line feeds and tabs.
func Clip(text string, characters int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
	for i := range text {
		characters--
		if characters < 0 {
			return strings.Clone(text[:i])
		}
	}
	return text
}
