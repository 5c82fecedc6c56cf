package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// subject is a kind of fact that can be grouped.
type subject struct {
	Name, Label, Counted string
	Dimensions           string // the GraphQL enum
	Measures             []measure
}

// measure is one figure of a group. Its name is also the value that orders by it.
type measure struct {
	Name, Label string
	field       string
	spell       func(*number) string
}

var subjects = []subject{
	{"checks", "Checks", "Checks", "CheckDimension", []measure{
		{"CHECKS", "Checks", "checks", (*number).Count},
		{"FAILED", "Failed checks", "failed", (*number).Count},
		{"SERVICES", "Services", "services", (*number).Count},
		{"PASS_RATE", "Pass rate", "passRate", (*number).Percent},
		{"PASS_RATE_LOWER_BOUND", "Pass rate, at least", "passRateLowerBound", (*number).Percent},
		{"LATENCY_P50", "Median latency", "latencyMs(quantile: 0.5)", (*number).Ms},
		{"LATENCY_P95", "95th percentile of latency", "latencyMs(quantile: 0.95)", (*number).Ms},
	}},
	{"signals", "Signals", "Entities", "Grouping", []measure{
		{"SUM", "Sum", "sum", (*number).Plain},
		{"MEAN", "Mean", "mean", (*number).Plain},
		{"MEDIAN", "Median", "quantile(quantile: 0.5)", (*number).Plain},
		{"MAX", "Greatest", "max", (*number).Plain},
		{"ENTITIES", "Entities", "entities", (*number).Count},
	}},
	{"changes", "Changes", "", "Grouping", []measure{{"CHANGES", "Changes", "", (*number).Count}}},
}

const maxDimensions = 3

// entityDimensions are offered for signals and changes, since the API can give their SQL.
var entityDimensions = []string{"", "KIND", "PROVIDER", "TAG", "SOURCE", "STATUS"}

// exploration is the question that the address asks.
type exploration struct {
	Subject subject
	Measure measure
}

func (m measure) Spell(value *number) string { return m.spell(value) }

// loadExplore keeps the form on the page when its question is refused, so that the visitor can narrow it.
func loadExplore(p *page) error {
	p.Title, p.NoIndex = "Explore", true
	if err := p.readSubject(); err != nil {
		return err
	}
	if p.Question.Subject.Name == "signals" {
		if err := p.ask("signals", nil); err != nil {
			return err
		}
		p.Asked = nil
	}
	if err := p.askGroups(); err != nil {
		p.Problem = problemOf(p.request, err).text
	}
	return nil
}

func (p *page) readSubject() error {
	i := slices.IndexFunc(subjects, func(s subject) bool { return s.Name == cmp.Or(p.Param("of"), subjects[0].Name) })
	if i < 0 {
		return badInput("Choose checks, signals or changes to explore.")
	}
	measures := subjects[i].Measures
	j := slices.IndexFunc(measures, func(m measure) bool { return strings.EqualFold(m.Name, cmp.Or(p.Param("measure"), measures[0].Name)) })
	if j < 0 {
		return badInput("%.40q is not a measure of %s.", p.Param("measure"), subjects[i].Name)
	}
	p.Question = exploration{subjects[i], measures[j]}
	return nil
}

func (p *page) askGroups() error {
	q := p.Question
	filter, err := p.filter()
	days, daysErr := p.wholeNumber("days", 30)
	first, firstErr := p.wholeNumber("first", 25)
	least, leastErr := p.wholeNumber("min", 1)
	err = cmp.Or(err, daysErr, firstErr, leastErr, p.choose("by", q.Subject.Dimensions), p.choose("step", "Step"),
		p.choose("direction", "SortDirection"), p.choose("reduce", "Reduction"), p.choose("type", "ChangeType"))
	if err != nil {
		return err
	}
	end := *cmp.Or(p.asOf, new(p.Clock.Now()))
	vars := variables{
		"by": append([]string{}, p.Params["by"]...), "first": first,
		"from": end.Add(time.Millisecond).UTC().Truncate(time.Hour).AddDate(0, 0, -days),
	}
	if len(filter) > 0 {
		vars["filter"] = filter
	}
	if step := p.Param("step"); step != "" {
		vars["step"] = step
	}
	switch q.Subject.Name {
	case "checks":
		vars["order"], vars["direction"], vars["min"] = q.Measure.Name, p.Direction(), least
		if verdict := p.Param("passed"); verdict != "" {
			vars["where"] = variables{"passed": verdict == "true"}
		}
	case "signals":
		vars["order"], vars["direction"], vars["signal"] = q.Measure.Name, p.Direction(), p.ExploredSignal()
		vars["reduce"] = cmp.Or(p.Param("reduce"), "LAST")
	default:
		vars["types"] = append([]string{}, p.Params["type"]...)
	}
	query := strings.ReplaceAll(queryNamed("explore-"+q.Subject.Name), "MEASURE", q.Measure.field)
	return p.run(p.request.Context(), &p.reply, query, vars)
}

