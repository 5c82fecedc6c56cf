package packed

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type sample struct {
	Text    string
	Texts   []string
	Flag    *bool
	Small   int8
	Large   uint64
	Numbers [2]float64
	Parts   []struct{ Count *uint32 }
	ByName  map[string]*int
}

var words = NewDictionary("common", "")

func TestAValueComesBackAsItWas(t *testing.T) {
	codec := For[sample]()
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Make[sample]().Draw(t, "value")
		value.Texts = append(value.Texts, "common", value.Text, value.Text[len(value.Text)/2:], "\xff\x00")
		w := Writer{Dictionary: words}
		codec.Write(&w, &value)
		require.Equal(t, value, *codec.Read(Reader{Data: string(w.Bytes), Dictionary: words}))
	})
}

func TestNilStaysApartFromEmptyAndTimesAreExact(t *testing.T) {
	type value struct {
		None, Empty []string
		Times       []time.Time
	}
	want := value{Empty: []string{}, Times: []time.Time{{}, time.Unix(-5, 7).UTC(), time.Date(2026, 1, 2, 3, 4, 5, 6_000_001, time.UTC)}}
	w := Writer{Dictionary: words}
	For[value]().Write(&w, &want)
	require.Equal(t, want, *For[value]().Read(Reader{Data: string(w.Bytes), Dictionary: words}))
}

func TestARepeatedTextIsStoredOnce(t *testing.T) {
	w, long := Writer{Dictionary: words}, strings.Repeat("abc", 100)
	w.Text(long)
	before := len(w.Bytes)
	w.Text(long[3:])
	w.Text("common")
	require.Equal(t, 4, len(w.Bytes)-before)
}

func TestWhatCouldNotComeBackIsRefusedAtOnce(t *testing.T) {
	require.Panics(t, func() { For[struct{ Reader *strings.Reader }]() })
	require.Panics(t, func() { For[struct{ Err error }]() })
}
