package fact

import "strings"

// Clip trims outside text, makes it valid UTF-8 and cuts it to a number of characters.
func Clip(text string, characters int) string {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd"))
	for i := range text {
		if characters--; characters < 0 {
			return strings.Clone(text[:i])
		}
	}
	return text
}
