package terms

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"
)

const maxChineseCharacters = 4

var (
	//go:embed related.txt
	relatedText string
	//go:embed chinese.txt
	chineseText string
)

// stopWords carry the grammar and the courtesies of a request. They are neither indexed nor looked for.
var stopWords = setOf(`a about above after again all also am an and any anything are as at be because been before being below between both but by
	can could d did do does doing don done during each either else etc even ever every for from had has have having he her here him his how
	i if in into is it its just let ll m may me might more most much must my no nor not of off on once only onto or other our out over own per
	please re s same shall she should so some something such t than thank thanks that the their them then there these they this those through
	to too under until up upon us ve very via was we were what when where whether which while who whom whose why will with within without
	would you your yours`)

// unstemmed are words whose stem is another word: training is not about trains.
var unstemmed = setOf(`accounting animation booking capitalization container conversation customer direction documentation engineering experiment
	hosting important marketing meeting organization personality production productivity recording terminal training university`)

// weakWords say how something is asked for, and little of what. They count for less in a request.
const weakWords = `able access actually add agent ai allow api app assistant available based best brief briefly check com complete comprehensive
	consider content create current currently data describe detail detailed different directly enable exact explain few finally find first five four
	full gather generate get give go going good great help http https identify include info information item key know last latest like list look
	main make many mcp name need new next now number one org overall overview plan potential prepare provide put recent recommend related result
	say second section see server service set several show simple specific start summarize summary support sure take tell ten thing think third
	three title today tomorrow tool top total try two use using various want way well www`

// commonVerbs are those that tools of every field are named with. What they act on tells more.
const commonVerbs = `analyze compare convert delete edit extract fetch manage query read retrieve run save search send update write`

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isStop(word string) bool { return stopWords[strings.ToLower(word)] }

// Relative is a term that can stand in for another.
type Relative struct {
	Term string
	Same bool // it means the same, and is not merely likely to serve the same need
}

type wordLists struct {
	strength  map[string]float32
	relatives map[string][]Relative
	english   map[string][]string
}

var vocabulary = sync.OnceValue(func() wordLists {
	v := wordLists{strength: map[string]float32{}, relatives: map[string][]Relative{}, english: map[string][]string{}}
	for _, term := range stemsOf(weakWords) {
		v.strength[term] = Weak
	}
	for _, term := range stemsOf(commonVerbs) {
		v.strength[term] = commonVerb
	}
	for _, line := range entries(relatedText) {
		from, to, oneWay := strings.Cut(line, ">")
		if !oneWay {
			to = from
		}
		for _, term := range stemsOf(from) {
			for _, other := range stemsOf(to) {
				if other != term {
					v.relatives[term] = append(v.relatives[term], Relative{other, !oneWay})
				}
			}
		}
	}
	for _, line := range entries(chineseText) {
		for entry := range strings.SplitSeq(line, ",") {
			word, meaning, _ := strings.Cut(strings.TrimSpace(entry), " ")
			v.english[word] = stemsOf(meaning)
		}
	}
	return v
})

func entries(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func stemsOf(words string) []string {
	stems := strings.Fields(words)
	for i, word := range stems {
		stems[i] = Stem(word)
	}
	return stems
}

// The strengths below 1.
const (
	Weak       = 0.25
	commonVerb = 0.6
)

// Strength is how much a term tells of what is wanted, from Weak to 1. A bare number is weak.
func Strength(term string) float32 {
	if strings.Trim(term, "0123456789.") == "" {
		return Weak
	}
	return cmp.Or(vocabulary().strength[term], 1)
}

// Relatives lists the terms to look for beside one. The caller must not change them.
func Relatives(term string) []Relative { return vocabulary().relatives[term] }
