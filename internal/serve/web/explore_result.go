package web

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxLines is how many groups a chart over time draws. More cannot be told apart.
const maxLines = 6

type groups struct {
	From, To    *moment
	TotalCount  *number
	Overlapping bool
	SQL         string
	Total       measured
	Nodes       []group
}

type group struct {
	Key    []*string
	Entity *entity
	Total  measured
	Points []struct {
		Start    *moment
		Partial  bool
		Measures measured
	}
}

// measured is a figure, and how many checks or entities it rests on.
type measured struct{ Value, Count *number }

// UnmarshalJSON also takes a bare number, which is how changes are counted.
func (m *measured) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("{")) {
		return json.Unmarshal(text, &m.Value)
	}
	type plain measured
	return json.Unmarshal(text, (*plain)(m))
}

// keyPart is one value of a group's key, with the page that it leads to, if any.
type keyPart struct{ Text, Href string }

func (p *page) Key(g group) []keyPart {
	if len(g.Key) == 0 {
		return []keyPart{{Text: "All"}}
	}
	parts := make([]keyPart, len(g.Key))
	for i, value := range g.Key {
		parts[i] = p.keyPart(p.Params["by"][i], value, g.Entity)
	}
	return parts
}

func (p *page) keyPart(dimension string, value *string, e *entity) keyPart {
	if value == nil {
		return keyPart{Text: "Unknown"}
	}
	switch dimension {
	case "ENTITY":
		if e != nil {
			return keyPart{e.Title(), p.To(e.ID)}
		}
	case "PROVIDER", "TAG", "TASK":
		return keyPart{*value, p.Link("/search", strings.ToLower(dimension), *value)}
	case "KIND", "HEALTH", "STATUS", "PROTOCOL", "EVIDENCE_TYPE", "SIGN_IN", "INTERVAL":
		return keyPart{Text: word(*value).Label()}
	case "PASSED":
		return keyPart{Text: map[string]string{"true": "Passed", "false": "Failed"}[*value]}
	case "HOUR_OF_DAY":
		return keyPart{Text: *value + ":00"}
	case "DAY_OF_WEEK":
		day, _ := strconv.Atoi(*value) // the API gives 1 to 7
		return keyPart{Text: time.Weekday(day % 7).String()}
	}
	return keyPart{Text: *value}
}

// Share is the length of a group's bar, from 0 to 100. Bars start at zero.
func (g *groups) Share(value *number) *number {
	if !value.Positive() {
		return nil
	}
	most := *value
	for _, node := range g.Nodes {
		if node.Total.Value != nil {
			most = max(most, *node.Total.Value)
		}
	}
	return new(box * *value / most)
}

// lines is a chart of the first groups over time.
type lines struct {
	Lines    []series
	Ticks    []mark
	From, To *moment
}

type series struct {
	Path string
	Key  []keyPart
}

// Lines is nil without a step or a value.
func (p *page) Lines() *lines {
	drawn := p.Groups.Nodes[:min(len(p.Groups.Nodes), maxLines)]
	all := make([][]point, len(drawn))
	for i, g := range drawn {
		for _, step := range g.Points {
			all[i] = append(all[i], point{At: step.Start, Value: step.Measures.Value})
		}
	}
	s, known := extent(slices.Concat(all...))
	if !known {
		return nil
	}
	s.low = min(s.low, 0)
	if s.high <= s.low {
		s.high = s.low + 1
	}
	s, ticks := s.ticks(p.Question.Measure.spell)
	chart := &lines{Ticks: ticks, From: all[0][0].At, To: all[0][len(all[0])-1].At}
	for i, g := range drawn {
		chart.Lines = append(chart.Lines, series{line(all[i], s, firstValue), p.Key(g)})
	}
	return chart
}

// exploreCSV has a row for each group, or with a step for each of its steps. An unknown figure is empty.
func exploreCSV(p *page) ([]byte, error) {
	if err := p.readSubject(); err != nil {
		return nil, err
	}
	if err := p.askGroups(); err != nil {
		return nil, err
	}
	header := slices.Clone(p.Params["by"])
	stepped := p.Param("step") != ""
	if stepped {
		header = append(header, "start", "partial")
	}
	header = append(header, p.Question.Measure.Name)
	var last []string
	if p.Simulated {
		header, last = append(header, "simulated"), []string{"true"}
	}
	rows := [][]string{strings.Fields(strings.ToLower(strings.Join(header, " ")))}
	for _, g := range p.Groups.Nodes {
		key := make([]string, len(g.Key))
		for i, value := range g.Key {
			key[i] = inertCell(value)
		}
		if !stepped {
			rows = append(rows, slices.Concat(key, []string{g.Total.Value.exact()}, last))
		}
		for _, step := range g.Points {
			rows = append(rows, slices.Concat(key, []string{step.Start.spelled(time.RFC3339), strconv.FormatBool(step.Partial), step.Measures.Value.exact()}, last))
		}
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}

var formula = regexp.MustCompile(`^'*([\t\r\n]|\s*[-=+@＝＋－＠])`)

// inertCell guards text against a spreadsheet, as exports do.
func inertCell(value *string) string {
	switch {
	case value == nil:
		return ""
	case formula.MatchString(*value):
		return "'" + *value
	}
	return *value
}

func (n *number) exact() string {
	if n == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*n), 'f', -1, 64)
}
