// Package page reduces a document to its readable text, and tells what changed between two texts.
package page

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the largest document that is read.
const MaxBytes = 2 << 20

// ParseHTML reads a page in the encoding that it declares.
func ParseHTML(body []byte, contentType string) (*html.Node, error) {
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return nil, err
	}
	return html.Parse(decoded)
}

// Plain gives a text file as UTF-8 with line feeds. Its encoding is the one that it or its content type declares.
func Plain(body []byte, contentType string) ([]byte, error) {
	_, parameters, _ := mime.ParseMediaType(contentType)
	declared, _ := charset.Lookup(parameters["charset"])
	text, _, err := transform.Bytes(textunicode.BOMOverride(cmp.Or(declared, encoding.Nop).NewDecoder()), body)
	return []byte(lineEnds.Replace(string(text))), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text is what a reader sees of a document, a line per block, without what differs from one request to the next.
func Text(body []byte, contentType string) (string, error) {
	var raw strings.Builder
	if err := writeText(&raw, body, contentType); err != nil {
		return "", err
	}
	var lines []string
	for line := range strings.Lines(raw.String()) {
		line = normalise(line)
		if line != "" {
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

func writeText(w *strings.Builder, body []byte, contentType string) error {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	if strings.Contains(mediaType, "html") {
		root, err := ParseHTML(body, contentType)
		if err != nil {
			return fmt.Errorf("the page is not readable HTML: %w", err)
		}
		writeVisible(w, root)
		return nil
	}
	text, err := Plain(body, contentType)
	if err == nil && strings.Contains(mediaType, "json") {
		return writeJSON(w, text)
	}
	w.Write(text)
	return err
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
