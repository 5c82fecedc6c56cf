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

	sawComma     bool // some number could only have a decimal comma
	assumedPoint bool // some number was read on the assumption of a decimal point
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
	plain := strings.Trim(text, "0123456789")
	if plain == "" {
		return Float(text)
	}
	mark, err := n.markOf(text)
	if err != nil {
		return 0, err
	}
	if plain == "." && mark == Point {
		return Float(text)
	}
	spaced := groupSpaces.Replace(text)
	if !grouped[mark].MatchString(spaced) {
		return 0, n.notANumber(text)
	}
	value, err := Float(ungroup[mark].Replace(spaced))
	if err != nil {
		return 0, n.notANumber(text)
	}
	if mark == Comma && n.Declared == "" && strings.Contains(text, ",") {
		if n.assumedPoint {
			return 0, fmt.Errorf("%s has a decimal comma, but earlier numbers were read with a decimal point: pass --decimal comma or mend it", Quote(text))
		}
		n.sawComma = true
	}
	return value, nil
}

func (n *Numbers) notANumber(text string) error {
	if n.Declared != "" {
		return fmt.Errorf("%s is not a finite number with a decimal %s", Quote(text), n.Declared)
	}
	return fmt.Errorf("%s is not a finite number", Quote(text))
}

// markOf tells which of the two marks is the decimal one in text.
func (n *Numbers) markOf(text string) (DecimalMark, error) {
	last := strings.LastIndexAny(text, ".,")
	switch {
	case n.Declared != "":
		return n.Declared, nil
	case last < 0:
		return Point, nil
	}
	written, other := Point, Comma
	if text[last] == ',' {
		written, other = Comma, Point
	}
	if strings.IndexByte(text, text[last]) < last {
		return other, nil // a repeated mark groups thousands
	}
	if !couldBeThousands(text[:last], text[last+1:]) {
		return written, nil
	}
	switch {
	case n.Separator == ';' && written == Comma:
		return Comma, nil
	case n.Separator != ';' && !n.sawComma && (written == Point || n.Separator == ','):
		n.assumedPoint = true
		return Point, nil
	}
	return "", fmt.Errorf("the %s in %s could mark decimals or thousands: pass --decimal point or --decimal comma", written, Quote(text))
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
