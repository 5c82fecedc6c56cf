package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// lines reads lines that end in LF, CRLF or CR, and can go back to one that it has given.
type lines struct {
	scanner *bufio.Scanner
	source  *stickyReader
	number  int      // of the line given last
	held    []string // from the line that first gave onwards
	given   int      // how many of those have been given
	room    strings.Builder
}

func newLines(text io.Reader) *lines {
	l := &lines{source: &stickyReader{from: text}}
	l.scanner = bufio.NewScanner(l.source)
	l.scanner.Buffer(make([]byte, bufferBytes), MaxRowBytes+len("\r\n"))
	l.scanner.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEnd bool) (int, []byte, error) {
	end := lineEnd(data)
	switch {
	case end < 0 && atEnd && len(data) > 0 && errors.Is(l.source.err, io.EOF):
		return len(data), data, nil
	case end < 0: // after a failed read, the rest is part of a row and could pass for a whole one
		return 0, nil, nil
	case data[end] == '\r' && end+1 == len(data) && !atEnd:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// lineEnd finds the first CR or LF. It looks a piece at a time, as a file may lack either altogether.
func lineEnd(data []byte) int {
	const pieceBytes = 256
	for start := 0; start < len(data); start += pieceBytes {
		piece := data[start:min(start+pieceBytes, len(data))]
		end := bytes.IndexByte(piece, '\n')
		if end >= 0 {
			piece = piece[:end]
		}
		if cr := bytes.IndexByte(piece, '\r'); cr >= 0 {
			end = cr
		}
		if end >= 0 {
			return start + end
		}
	}
	return -1
}

// first forgets the lines given so far and gives the next.
func (l *lines) first() (string, error) {
	if l.given == len(l.held) {
		l.held = l.held[:0]
	} else {
		l.held = l.held[l.given:]
	}
	l.given = 0
	return l.next()
}

func (l *lines) next() (string, error) {
	if l.given == len(l.held) {
		if !l.scanner.Scan() {
			return "", l.failure()
		}
		l.held = append(l.held, l.text(l.scanner.Bytes()))
	}
	l.given++
	l.number++
	return l.held[l.given-1], nil
}

// rewind goes back to just after the line that first gave.
func (l *lines) rewind() {
	l.number -= l.given - 1
	l.given = 1
}

func (l *lines) failure() error {
	switch err := l.scanner.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{Line: l.number + 1, Err: errTooLong}
	default:
		return &Error{Line: l.number + 1, Err: err}
	}
}

// skip passes over lines that were given before a rewind.
func (l *lines) skip(count int) {
	l.number += count
	l.given += count
}

// text copies a line next to those before it, which spares an allocation for each.
func (l *lines) text(line []byte) string {
	if l.room.Len()+len(line) > l.room.Cap() {
		l.room.Reset()
		l.room.Grow(max(bufferBytes, len(line)))
	}
	l.room.Write(line)
	return l.room.String()[l.room.Len()-len(line):]
}
