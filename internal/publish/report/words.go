package report

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	decimal "golang.org/x/text/number"

	"assay/internal/domain/fact"
)

var kindNames = map[string]string{
	string(fact.Application): "applications", string(fact.FoundationModel): "models",
	string(fact.MCPServer): "MCP servers", string(fact.X402Service): "x402 services", string(fact.APIService): "API services",
}

var english = message.NewPrinter(language.English)

// written is a figure for people to read.
func written(value *float64) string {
	if value == nil {
		return "–"
	}
	return english.Sprint(decimal.Decimal(*value, decimal.MaxFractionDigits(2)))
}

func (f Figure) outOf() string { return written(f.Value) + " of " + written(f.Denominator) }

func (f Figure) sinceLastWeek() string {
	if f.Previous == nil {
		return "."
	}
	return " (week before: " + written(f.Previous) + ")."
}

// Capitalised has the first letter in upper case.
func Capitalised(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
