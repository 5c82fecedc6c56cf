// Package cell reads numbers, times and booleans as people and spreadsheets write them.
// What could mean two things is refused, with the way to settle it.
package cell

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// DecimalMark is what a file writes before the fraction of a number.
type DecimalMark string

// The marks. With none declared, the file's separator and each number's shape decide.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// Numbers reads the numbers of one file.
type Numbers struct {
	Declared  DecimalMark
	Separator byte // between the file's cells; 0 if it has none

	shown   DecimalMark // by the latest number that could be read only one way
	assumed DecimalMark // for some number that could be read both ways
	example string      // of those
}

var (
	// Groups of three, or of two before the last as in India, and then a fraction.
	grouped = map[DecimalMark]*regexp.Regexp{
		Point: regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([, ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][+-]?\d+)?$`),
		Comma: regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([. ]\d{3})+)(,\d+)?([eE][+-]?\d+)?$`),
	}
	ungroup = map[DecimalMark]*strings.Replacer{
		Point: strings.NewReplacer(",", "", " ", ""),
		Comma: strings.NewReplacer(".", "", " ", "", ",", "."),
	}
	groupSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")
)

// Parse reads a finite number.
func (n *Numbers) Parse(text string) (float64, error) {
	if allDigits(text) {
		if whole, err := strconv.Atoi(text); err == nil { // three times as fast
			return float64(whole), nil
		}
		return Float(text)
	}
	mark, shown := n.Declared, false
	if mark == "" {
		var err error
		if mark, shown, err = n.markOf(text); err != nil {
			return 0, err
		}
	}
	value, ok := parseWith(mark, text)
	switch {
	case !ok:
		return 0, n.notANumber(text)
	case shown && n.assumed != "" && n.assumed != mark:
		return 0, fmt.Errorf("%s has a decimal %s, but %s was read with a decimal %s: mend one, or pass --decimal", Quote(text), mark, n.example, n.assumed)
	case shown:
		n.shown = mark
	}
	return value, nil
}

// Unconfirmed gives a number that was read with a decimal point where neither the separator nor any other number vouches for that.
func (n *Numbers) Unconfirmed() (quoted string, ok bool) {
	return n.example, n.assumed != "" && n.shown == "" && n.Separator != ',' && n.Separator != ';'
}

func parseWith(mark DecimalMark, text string) (float64, bool) {
	if whole, fraction, _ := strings.Cut(text, "."); mark != Point || !allDigits(whole) || !allDigits(fraction) {
		if text = groupSpaces.Replace(text); !grouped[mark].MatchString(text) {
			return 0, false
		}
		text = ungroup[mark].Replace(text)
	}
	value, err := Float(text)
	return value, err == nil
}

func (n *Numbers) notANumber(text string) error {
	if n.Declared != "" {
		return fmt.Errorf("%s is not a finite number with a decimal %s", Quote(text), n.Declared)
	}
	return fmt.Errorf("%s is not a finite number", Quote(text))
}

// markOf tells which of the two marks is the decimal one in text, and whether text itself shows that.
func (n *Numbers) markOf(text string) (mark DecimalMark, shown bool, err error) {
	last := strings.LastIndexAny(text, ".,")
	if last < 0 {
		return Point, false, nil
	}
	written, other := Point, Comma
	if text[last] == ',' {
		written, other = Comma, Point
	}
	switch {
	case strings.IndexByte(text, text[last]) < last:
		return other, true, nil // a repeated mark groups thousands
	case !couldBeThousands(text[:last], text[last+1:]):
		return written, true, nil
	}
	mark = n.usualMark(written)
	if mark == "" || n.shown != "" && mark != n.shown || n.assumed != "" && mark != n.assumed {
		return "", false, fmt.Errorf("the %s in %s could mark decimals or thousands: pass --decimal point or --decimal comma", written, Quote(text))
	}
	if n.assumed == "" {
		n.assumed, n.example = mark, Quote(text)
	}
	return mark, false, nil
}

// usualMark is the decimal mark to assume for 1,234 or 1.234, or "" where there is no ground for one.
func (n *Numbers) usualMark(written DecimalMark) DecimalMark {
	switch {
	case n.Separator == ',':
		return Point
	case n.Separator == ';' && written == Comma:
		return Comma
	case n.shown == "" && n.Separator != ';' && written == Point:
		return Point
	}
	return n.shown
}

func couldBeThousands(before, after string) bool {
	before = strings.TrimLeft(before, "+-")
	return len(after) == 3 && allDigits(after) && len(before) <= 3 && allDigits(before) && before[0] != '0'
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// Float reads a finite number in the notation of programs, such as a JSON number.
func Float(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is not a finite number", Quote(text))
	}
	return value, nil
}
