package registries

import (
	"slices"
	"strings"
	"unicode"
)

var purposeWords = map[string]string{
	"search":        "search serp lookup",
	"web-data":      "scrape scraper scraping crawl crawler crawling screenshot screenshots",
	"crypto":        "crypto blockchain onchain defi dex wallet wallets nft bitcoin ethereum memecoin",
	"finance":       "stock stocks forex trading invoice invoices accounting banking finance financial",
	"ai":            "llm llms inference embedding embeddings completions summarize summarise",
	"media":         "image images video videos audio speech music transcription tts",
	"documents":     "pdf docx ocr spreadsheet spreadsheets",
	"communication": "email emails sms slack telegram discord whatsapp",
	"social":        "twitter tweet tweets reddit linkedin farcaster instagram tiktok",
	"developer":     "git github gitlab kubernetes docker debugging devops codebase",
	"database":      "sql database databases postgres postgresql mysql sqlite mongodb",
	"security":      "security vulnerability vulnerabilities malware phishing sanctions",
	"weather":       "weather",
	"places":        "geocode geocoding geolocation maps flights hotels",
	"news":          "news headlines rss",
}

var purposeByWord = func() map[string]string {
	byWord := map[string]string{}
	for purpose, words := range purposeWords {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = "purpose:" + purpose
		}
	}
	return byWord
}()

// purposeTags gives, sorted, a tag for each purpose that one of the text's words suggests.
func purposeTags(text string) []string {
	tags := []string{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if tag, found := purposeByWord[word]; found {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
