package notice

import (
	"cmp"
	"strings"
)

// Line words an event on one line. All outside text goes through quote, which makes it safe in the target's markup.
func (e Event) Line(quote func(string) string) string {
	var line strings.Builder
	if e.Entity != "" {
		line.WriteString(quote(string(e.Entity)) + " ")
	}
	line.WriteString(e.Summary)
	if e.Subject != "" {
		line.WriteString(" (" + quote(e.Subject) + ")")
	}
	for i, v := range e.Values {
		separator := ";"
		if i == 0 {
			separator = ":"
		}
		line.WriteString(separator + " " + v.Name + " ")
		if v.Old != "" && v.New != "" {
			line.WriteString(quote(v.Old) + " → " + quote(v.New))
		} else {
			line.WriteString(quote(cmp.Or(v.New, v.Old)))
		}
	}
	return line.String()
}

// String is the event as plain text.
func (e Event) String() string { return e.Line(func(text string) string { return text }) }
