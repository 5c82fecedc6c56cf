package web

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"assay/internal/domain/fact"
	"assay/internal/publish/report"
)

const unknown = "–"

var english = message.NewPrinter(language.English)

// number is a figure of the API. Nil is unknown, and is never spelled as zero.
type number float64

func (n *number) spelled(format string, scale float64) string {
	if n == nil {
		return unknown
	}
	return english.Sprintf(format, float64(*n)*scale)
}

func (n *number) Count() string  { return n.spelled("%.0f", 1) }
func (n *number) Ms() string     { return n.spelled("%.0f\u00a0ms", 1) }
func (n *number) Weight() string { return n.spelled("%.0f%%", 100) }
func (n *number) Points() string { return n.spelled("%.1f", 1) }

// Percent rounds down, so that only a clean record shows as 100%.
func (n *number) Percent() string {
	if n == nil {
		return unknown
	}
	return strconv.FormatFloat(math.Floor(float64(*n)*1000+1e-9)/10, 'f', 1, 64) + "%"
}

// Plain is for a value in a unit of its own: whole from 1,000 up, and else to four significant digits.
func (n *number) Plain() string {
	if n == nil || math.Abs(float64(*n)) >= 1000 {
		return n.Count()
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(*n), 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (n *number) USD() string {
	if n == nil {
		return unknown
	}
	if _, cents, _ := strings.Cut(n.Plain(), "."); len(cents) == 1 {
		return "$" + n.Plain() + "0"
	}
	return "$" + n.Plain()
}

// Positive is false for zero and for unknown.
func (n *number) Positive() bool { return n != nil && *n > 0 }

// change is a difference as it is shown: with an arrow, so that colour is not alone in telling its direction.
type change struct{ Direction, Arrow, Size string }

func (n *number) Change() change { return n.change("%.1f", 0.05) }
func (n *number) Places() change { return n.change("%.0f", 0.5) }

func (n *number) change(format string, least float64) change {
	switch {
	case n == nil:
		return change{"unknown", "", unknown}
	case float64(*n) >= least:
		return change{"up", "▲", n.spelled(format, 1)}
	case float64(*n) <= -least:
		return change{"down", "▼", n.spelled(format, -1)}
	}
	return change{"flat", "", fmt.Sprintf(format, 0.0)}
}

// moment is a time of the API, in UTC. Nil is unknown.
type moment struct{ time.Time }

func (m *moment) spelled(layout string) string {
	if m == nil {
		return unknown
	}
	return m.UTC().Format(layout)
}

func (m *moment) Day() string    { return m.spelled("2\u00a0Jan\u00a02006") }
func (m *moment) Date() string   { return m.spelled(time.DateOnly) }
func (m *moment) Short() string  { return m.spelled("2\u00a0Jan") }
func (m *moment) Minute() string { return m.spelled("2\u00a0Jan\u00a02006, 15:04") }

func ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d\u00a0min ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d\u00a0h ago", d/time.Hour)
	}
	return fmt.Sprintf("%d\u00a0days ago", d/(24*time.Hour))
}

// word is a value of one of the API's enums.
type word string

var labels = map[word]string{
	"FOUNDATION_MODEL": "Model", "MCP_SERVER": "MCP server", "X402_SERVICE": "x402 service", "API_SERVICE": "API service",
	"HTTP_STATUS": "HTTP status", "X402": "x402", "MPP": "MPP", "L402": "L402", "THIRD_PARTY_BENCHMARK": "Third-party benchmark", "SIGN_IN_REQUIRED": "Sign-in required",
}

func (w word) Label() string {
	if label, special := labels[w]; special {
		return label
	}
	return report.Capitalised(strings.ToLower(strings.ReplaceAll(string(w), "_", " ")))
}

// Tone is the style of a state, which gives it a colour and a sign.
func (w word) Tone() string {
	switch w {
	case "PASSING", "COMPLETE", "CONNECTED", "TASK_PASSED", "ACCEPTED", "CONFIRMED", "UP":
		return "good"
	case "FAILING", "FAILED", "TASK_FAILED", "UNREADABLE", "DOWN":
		return "bad"
	case "STALE", "NO_VERDICT", "INCOMPLETE", "THROTTLED", "TASK_INCOMPLETE", "UNDER_REVIEW", "DEPRECATED", "PRICING", "ACCESS", "DEGRADED":
		return "warn"
	}
	return "plain"
}

// Board is the path of the page that lists a kind.
func (w word) Board() string {
	return cmp.Or(map[word]string{"APPLICATION": "/applications", "FOUNDATION_MODEL": "/models"}[w], "/services")
}

func (w word) Text() string { return string(w) }

type words []word

func (ws words) Labels() string {
	texts := make([]string, len(ws))
	for i, w := range ws {
		texts[i] = w.Label()
	}
	return cmp.Or(strings.Join(texts, ", "), unknown)
}

// spaced turns an id such as web-search into words.
func spaced(id string) string {
	return report.Capitalised(acronym.ReplaceAllStringFunc(strings.ReplaceAll(id, "-", " "), strings.ToUpper))
}

var acronym = regexp.MustCompile(`\b(ai|api|crm|mcp|ocr|pdf|rag|seo|sms|sql)\b`)

func sentence(text string) string { return report.Capitalised(strings.TrimSuffix(text, ".")) + "." }

// webURL tells whether a publisher's URL may be made a link. A template may not: it leads nowhere.
func webURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") && !strings.ContainsAny(text, "{}<> ")
}

func isEntityID(text string) bool {
	_, err := fact.ParseID(text)
	return err == nil
}

// run is some text, and the code in backticks that follows it.
type run struct{ Text, Code string }

func runs(description string) (all []run) {
	for description != "" {
		var r run
		r.Text, description, _ = strings.Cut(description, "`")
		r.Code, description, _ = strings.Cut(description, "`")
		all = append(all, r)
	}
	return all
}
