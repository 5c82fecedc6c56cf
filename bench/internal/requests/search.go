package requests

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"

	"assay/internal/domain/fact"
)

// Searches asks for the best 25 for one of the texts. Each request also has a number of its own, so that no reply is reused.
func Searches(texts []string) Workload {
	start := opening(`query($text:String!){search(text:$text){nodes{id name matched{words fields}}}}`) + `"text":`
	want := shape{`{"data":{"search":{"nodes":[{"id":"`, []count{{`matched":{`, 1, top}}}
	return Workload{next: func(body []byte, random *rand.Rand) ([]byte, shape) {
		text := texts[random.IntN(len(texts))] + " " + strconv.FormatUint(random.Uint64(), 10)
		return append(append(append(body, start...), quoted(text)...), "}}"...), want
	}}
}

// Findable tells, from one reply, whether an entity is shown and whether a search finds it.
func Findable(ctx context.Context, target Target, id fact.ID, text string) (shown, found bool, err error) {
	reply, err := post(ctx, target, opening(fmt.Sprintf(`{entity(id:%q){id} search(text:%q,first:1){nodes{id}}}`, id, text))+"}}")
	if err != nil {
		return false, false, err
	}
	type named struct{ ID fact.ID }
	var answer struct {
		Data struct {
			Entity *named
			Search struct{ Nodes []named }
		}
	}
	err = json.Unmarshal(reply, &answer)
	nodes := answer.Data.Search.Nodes
	return answer.Data.Entity != nil, len(nodes) > 0 && nodes[0].ID == id, err
}
