package probe

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// transcript reads the SDK's log of a session for the replies to tools/list. A digest is of a tool as it was received,
// and the SDK's own type for a tool drops the members that it does not know and fills in defaults.
type transcript struct {
	mu      sync.Mutex
	asked   []string          // the ids of the requests for a page
	results map[string]string // by id. A reply may be logged before its request
}

// Write takes one whole message.
func (t *transcript) Write(line []byte) (int, error) {
	direction, text, _ := bytes.Cut(line, []byte(": "))
	message := gjson.ParseBytes(text)
	id := message.Get("id").Raw
	t.mu.Lock()
	defer t.mu.Unlock()
	switch string(direction) {
	case "write":
		if message.Get("method").Str == "tools/list" {
			t.asked = append(t.asked, id)
		}
	case "read":
		if t.results[id] == "" {
			t.results[id] = message.Get("result").Raw
		}
	}
	return len(line), nil
}

// tools gives the tools of all pages.
func (t *transcript) tools() ([]json.RawMessage, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all []json.RawMessage
	for _, id := range t.asked {
		var result map[string]json.RawMessage // a struct would also take "TOOLS", which no client reads
		if err := json.Unmarshal([]byte(t.results[id]), &result); err != nil {
			return nil, err
		}
		var page []json.RawMessage
		if text, found := result["tools"]; found {
			if err := json.Unmarshal(text, &page); err != nil {
				return nil, err
			}
		}
		all = append(all, page...)
	}
	return slices.DeleteFunc(all, func(text json.RawMessage) bool { return string(text) == "null" }), nil
}
