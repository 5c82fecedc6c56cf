// Package plaintext keeps outside text from commanding a terminal, or reordering the text around it.
package plaintext

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"unicode"
	"unicode/utf8"
)

func isCommand(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// Strip drops control and direction characters from a page, but for line feeds and tabs.
func Strip(page []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if isCommand(r) {
			return -1
		}
		return r
	}, page)
}

// Escape writes those characters as \u001b, which means the same in a JSON string. A line may end in CR LF.
func Escape(text string) string { return string(appendEscaped(nil, []byte(text))) }

func appendEscaped(out, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if isCommand(r) && !bytes.HasPrefix(text, []byte("\r\n")) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
		text = text[size:]
	}
	return out
}

// Writer escapes all that passes through it.
type Writer struct {
	Out io.Writer

	mu   sync.Mutex
	held []byte // the end of the last write, whose meaning depends on the next
}

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held = append(w.held, p...)
	ready := len(w.held) - unfinished(w.held)
	_, err := w.Out.Write(appendEscaped(nil, w.held[:ready]))
	w.held = append(w.held[:0], w.held[ready:]...)
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// unfinished counts the last bytes if they begin a character, or a CR LF.
func unfinished(text []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
		if tail := text[len(text)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) || string(tail) == "\r" {
			return n
		}
	}
	return 0
}
