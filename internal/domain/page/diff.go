package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/internal/domain/fact"
)

// RulesVersion names the rules that label a change.
const RulesVersion = "change-rules/1"

// maxPrices bounds what is published of one change, each way.
const maxPrices = 50

// Diff holds the lines that differ between two texts. They are page text, and so private.
type Diff struct {
	Added   []string
	Removed []string
}

// Compare finds the changed lines in linear time. A line that only moved is no change, unless it holds a price:
// two plans that swap their prices have the same lines as before.
func Compare(before, after string) Diff {
	old := strings.Split(before, "\n")
	now := strings.Split(after, "\n")
	d := Diff{Added: without(now, old), Removed: without(old, now)}
	if !slices.ContainsFunc(d.Added, price.MatchString) && !slices.ContainsFunc(d.Removed, price.MatchString) {
		old, now = withPrices(old), withPrices(now)
		for i := range min(len(old), len(now)) {
			if old[i] != now[i] {
				d.Added = append(d.Added, now[i])
				d.Removed = append(d.Removed, old[i])
			}
		}
	}
	return d
}

// without is the difference of two multisets, in the order of the first.
func without(these, those []string) []string {
	counts := make(map[string]int, len(those))
	for _, item := range those {
		counts[item]++
	}
	var rest []string
	for _, item := range these {
		counts[item]--
		if counts[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

const (
	number   = `\d{1,12}(?:[.,]\d{1,12}){0,4}`
	currency = `(?:USDC|USDT|USD|EUR|GBP|JPY|CHF|BTC|ETH|SOL)`
)

var price = regexp.MustCompile(`(?:[$€£¥₹]|\b` + currency + `) ?` + number + `|\b` + number + ` ?(?:[$€£¢]|(?i:` + currency + `|cents?|sats?|credits?)\b)`)

func withPrices(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !price.MatchString(line) })
}

func pricesIn(lines []string) []string {
	var prices []string
	for _, line := range lines {
		prices = append(prices, price.FindAllString(line, -1)...)
	}
	return prices
}

// Summary is all that is published of a change, labelled by the rules.
func (d Diff) Summary() fact.DocumentChange {
	added := pricesIn(d.Added)
	removed := pricesIn(d.Removed)
	return fact.DocumentChange{
		LinesAdded: uint32(len(d.Added)), LinesRemoved: uint32(len(d.Removed)),
		PricesAdded: distinct(without(added, removed)), PricesRemoved: distinct(without(removed, added)),
		Label: d.label(added, removed), LabelledBy: RulesVersion,
	}
}

func distinct(prices []string) []string {
	slices.Sort(prices)
	prices = slices.Compact(prices)
	return prices[:min(len(prices), maxPrices)]
}

var topics = []struct {
	label fact.ChangeLabel
	words *regexp.Regexp
}{
	{fact.LabelPricing, regexp.MustCompile(`(?i)\b(pric(e|es|ed|ing)|fees?|costs?|bill(ed|ing)|charge[sd]?|refunds?|discounts?|subscriptions?|invoices?|prepaid|postpaid|escrow|payments?|free (tier|plan|trial|until|of charge)|per (call|request|month|year|seat|token|page)|x402|l402|mpp)\b`)},
	{fact.LabelAccess, regexp.MustCompile(`(?i)\b(api[ -_]?keys?|oauth2?|sign[ -]?(in|up)|log[ -]?in|authenticat\w+|authori[sz]\w+|bearer|kyc|wallets?|waitlist|invite[ -]only|rate[ -]limits?|quotas?|requests (per|a) \w+|security(schemes)?|eligib\w+|disputes?|arbitration)\b`)},
	{fact.LabelInterface, regexp.MustCompile(`\b(GET|POST|PUT|PATCH|DELETE) /|(?i)^"?/\S*"?:|^"?(type|required|enum|in|name)"?:|\b(endpoints?|parameters?|operationid|schemas?|deprecated|status codes?|webhooks?)\b`)},
}

func (d Diff) label(pricesAdded, pricesRemoved []string) fact.ChangeLabel {
	switch {
	case !slices.Equal(pricesAdded, pricesRemoved):
		return fact.LabelPricing
	case slices.Equal(wording(d.Added), wording(d.Removed)):
		return fact.LabelCosmetic
	case len(pricesAdded) > 0:
		return fact.LabelPricing
	}
	for _, topic := range topics {
		if slices.ContainsFunc(d.Added, topic.words.MatchString) || slices.ContainsFunc(d.Removed, topic.words.MatchString) {
			return topic.label
		}
	}
	return fact.LabelDocumentation
}

// wording is the lines' words, without case or punctuation. A point between digits is kept, since it changes the number.
func wording(lines []string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(lines, " ")), func(r rune) bool {
		return r != '.' && r != '%' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i := range words {
		words[i] = strings.TrimRight(words[i], ".")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
