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

// The marks. With none declared, the file's other numbers decide, and failing those its separator.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// Numbers reads the numbers of one file. It is shown all of them before it parses one that is Doubtful.
type Numbers struct {
	Declared  DecimalMark
	Separator byte // between the file's cells; 0 if it has none

	shown  examples // that can be read only with each decimal mark
	doubts examples // that are written with each mark, and can be read both ways
}

type examples struct{ point, comma string }

func (e *examples) of(mark DecimalMark) *string {
	if mark == Point {
		return &e.point
	}
	return &e.comma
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
	mark := n.Declared
	if mark == "" {
		var err error
		mark, err = n.markFor(text)
		if err != nil {
			return 0, err
		}
	}
	value, ok := parseWith(mark, text)
	if !ok {
		return 0, n.notANumber(text)
	}
	return value, nil
}

// Doubtful tells whether text has a mark that could stand before decimals or thousands, as in 1.234.
func Doubtful(text string) bool {
	_, sure := markOf(text)
	return !sure
}

// Observe takes note of one cell.
func (n *Numbers) Observe(text string) {
	if !strings.ContainsAny(text, ".,") {
		return
	}
	mark, sure := markOf(text)
	example := n.doubts.of(mark)
	if sure {
		example = n.shown.of(mark)
	}
	if *example != "" {
		return
	}
	if _, valid := parseWith(mark, text); valid {
		*example = strings.Clone(text)
	}
}

// Unsettled is an error if a number that was observed can still be read both ways.
func (n *Numbers) Unsettled() error {
	for _, text := range []string{n.doubts.comma, n.doubts.point} {
		if _, err := n.markFor(text); err != nil && n.Declared == "" {
			return err
		}
	}
	return nil
}

func (n *Numbers) markFor(text string) (DecimalMark, error) {
	mark, sure := markOf(text)
	switch {
	case sure:
		return mark, nil
	case n.shown.point != "" && n.shown.comma != "":
		return "", fmt.Errorf("%s has a decimal point and %s a decimal comma, so %s could have either: mend one, or pass --decimal",
			Quote(n.shown.point), Quote(n.shown.comma), Quote(text))
	case n.shown.comma != "":
		return Comma, nil
	case n.shown.point != "" || n.Separator == ',':
		return Point, nil
	case n.Separator == ';' && (mark == Comma || n.doubts.comma != ""):
		return Comma, nil
	}
	return "", fmt.Errorf("the %s in %s could mark decimals or thousands, and no other number in the file tells: pass --decimal point or --decimal comma", mark, Quote(text))
}

func parseWith(mark DecimalMark, text string) (float64, bool) {
	if whole, fraction, _ := strings.Cut(text, "."); mark != Point || !allDigits(whole) || !allDigits(fraction) {
		text = groupSpaces.Replace(text)
		if !grouped[mark].MatchString(text) {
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

// markOf gives the decimal mark that text shows, or else the mark that it is written with.
func markOf(text string) (mark DecimalMark, sure bool) {
	last := strings.LastIndexAny(text, ".,")
	if last < 0 {
		return Point, true
	}
	written, other := Point, Comma
	if text[last] == ',' {
		written, other = Comma, Point
	}
	if strings.IndexByte(text, text[last]) < last {
		return other, true // a repeated mark groups thousands
	}
	return written, !couldBeThousands(text[:last], text[last+1:])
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
