package graph_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/apitest"
)

// object is part of a reply.
type object = map[string]any

// question is the arguments that all grouped queries share.
type question struct {
	by             []string
	from, to, asOf *time.Time
	step           string
	ascending      bool
	first          int

	after, upTo time.Time // the period that they come to
}

func (w *groupedWorld) someQuestion(by []string) question {
	dice := w.dice
	q := question{by: by, step: oneOf(dice, "", "", "HOUR", "DAY", "DAY", "WEEK", "MONTH"), ascending: dice.IntN(2) == 0, first: oneOf(dice, 3, 8, 30), upTo: w.now}
	if dice.IntN(5) == 0 {
		q.asOf = new(w.now.Add(-9*24*time.Hour - 7*time.Hour))
		q.upTo = *q.asOf
	}
	if to := w.someTime(); dice.IntN(3) == 0 && w.now.Sub(to) < 50*24*time.Hour {
		q.to, q.upTo = &to, slices.MinFunc([]time.Time{to, q.upTo}, time.Time.Compare)
	}
	q.after = q.upTo.AddDate(0, 0, -30)
	if from := w.someTime(); from.Before(q.upTo) && dice.IntN(3) > 0 {
		q.from, q.after = &from, from
	}
	if q.step == "HOUR" {
		q.after = q.upTo.Add(-50 * time.Hour)
		q.from = &q.after
	}
	return q
}

func (q question) holds(at time.Time) bool { return at.After(q.after) && !at.After(q.upTo) }

const (
	sharedParameters = `$from: Time, $to: Time, $asOf: Time, $step: Step, $first: Int, $after: String, $filter: EntityFilter`
	sharedArguments  = `by: $by, from: $from, to: $to, asOf: $asOf, step: $step, first: $first, after: $after, filter: $filter`
)

func (q question) variables(more apitest.Variables) apitest.Variables {
	all := apitest.Variables{"by": append([]string{}, q.by...), "from": q.from, "to": q.to, "asOf": q.asOf, "first": q.first, "direction": "DESC"}
	if q.step != "" {
		all["step"] = q.step
	}
	if q.ascending {
		all["direction"] = "ASC"
	}
	maps.Copy(all, more)
	return all
}

// starts lists the starts of the steps, and then the end of the last.
func (q question) starts() []time.Time {
	year, month, day := q.after.Date()
	start, months, days, hours := time.Date(year, month, day, 0, 0, 0, 0, time.UTC), 0, 1, time.Duration(0)
	switch q.step {
	case "HOUR":
		start, days, hours = q.after.Truncate(time.Hour), 0, time.Hour
	case "WEEK":
		start, days = start.AddDate(0, 0, -(int(start.Weekday())+6)%7), 7
	case "MONTH":
		start, months, days = start.AddDate(0, 0, 1-day), 1, 0
	}
	starts := []time.Time{start}
	for !start.After(q.upTo) {
		start = start.AddDate(0, months, days).Add(hours)
		starts = append(starts, start)
	}
	return starts
}

// arithmetic says how to group and measure one sort of fact.
type arithmetic[Fact any] struct {
	at      func(Fact) time.Time
	values  func(f Fact, dimension string) []string
	listed  func([]Fact) bool
	order   func([]Fact) any // a float64 or nil; the function is nil for the order by key
	total   func([]Fact) any
	inPoint func([]Fact) object
}

// nodes gives every group, in order.
func (a arithmetic[Fact]) nodes(q question, all []Fact) []any {
	const unknown, separator = "\xff", "\x00"
	groups := map[string][]Fact{}
	if len(q.by) == 0 {
		groups[""] = nil
	}
	for _, f := range all {
		keys := []string{""}
		for _, dimension := range q.by {
			values := a.values(f, dimension)
			if len(values) == 0 {
				values = []string{""}
			}
			var longer []string
			for _, key := range keys {
				for _, value := range values {
					longer = append(longer, key+cmp.Or(value, unknown)+separator)
				}
			}
			keys = longer
		}
		for _, key := range keys {
			groups[key] = append(groups[key], f)
		}
	}
	maps.DeleteFunc(groups, func(_ string, own []Fact) bool { return !a.listed(own) })
	keys := slices.Sorted(maps.Keys(groups))
	directed := func(order int, xUnknown, yUnknown bool) int {
		switch {
		case xUnknown && yUnknown:
			return 0
		case xUnknown:
			return 1
		case yUnknown:
			return -1
		case q.ascending:
			return order
		}
		return -order
	}
	slices.SortStableFunc(keys, func(x, y string) int {
		if a.order == nil {
			return slices.CompareFunc(strings.Split(x, separator), strings.Split(y, separator), func(x, y string) int {
				return directed(strings.Compare(x, y), x == unknown, y == unknown)
			})
		}
		ofX, knownX := a.order(groups[x]).(float64)
		ofY, knownY := a.order(groups[y]).(float64)
		return directed(cmp.Compare(ofX, ofY), !knownX, !knownY)
	})
	nodes := []any{}
	for _, key := range keys {
		node := object{"key": []any{}, "total": a.total(groups[key]), "points": a.points(q, groups[key])}
		for _, value := range strings.Split(key, separator)[:len(q.by)] {
			var shown any
			if value != unknown {
				shown = value
			}
			node["key"] = append(node["key"].([]any), shown)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func (a arithmetic[Fact]) points(q question, own []Fact) any {
	if q.step == "" {
		return nil
	}
	var points []any
	starts := q.starts()
	for i, start := range starts[:len(starts)-1] {
		point := a.inPoint(where(own, func(f Fact) bool { return !a.at(f).Before(start) && a.at(f).Before(starts[i+1]) }))
		point["start"] = start.Format(time.RFC3339)
		point["partial"] = start.Before(q.after) || starts[i+1].Sub(q.upTo) > time.Millisecond
		points = append(points, point)
	}
	return points
}

func where[T any](all []T, fits func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !fits(item) })
}

func quantileOf(values []float64, quantile float64) any {
	if len(values) == 0 {
		return nil
	}
	return slices.Sorted(slices.Values(values))[int(quantile*float64(len(values)))]
}

// rounded drops the last digits, which depend on the order of a sum.
func rounded(value any) any {
	switch value := value.(type) {
	case float64:
		return math.Round(value*1e6+0.0123) / 1e6
	case []any:
		all := []any{}
		for _, item := range value {
			all = append(all, rounded(item))
		}
		return all
	case object:
		all := object{}
		for name, item := range value {
			all[name] = rounded(item)
		}
		return all
	}
	return value
}

// expectPages holds the first two pages of the field aliased as `groups` to the nodes and the total. It gives the last page that it read.
func (w *groupedWorld) expectPages(t *testing.T, query string, variables apitest.Variables, nodes []any, total any) object {
	t.Helper()
	asked, err := json.Marshal(variables)
	require.NoError(t, err)
	size := variables["first"].(int)
	for page := 0; ; page++ {
		var reply struct{ Groups object }
		w.Query(t, query, variables, &reply)
		end := min(len(nodes), (page+1)*size)
		want := object{"totalCount": float64(len(nodes)), "total": total, "nodes": nodes[page*size : end]}
		got := object{"totalCount": reply.Groups["totalCount"], "total": reply.Groups["total"], "nodes": reply.Groups["nodes"]}
		require.Equal(t, rounded(want), rounded(got), "page %d of %s with %s", page, query, asked)
		info := reply.Groups["pageInfo"].(object)
		require.Equal(t, end < len(nodes), info["hasNextPage"])
		if page == 1 || end == len(nodes) {
			return reply.Groups
		}
		variables["after"] = info["endCursor"]
	}
}
