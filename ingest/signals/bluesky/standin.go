package bluesky

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/coder/websocket"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	world.Route("/bluesky/subscribe", nil, standIn{world}.subscribe)
}

// subscribe replays up to a day, and ends at the present, where the real stream would go on.
func (w standIn) subscribe(rw http.ResponseWriter, r *http.Request) {
	now := w.Clock.Now()
	from := time.UnixMicro(max(int64(standin.IntParam(r, "cursor", int(now.UnixMicro()))), now.Add(-24*time.Hour).UnixMicro()))
	identity := func(at time.Time) standin.Object {
		return standin.Object{"did": "did:example:other", "time_us": at.UnixMicro(), "kind": "identity", "identity": standin.Object{}}
	}
	var events []standin.Object
	for i, post := range w.Content.Posts {
		commit := func(at time.Time, operation string, record standin.Object) {
			if !at.Before(from) && !at.After(now) {
				events = append(events, standin.Object{"did": "did:example:" + post.Author, "time_us": at.UnixMicro(), "kind": "commit", "commit": standin.Object{
					"operation": operation, "collection": "app.bsky.feed.post", "rkey": strconv.Itoa(i), "record": record,
				}})
			}
		}
		commit(post.At, "create", standin.Object{
			"text":   post.Title + " " + post.Text + " " + post.URL[:min(len(post.URL), 20)] + "...",
			"facets": []standin.Object{{"features": []standin.Object{{"$type": "app.bsky.richtext.facet#link", "uri": post.URL}}}},
		})
		commit(post.DeletedAt, "delete", nil)
	}
	slices.SortStableFunc(events, func(a, b standin.Object) int { return cmp.Compare(a["time_us"].(int64), b["time_us"].(int64)) })
	stream, err := websocket.Accept(rw, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = stream.CloseNow() }()
	for _, next := range slices.Concat([]standin.Object{identity(from)}, events, []standin.Object{identity(now.Add(time.Microsecond))}) {
		text, _ := json.Marshal(next)
		if stream.Write(r.Context(), websocket.MessageText, text) != nil {
			return
		}
	}
}
