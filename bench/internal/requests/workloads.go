package requests

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"

	"assay/internal/domain/fact"
)

const (
	top        = 25
	sparkDays  = 30
	sparkOf    = "github_stars"
	entityHead = `query($id:ID!){entity(id:$id){id name kind `
	withScore  = entityHead + `score{value rank pillars{pillar value}}}}`
	withWindow = entityHead + `availability{health passed failed missed passRate passRateLowerBound latencyP50Ms latencyP95Ms lastCheckedAt}}}`
	listHead   = `query($filter:EntityFilter,$order:EntityOrder,$reverse:Boolean){entities(filter:$filter,orderBy:$order,reverse:$reverse,first:25)`
	topList    = listHead + `{nodes{id name kind score{value rank pillars{pillar weight value}}}}}`
	sparklines = `{entities(filter:{kinds:[APPLICATION]},orderBy:SCORE,first:25){nodes{id name signalSeries(signal:"` + sparkOf + `"){start value}}}}`
	listStart  = `{"data":{"entities":{"nodes":[{"id":"`
)

// Workload is a stream of requests, each with the shape of its reply.
type Workload struct {
	next    func(body []byte, random *rand.Rand) ([]byte, shape)
	repeats bool // it is always the same request, whose reply may be reused
	gzipped bool
}

// Gzipped is the same workload from a client that wants its replies compressed, as browsers do.
func (w Workload) Gzipped() Workload {
	w.gzipped = true
	return w
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always can be
	return string(encoded)
}

func opening(query string) string { return `{"query":` + quoted(query) + `,"variables":{` }

func repeated(query string, want shape) Workload {
	request := opening(query) + "}}"
	return Workload{repeats: true, next: func(body []byte, _ *rand.Rand) ([]byte, shape) { return append(body, request...), want }}
}

// Typename is the least that a GraphQL server can be asked.
func Typename() Workload {
	w := repeated(`{__typename}`, shape{start: `{"data":{"__typename":"Query"}}`})
	w.repeats = false
	return w
}

// OneEntity asks for one of the ids at random, with its score or its window as its kind has it.
func OneEntity(ids []fact.ID) Workload {
	type form struct {
		opening string
		counts  []count
	}
	forms := map[bool]form{
		true:  {opening(withScore), []count{exactly(1, `rank":`), {`pillar":`, 4, 5}}},
		false: {opening(withWindow), []count{exactly(1, `health":"`), exactly(1, `lastCheckedAt":"`)}},
	}
	return Workload{next: func(body []byte, random *rand.Rand) ([]byte, shape) {
		id := ids[random.IntN(len(ids))]
		f, text := forms[id.Kind().Scored()], strconv.Quote(string(id))
		body = append(append(body, f.opening...), `"id":`...)
		return append(append(body, text...), "}}"...), shape{`{"data":{"entity":{"id":` + text, f.counts}
	}}
}

// TopLists asks for 25 scored entities with their pillars, under one of some hundred filters and orders that the target
// has 25 matches for. Each request also bounds the score by a new figure above 100, so that no two are the same.
// The sample is a reply for applications, which have the fewer pillars.
func TopLists(ctx context.Context, target Target, tags []string) (w Workload, sample []byte, err error) {
	want := shape{listStart, []count{exactly(top, `kind":`), {`weight":`, 4 * top, 5 * top}}}
	var openings []string
	for _, variables := range listVariables(tags) {
		start := opening(topList) + variables + `,"max":`
		reply, err := post(ctx, target, start+"100}}}}")
		if err != nil {
			return w, nil, err
		}
		if bytes.Count(reply, []byte(`kind":`)) == top {
			openings = append(openings, start)
			if sample == nil {
				sample = reply
			}
		}
	}
	if len(openings) == 0 {
		return w, nil, errors.New("no list has 25 scored entities")
	}
	return Workload{next: func(body []byte, random *rand.Rand) ([]byte, shape) {
		body = append(body, openings[random.IntN(len(openings))]...)
		return append(strconv.AppendFloat(body, 100+random.Float64(), 'f', -1, 64), "}}}}"...), want
	}}, sample, nil
}

// listVariables each end within the filter's range of scores.
func listVariables(tags []string) (all []string) {
	const lists = 400
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	all = append(all, `"order":"SCORE","filter":{"kinds":["APPLICATION"],"score":{"min":0`)
	for range lists {
		all = append(all, fmt.Sprintf(`"order":%q,"reverse":%s,"filter":{"kinds":[%s]%s%s%s,"score":{"min":%d`,
			pick("SCORE", "SCORE", "ADOPTION", "QUALITY", "MOMENTUM", "COMMUNITY", "SCORE_CHANGE_24H", "SCORE_CHANGE_7D"),
			pick("false", "false", "false", "true"),
			pick(`"APPLICATION"`, `"APPLICATION"`, `"FOUNDATION_MODEL"`, `"APPLICATION","FOUNDATION_MODEL"`),
			pick("", `,"tags":[`+quoted(pick(tags...))+`]`),
			pick("", "", fmt.Sprintf(`,"pillars":[{"pillar":%q,"min":%d}]`, pick("ADOPTION", "MOMENTUM", "COMMUNITY"), 10+random.IntN(40))),
			pick("", "", `,"flagged":false`),
			random.IntN(40)))
	}
	return all
}

// Sparklines asks again and again for the 25 best applications, each with its stars on each of 30 days.
func Sparklines() Workload {
	return repeated(sparklines, shape{listStart, []count{exactly(top, `signalSeries":[`), exactly(top*sparkDays, `start":"`), {`value":null`, 0, 2 * top}}})
}

func post(ctx context.Context, target Target, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL+"/graphql", bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", target.Authorization())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err == nil {
		err = shape{start: `{"data":{`}.check(reply, true)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: asked %s and got %.400s", err, body, reply)
	}
	return reply, nil
}

// Ask gives the reply to one query, which must have no errors.
func Ask(ctx context.Context, target Target, query string) ([]byte, error) {
	return post(ctx, target, opening(query)+"}}")
}
