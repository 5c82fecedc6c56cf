package news

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	world.Route("/news/api/v2/doc/doc", &standin.Limit{Anonymous: 1, WithToken: 1, Per: 5 * time.Second}, standIn{world}.timeline)
}

var quoted = regexp.MustCompile(`"([^"]*)"`)

func (w standIn) timeline(rw http.ResponseWriter, r *http.Request) {
	days, err := strconv.Atoi(strings.TrimSuffix(r.FormValue("timespan"), "d"))
	if err != nil || r.FormValue("mode") != "timelinevolraw" || r.FormValue("format") != "json" {
		standin.Send(rw, r, "text/html; charset=utf-8", []byte("Invalid mode or timespan."))
		return
	}
	articles := map[int]bool{}
	for _, phrase := range quoted.FindAllStringSubmatch(r.FormValue("query"), -1) {
		if len(phrase[1]) < 5 {
			standin.Send(rw, r, "text/html; charset=utf-8", []byte("The specified phrase is too short.\n"))
			return
		}
		for _, i := range w.Content.Search(phrase[1], w.Clock.Now().AddDate(0, 0, -days), w.Clock.Now()) {
			articles[i] = true
		}
	}
	if len(articles) == 0 {
		standin.SendJSON(rw, r, standin.Object{})
		return
	}
	byDay := map[string]int{}
	for i := range articles {
		byDay[w.Content.Posts[i].At.UTC().Format("20060102")+"T000000Z"]++
	}
	var points []standin.Object
	for _, date := range slices.Sorted(maps.Keys(byDay)) {
		points = append(points, standin.Object{"date": date, "value": byDay[date], "norm": 150_000})
	}
	standin.SendJSON(rw, r, standin.Object{"timeline": []standin.Object{{"series": "Article Count", "data": points}}})
}