func (p *page) wholeNumber(name string, otherwise int) (int, error) {
	if p.Param(name) == "" {
		return otherwise, nil
	}
	value, err := strconv.ParseUint(p.Param(name), 10, 20)
	if err != nil || value == 0 {
		return 0, badInput("%s must be a whole number from 1.", name)
	}
	return int(value), nil
}

func (p *page) Subjects() []subject    { return subjects }
func (p *page) Direction() string      { return cmp.Or(p.Param("direction"), "DESC") }
func (p *page) ExploredSignal() string { return cmp.Or(p.Param("signal"), "github_stars") }

// menu is a drop-down list of the form.
type menu struct {
	Label, Name string
	Options     []option
}

type option struct {
	Value, Label string
	Chosen       bool
}

// Menu takes pairs of a value and its label. A chosen value that is not among them is added, so that the form never changes the question.
func (p *page) Menu(label, name, otherwise string, pairs ...string) menu {
	m, chosen := menu{Label: label, Name: name}, cmp.Or(p.Param(name), otherwise)
	for pair := range slices.Chunk(pairs, 2) {
		m.Options = append(m.Options, option{pair[0], pair[1], pair[0] == chosen})
	}
	if !slices.ContainsFunc(m.Options, func(o option) bool { return o.Chosen }) {
		m.Options = append(m.Options, option{chosen, chosen, true})
	}
	return m
}

// EnumMenu offers an enum's values, after the choice of none if that has a label.
func (p *page) EnumMenu(label, name, enum, none string) menu {
	var pairs []string
	if none != "" {
		pairs = []string{"", none}
	}
	for _, value := range p.Choices(enum) {
		pairs = append(pairs, value.Text(), value.Label())
	}
	return p.Menu(label, name, pairs[0], pairs...)
}

func (p *page) MeasureMenu() menu {
	var pairs []string
	for _, m := range p.Question.Subject.Measures {
		pairs = append(pairs, m.Name, m.Label)
	}
	return p.Menu("Measure", "measure", pairs[0], pairs...)
}

func (p *page) SignalMenu() menu {
	var pairs []string
	for _, signal := range p.Methodology.Signals {
		pairs = append(pairs, signal.Name, signal.Name)
	}
	return p.Menu("Signal", "signal", p.ExploredSignal(), pairs...)
}

// DimensionMenus has one for each dimension in use, and one more while there is room.
func (p *page) DimensionMenus() (menus []menu) {
	chosen := append(slices.Clone(p.Params["by"]), "")
	for i, dimension := range chosen[:min(len(chosen), maxDimensions)] {
		m := p.EnumMenu("Group by", "by", p.Question.Subject.Dimensions, "Nothing")
		if i > 0 {
			m.Label = "Then by"
		}
		m.Options = slices.DeleteFunc(m.Options, func(o option) bool {
			return p.Question.Subject.Name != "checks" && o.Value != dimension && !slices.Contains(entityDimensions, o.Value)
		})
		for j := range m.Options {
			m.Options[j].Chosen = m.Options[j].Value == dimension
		}
		menus = append(menus, m)
	}
	return menus
}

// ExploreCSV is the address of the same rows as a file.
func (p *page) ExploreCSV() string { return address("/explore.csv", p.Others(), nil) }
