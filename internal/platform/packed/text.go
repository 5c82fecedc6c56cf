// Package packed turns Go values into short strings that stay in memory, and back.
//
// Unlike a format for the wire, it stores a repeated text once, and reading copies no text. It reads only what it wrote in the same process.
package packed

import (
	"bytes"
	"encoding/binary"
	"math"
)

// A text begins with one of these, in the low bits of a number.
const (
	spelledOut = iota // the rest is its length, and its bytes follow
	commonWord        // the rest is its place in the Dictionary
	repeated          // the rest is its length, and where it stood before follows

	formBits = 2
)

const (
	shortestRepeat = 4
	// searchedBytes is how much of the start is searched for a repeat, so that long values take linear time.
	searchedBytes = 4096
)

// Dictionary has the texts that many values share. Each then takes a byte or two.
type Dictionary struct {
	words  []string
	places map[string]int
}

// NewDictionary takes the most common words first.
func NewDictionary(words ...string) *Dictionary {
	d := &Dictionary{words: words, places: make(map[string]int, len(words))}
	for i := len(words) - 1; i >= 0; i-- {
		d.places[words[i]] = i
	}
	return d
}

// Writer appends to Bytes.
type Writer struct {
	Bytes      []byte
	Dictionary *Dictionary
}

// Uint takes fewer bytes for a smaller number.
func (w *Writer) Uint(n uint64) { w.Bytes = binary.AppendUvarint(w.Bytes, n) }

// Float always takes 8 bytes, which FloatAt reads.
func (w *Writer) Float(f float64) {
	w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes, math.Float64bits(f))
}

// Text points to the Dictionary or to an earlier place where it can.
func (w *Writer) Text(text string) {
	if place, common := w.Dictionary.places[text]; common {
		w.Uint(uint64(place)<<formBits | commonWord)
		return
	}
	if len(text) >= shortestRepeat {
		if before := bytes.Index(w.Bytes[:min(len(w.Bytes), searchedBytes)], []byte(text)); before >= 0 {
			w.Uint(uint64(len(text))<<formBits | repeated)
			w.Uint(uint64(before))
			return
		}
	}
	w.Uint(uint64(len(text))<<formBits + spelledOut)
	w.Bytes = append(w.Bytes, text...)
}

// Reader reads Data from At on. Data is all that the Writer wrote.
type Reader struct {
	Data       string
	At         int
	Dictionary *Dictionary
}

// Uint reads what Writer.Uint wrote.
func (r *Reader) Uint() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.Data[r.At]
		r.At++
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

// Text shares the memory of Data.
func (r *Reader) Text() string {
	head := r.Uint()
	rest := int(head >> formBits)
	switch head & (1<<formBits - 1) {
	case commonWord:
		return r.Dictionary.words[rest]
	case repeated:
		return r.Data[r.Uint():][:rest]
	}
	r.At += rest
	return r.Data[r.At-rest : r.At]
}

// FloatAt reads what Writer.Float wrote at a place.
func FloatAt(data string, at int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64([]byte(data[at : at+8])))
}
