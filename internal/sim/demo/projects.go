package demo

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"strings"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/scoring"
)

// project is a simulated application or model.
type project struct {
	id      fact.ID
	listing fact.Listing
	renown  float64 // its signals lie around this many times their anchors
	surge   *surge
}

// surge is a signal that jumps every third day with nothing to bear it out, which raises a flag.
type surge struct {
	phase           int64
	signal, witness string
	calm, witnessed float64
}

var surges = []surge{
	{0, "github_stars", "github_contributors", 140, 1},
	{1, "hf_downloads_30d", "github_commits_7d", 2600, 0},
	{2, "hn_mentions_7d", "hn_account_age_diversity", 3, 0.2},
}

var projects = append(applications(), models()...)

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func applications() []project {
	roles := []struct{ name, does, tag string }{
		{"coder", "writes and reviews code", "capability:code-generation"},
		{"navigator", "drives a browser", "capability:browsing"},
		{"scholar", "researches a question and cites its sources", "capability:research"},
		{"bridge", "gives other agents tools over MCP", "deployment:mcp-server"},
		{"conductor", "coordinates other agents", "capability:multi-agent"},
	}
	licences := []string{"license:mit", "license:apache-2.0", "license:agpl", "license:proprietary"}
	var all []project
	for i := range len(makers) * len(roles) {
		maker, role := makers[i%len(makers)], roles[i%len(roles)]
		id := fact.ID("github:" + maker + ".example/" + role.name)
		p := project{id: id, renown: math.Exp(seededRand(string(id), 0).NormFloat64() * 1.8), listing: fact.Listing{
			Entity: id, Name: title(maker) + " " + title(role.name), Description: "A simulated agent that " + role.does + ".",
			URL: "https://" + maker + ".example/" + role.name, Version: fmt.Sprintf("%d.%d.0", i%3, i%7+1), Tags: []string{role.tag, licences[i%len(licences)]},
		}}
		if i >= 10 && i < 10+len(surges) {
			p.surge = &surges[i-10]
		}
		if i%29 == 28 {
			p.listing.Status = fact.Deprecated
		}
		all = append(all, p)
	}
	return all
}

func models() []project {
	var all []project
	for _, maker := range makers[:8] {
		for _, size := range []string{"large", "medium", "mini"} {
			id := fact.ID("model:" + maker + ".example/" + maker + "-" + size)
			all = append(all, project{id: id, renown: math.Exp(seededRand(string(id), 0).NormFloat64() * 1.2), listing: fact.Listing{
				Entity: id, Name: title(maker) + " " + title(size), Description: "A simulated language model.", URL: "https://" + maker + ".example/models/" + size,
			}})
		}
	}
	return all
}

// readings has one of each signal at each midnight.
func readings(projects []project, from, until time.Time) iter.Seq[fact.Reading] {
	return func(yield func(fact.Reading) bool) {
		for at := range slots(fact.Daily, from, until) {
			for _, p := range projects {
				for _, signal := range scoring.Signals() {
					value, read := p.value(signal, at.Unix()/int64(day.Seconds()))
					if read && !at.Before(from) && !yield(fact.Reading{Entity: p.id, At: at, Signal: signal.Name, Value: value}) {
						return
					}
				}
			}
		}
	}
}

// rareSignal finds those that need a declared link, or a source that few operators turn on.
var rareSignal = regexp.MustCompile(`^(crates|docker|reddit|bluesky|mastodon|stackoverflow|producthunt|news|wikipedia|discord|openrouter_token)_`)

func (p project) value(signal scoring.Signal, dayNumber int64) (value float64, read bool) {
	switch {
	case p.surge != nil && signal.Name == p.surge.witness:
		return p.surge.witnessed, true
	case p.surge != nil && signal.Name == p.surge.signal && dayNumber%3 == p.surge.phase:
		return 12 * p.surge.calm, true
	case p.surge != nil && signal.Name == p.surge.signal:
		return p.surge.calm, true
	}
	// Most entities lack most signals, as real ones do, so some pillars are unrated.
	traits, share := seededRand(string(p.id)+signal.Name, 0), 0.7
	if signal.Refresh == scoring.Pushed || rareSignal.MatchString(signal.Name) {
		share = 0.12
	}
	if len(signal.Pillars(scoring.Kind(p.id.Kind()))) == 0 || signal.Family == scoring.Binary || traits.Float64() > share {
		return 0, false
	}
	level := max(signal.Anchor, 5) * math.Exp(traits.NormFloat64()*0.7)
	if signal.Family != scoring.Inverted && signal.Name != "output_tokens_per_second" {
		level *= p.renown
	}
	swing := 0.35 * math.Sin(float64(dayNumber)/(6+20*traits.Float64())+7*traits.Float64())
	value = level * math.Exp(swing)
	switch signal.Name {
	case "openrouter_price_blended":
		return math.Round(level*100) / 100, true
	case "github_issue_close_rate_30d":
		return math.Round(min(200, value/p.renown)), true
	default:
		return math.Ceil(value), true
	}
}

// benchmarks has two in each of its categories, as a category's rating needs.
var benchmarks = func() benchmark.Catalogue {
	catalogue := benchmark.Catalogue{}
	for subject, category := range map[string]benchmark.Category{
		"code": "CODING", "repairs": "CODING", "maths": "MATH", "proofs": "MATH", "reading": "REASONING", "puzzles": "REASONING",
		"tools": "AGENTIC", "errands": "AGENTIC", "vision": "MULTIMODAL", "video": "MULTIMODAL",
	} {
		name := "simulated-" + subject
		catalogue[name] = benchmark.Definition{Name: name, Title: "Simulated " + subject, Unit: "percent", Direction: benchmark.Higher, Category: category}
	}
	return catalogue
}()

func benchmarkResults(began time.Time) iter.Seq[fact.BenchmarkResult] {
	return func(yield func(fact.BenchmarkResult) bool) {
		for _, p := range projects {
			for _, definition := range benchmarks.Definitions() {
				roll := seededRand(string(p.id)+definition.Name, 0)
				score := math.Round(min(99, max(5, 55+12*math.Log(p.renown)+8*roll.NormFloat64()))*10) / 10
				if p.id.Kind() == fact.FoundationModel && roll.Float64() < 0.8 &&
					!yield(fact.BenchmarkResult{Entity: p.id, At: began, Benchmark: definition.Name, Source: Tag, Score: score}) {
					return
				}
			}
		}
	}
}
