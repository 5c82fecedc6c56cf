package benchmark

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryBuiltInBenchmarkIsDescribedInFull(t *testing.T) {
	require.NotEmpty(t, BuiltIn())
	for name, definition := range BuiltIn() {
		require.NotEmpty(t, definition.Unit, name)
		require.Contains(t, Categories, definition.Category, name)
	}
}

func TestAnOperatorsDefinitionsAddAndReplace(t *testing.T) {
	own, err := Parse([]byte("\ufeffWER: {title: Word error rate, direction: Lower}\r\nmmlu: {title: Ours, category: math}\r\n"))
	require.NoError(t, err)
	all := BuiltIn().With(own)
	require.Equal(t, Definition{Name: "wer", Title: "Word error rate", Direction: Lower}, all.Named("wer"))
	require.Equal(t, Definition{Name: "mmlu", Title: "Ours", Direction: Higher, Category: "MATH"}, all.Named("mmlu"))
	require.Equal(t, Definition{Name: "other", Title: "other", Direction: Higher}, all.Named("other"))
	require.Equal(t, "MMLU", BuiltIn().Named("mmlu").Title)
}

func TestAFaultyFileIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                               "holds {}",
		"a: b":                           "want lines like",
		"a: {titel: A}":                  "titel",
		"a: {unit: percent}":             "give a name and a title",
		"a: {title: A, direction: up}":   "higher or lower",
		"a: {title: A, category: maths}": "one of coding math",
		"a: {title: \"A\\nB\"}":          "one line",
		"a: {title: A}\nA: {title: B}":   "another spelling",
	} {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, cause, text)
	}
}
