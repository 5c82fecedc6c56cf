// Package page reduces a document to its readable text, and tells what changed between two texts.
package page

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"
)

// MaxBytes is the largest document that is read.
const MaxBytes = 2 << 20

// Fetch gets a document of at most MaxBytes.
type Fetch func(ctx context.Context, url string) (body []byte, contentType string, err error)

// ParseHTML reads a page in the encoding that it declares.
func ParseHTML(body []byte, contentType string) (*html.Node, error) {
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return nil, err
	}
	return html.Parse(decoded)
}

// Text is what a reader sees of a document, a line per block, without what differs from one request to the next.
func Text(body []byte, contentType string) (string, error) {
	var raw strings.Builder
	switch mediaType, _, _ := mime.ParseMediaType(contentType); {
	case strings.Contains(mediaType, "html"):
		root, err := ParseHTML(body, contentType)
		if err != nil {
			return "", fmt.Errorf("the page is not readable HTML: %w", err)
		}
		writeVisible(&raw, root)
	case strings.Contains(mediaType, "json"):
		if err := writeJSON(&raw, body); err != nil {
			return "", err
		}
	default:
		raw.Write(body)
	}
	var lines []string
	for line := range strings.Lines(raw.String()) {
		if line = Normalise(line); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return "", errors.New("the document has no readable text")
	}
	return strings.Join(lines, "\n"), nil
}

// Hash is the SHA-256 of a text, in hex.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Quotes tells whether the words are in a text, whatever their spacing and line breaks.
func Quotes(text, words string) bool {
	words = Normalise(words)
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

// Normalise puts a line into the form in which texts are kept and compared.
func Normalise(line string) string {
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

func writeVisible(w *strings.Builder, n *html.Node) {
	if n.Type == html.TextNode {
		w.WriteString(strings.ReplaceAll(n.Data, "\n", lineBreakIn(n)))
		return
	}
	if n.Type == html.CommentNode {
		return
	}
	edge := "\n"
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe:
		return
	case atom.Td, atom.Th:
		edge = " "
	case atom.A, atom.Abbr, atom.B, atom.Code, atom.Del, atom.Em, atom.I, atom.Ins, atom.Mark, atom.S, atom.Small,
		atom.Span, atom.Strong, atom.Sub, atom.Sup, atom.Time, atom.U:
		edge = ""
	}
	w.WriteString(edge)
	for child := range n.ChildNodes() {
		writeVisible(w, child)
	}
	w.WriteString(edge)
}

func lineBreakIn(n *html.Node) string {
	for parent := range n.Ancestors() {
		if parent.DataAtom == atom.Pre {
			return "\n"
		}
	}
	return " "
}

// writeJSON puts each value on a line with the keys in order, so that neither layout nor key order is a change.
func writeJSON(w io.Writer, body []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return errors.New("the document is not valid JSON")
	}
	compact, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	if err := json.Indent(&lines, compact, "", ""); err != nil {
		return err
	}
	_, err = w.Write(bytes.ReplaceAll(lines.Bytes(), []byte(",\n"), []byte("\n")))
	return err
}
