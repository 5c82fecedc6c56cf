package cell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const maxQuoted = 60

// Trim removes the padding that editors, web pages and fixed-width exports leave around a value.
func Trim(text string) string {
	if text != "" && visibleASCII(text[0]) && visibleASCII(text[len(text)-1]) {
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' || r == '\u200b' })
}

func visibleASCII(b byte) bool { return b > ' ' && b < unicode.MaxASCII }

// Quote shows a value in a message: escaped, and cut if it is long.
func Quote(text string) string {
	if len(text) > maxQuoted {
		return strconv.Quote(strings.ToValidUTF8(text[:maxQuoted], "") + "…")
	}
	return strconv.Quote(text)
}

// QuoteSome shows the first few of some names.
func QuoteSome(names []string) string {
	const most = 10
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if more := len(names) - most; more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

// Bool reads true or false, yes or no, 1 or 0, in any letter case.
func Bool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1", "1.0", "pass", "passed":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0", "fail", "failed":
		return false, nil
	}
	return false, fmt.Errorf("%s is not true or false, yes or no, 1 or 0", Quote(text))
}

// NoValue tells the words that databases and statistics programs write for a missing number.
func NoValue(text string) bool {
	if allDigits(text) {
		return false
	}
	switch strings.ToLower(text) {
	case "", "-", "na", "n/a", "#n/a", "nan", "null", "none", `\n`:
		return true
	}
	return false
}
