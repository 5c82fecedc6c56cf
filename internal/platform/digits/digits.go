// Package digits removes the error that binary arithmetic leaves in the last digits of a decimal.
package digits

import (
	"math"
	"strconv"
)

const (
	significant = 13
	// From here on the digits that are kept would not reach the cents.
	tooLarge = 1e11
)

// Trim gives 0.34 for 0.33999999999999997.
func Trim(value float64) float64 {
	if !(math.Abs(value) < tooLarge) {
		return value
	}
	trimmed, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', significant-1, 64), 64) // it is a number
	return trimmed
}
