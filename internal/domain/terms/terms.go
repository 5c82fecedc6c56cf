// Package terms cuts text into the terms that search indexes and looks for.
package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes leaves out hashes, addresses and encoded data.
const maxWordBytes = 40

// Token is one term of a text.
type Token struct {
	Term string // in lower case, without accents, and stemmed
	Word string // as it was written
	Role Role
}

// Role is how a token came from its text.
type Role uint8

// The roles.
const (
	Whole      Role = iota // a word, or two neighbouring characters of a script without spaces
	Part                   // of a word such as GitHub or gpt5, which follows as a Joined token
	Joined                 // such a word, or a word with the number after it: "GPT-5" gives gpt5
	Translated             // the English for a Chinese word
)

// Reader cuts texts. It remembers the words that it has stemmed, and is not safe for concurrent use.
type Reader struct {
	stems  map[string]string
	tokens []Token
}

// Read gives a text's tokens, without those of words such as "the". They are good until the next call.
func (r *Reader) Read(text string) []Token {
	r.tokens = r.tokens[:0]
	text = folded(text)
	previous, previousEnd := "", 0
	for start := 0; start < len(text); {
		first, size := utf8.DecodeRuneInString(text[start:])
		end := start + size
		switch {
		case unspaced(first):
			end = start + runOf(text[start:], unspaced)
			r.addUnspaced(text[start:end])
		case spaced(first):
			end = start + wordLength(text[start:])
			word := text[start:end]
			r.addWord(word)
			if previous != "" && start == previousEnd+1 && isDigit(word[0]) && !isDigit(previous[len(previous)-1]) && !isStop(previous) {
				r.add(previous+word, text[previousEnd-len(previous):end], Joined)
			}
			previous, previousEnd = word, end
		}
		start = end
	}
	return r.tokens
}

// folded drops the accents of Latin letters, and makes full-width ones plain.
func folded(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func spaced(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) && !unspaced(r)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func runOf(text string, belongs func(rune) bool) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return !belongs(r) }); end >= 0 {
		return end
	}
	return len(text)
}

// wordLength keeps a version such as 4.7 whole, and the signs of C++ and C#.
func wordLength(text string) int {
	end := runOf(text, spaced)
	for end+1 < len(text) && text[end] == '.' && isDigit(text[end-1]) && isDigit(text[end+1]) {
		end += 1 + runOf(text[end+1:], spaced)
	}
	if end == 1 && strings.HasPrefix(text[end:], "++") {
		return end + 2
	}
	if end == 1 && strings.HasPrefix(text[end:], "#") {
		return end + 1
	}
	return end
}

func (r *Reader) addWord(word string) {
	start := 0
	for i := 1; i < len(word) && len(word) <= maxWordBytes; i++ {
		if partBegins(word, start, i) {
			r.add(word[start:i], word, Part)
			start = i
		}
	}
	if start == 0 {
		r.add(word, word, Whole)
		return
	}
	r.add(word[start:], word, Part)
	r.add(word, word, Joined)
}

// partBegins finds the humps of getHTMLPage, and the number of gpt5. It leaves PDFs, s3 and k8s whole.
func partBegins(word string, start, i int) bool {
	upper := func(i int) bool { return i < len(word) && 'A' <= word[i] && word[i] <= 'Z' }
	lower := func(i int) bool { return i < len(word) && 'a' <= word[i] && word[i] <= 'z' }
	switch {
	case upper(i):
		return lower(i-1) || upper(i-1) && lower(i+1) && lower(i+2)
	case isDigit(word[i]):
		return i-start >= 3 && (lower(i-1) || upper(i-1))
	}
	return false
}

func (r *Reader) add(spelled, word string, role Role) {
	if len(spelled) > maxWordBytes {
		return
	}
	term, known := r.stems[spelled]
	if !known {
		if !isStop(spelled) {
			term = Stem(spelled)
		}
		if r.stems == nil {
			r.stems = map[string]string{}
		}
		r.stems[spelled] = term
	}
	if term != "" {
		r.tokens = append(r.tokens, Token{term, word, role})
	}
}

// Stem gives one word's term. It shares no memory with the word, so an index keeps no text alive.
func Stem(word string) string {
	word = strings.ToLower(word)
	if len(word) <= 2 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return strings.Clone(word)
	}
	if singular := strings.TrimSuffix(word, "s"); unstemmed[singular] {
		return strings.Clone(singular)
	}
	if short := strings.TrimSuffix(word, "s"); len(short) > 2 && !strings.ContainsAny(short, "aeiouy") && short[len(short)-1] != 's' {
		return strings.Clone(short) // the stemmer leaves the s of PDFs and LLMs
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return strings.Clone(env.Current())
}

// addUnspaced gives each pair of neighbours, which finds words without knowing where they end.
func (r *Reader) addUnspaced(run string) {
	var starts []int
	for start := range run {
		starts = append(starts, start)
	}
	starts = append(starts, len(run))
	if len(starts) == 2 {
		r.tokens = append(r.tokens, Token{strings.Clone(run), run, Whole})
	}
	for i := range len(starts) - 2 {
		pair := run[starts[i]:starts[i+2]]
		r.tokens = append(r.tokens, Token{strings.Clone(pair), pair, Whole})
	}
	for i := range len(starts) - 1 {
		for _, end := range starts[i+1 : min(i+1+maxChineseCharacters, len(starts))] {
			for _, term := range vocabulary().english[run[starts[i]:end]] {
				r.tokens = append(r.tokens, Token{term, run[starts[i]:end], Translated})
			}
		}
	}
}

// Key is a name as one term, whatever its letter case and punctuation. It is empty for a name without a letter or digit.
func Key(name string) string {
	var key strings.Builder
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if word != "mcp" && word != "server" {
			key.WriteString(word)
		}
	}
	if key.Len() == 0 {
		return ""
	}
	return "=" + key.String()
}
