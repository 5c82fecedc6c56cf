package pypi

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	w := standIn{world}
	w.Route("/pypi/rss/{feed}", nil, w.pypiFeed)
	w.Route("/pypi/pypi/{name}/json", nil, w.pypiProject)
	w.Route("/pypi-downloads/api/packages/{name}/recent", &standin.Limit{Anonymous: 30, WithToken: 30, Per: time.Minute}, w.pypiDownloads)
}

func (w standIn) pypiFeed(rw http.ResponseWriter, r *http.Request) {
	newest := slices.SortedStableFunc(slices.Values(w.Content.PyPI), func(a, b standin.Package) int { return b.ReleasedAt.Compare(a.ReleasedAt) })
	size, version := 40, ""
	if r.PathValue("feed") == "updates.xml" {
		size, version = 100, "1.0.0/"
	}
	feed := []byte(`<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>`)
	for _, p := range standin.Page(newest, 0, size) {
		feed = fmt.Appendf(feed, `<item><title>%[1]s</title><link>https://packages.example/project/%[1]s/%s</link><description>%s</description><pubDate>%s</pubDate></item>`,
			p.Name, version, html.EscapeString(p.Description), p.ReleasedAt.UTC().Format(http.TimeFormat))
	}
	standin.Send(rw, r, "text/xml; charset=UTF-8", append(feed, "</channel></rss>"...))
}

func (w standIn) pypiProject(rw http.ResponseWriter, r *http.Request) {
	if p, found := standin.FindPackage(rw, r, w.Content.PyPI); found {
		standin.SendJSON(rw, r, standin.Object{"urls": []standin.Object{{"upload_time_iso_8601": p.ReleasedAt.Format(time.RFC3339)}}, "info": standin.Object{
			"name": p.Name, "version": "1.0.0", "summary": p.Description, "keywords": strings.Join(p.Keywords, ", "), "home_page": nil,
			"requires_dist": p.Dependencies, "license_expression": nil, "license": "Apache License, Version 2.0",
			"classifiers":  []string{"License :: OSI Approved :: Apache Software License"},
			"project_urls": standin.Object{"Code of Conduct": "https://github.com/sim-foundation/conduct", "Source Code": p.RepositoryURL()},
		}})
	}
}

func (w standIn) pypiDownloads(rw http.ResponseWriter, r *http.Request) {
	if p, found := standin.FindPackage(rw, r, w.Content.PyPI); found {
		standin.SendJSON(rw, r, standin.Object{"package": p.Name, "data": standin.Object{"last_day": p.Downloads / 30, "last_week": p.Downloads / 4, "last_month": p.Downloads}})
	}
}
