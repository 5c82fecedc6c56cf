package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Quotes tells whether the words are in a text, whatever their spacing and line breaks.
func Quotes(text, words string) bool {
	words = normalise(words)
	return words != "" && strings.Contains(strings.ReplaceAll(text, "\n", " "), words)
}

const (
	month      = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	date       = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|` + month + ` \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)? ` + month + `,? \d{4})`
	clockTime  = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?(?:z\b| ?(?:utc|gmt|[a-z]{1,2}[sde]t)\b)?(?: ?[+-]\d\d:?\d\d)?`
	moment     = date + `(?:(?:t|,? |,? at )` + clockTime + `)`
	stampWords = `updated|modified|generated|rendered|retrieved|refreshed|checked|built|as of|timestamp|server time|current time`
	stampWord  = `(?:` + stampWords + `)(?:_?(?:at|on))?["':]* (?:on |at )?"?`
)

// volatile lists what a server writes afresh on every request. A bare date stays: "free until 1 March" is a term.
var volatile = []struct {
	hints   []string // one is in any line that the pattern fits, and is far quicker to look for
	pattern *regexp.Regexp
	with    string
}{
	{strings.Split(stampWords, "|"), regexp.MustCompile(`(?i)(` + stampWord + `)(?:` + moment + `|` + date + `|` + clockTime + `|\d{10,13}\b)`), "${1}[time]"},
	{[]string{":0", ":1", ":2", ":3", ":4", ":5"}, regexp.MustCompile(`(?i)` + moment), "[time]"},
	{[]string{" ago"}, regexp.MustCompile(`(?i)\b\d+ (?:second|minute|hour|day|week|month|year)s? ago\b`), "[time]"},
	{[]string{"©", "(c)", "copyright"}, regexp.MustCompile(`(?i)((?:©|\(c\)|copyright) ?)\d{4}(?: ?[-–] ?\d{4})?`), "${1}[year]"},
	{[]string{"nonce", "csrf", "request", "trace", "ray"}, regexp.MustCompile(`(?i)((?:nonce|csrf[-_ ]?token|(?:request|trace|ray)[-_ ]?id)["']?[:=] ?["']?)[\w+/=-]{8,}`), "${1}[id]"},
}

// normalise puts a line into the form in which texts are kept and compared.
func normalise(line string) string {
	line = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(line))
	line = strings.Join(strings.Fields(line), " ")
	lower := strings.ToLower(line)
	for _, v := range volatile {
		if slices.ContainsFunc(v.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			line = v.pattern.ReplaceAllString(line, v.with)
		}
	}
	return line
}
