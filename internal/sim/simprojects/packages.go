package simprojects

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"time"
)

func packageAsked(rw http.ResponseWriter, r *http.Request, packages []Package) (Package, bool) {
	i := slices.IndexFunc(packages, func(p Package) bool { return p.Name == r.PathValue("name") })
	if i < 0 {
		refuse(rw, http.StatusNotFound, "Not Found")
		return Package{}, false
	}
	return packages[i], true
}

func (p Package) repositoryURL() string {
	if p.Repository == "" {
		return ""
	}
	return "git+https://github.com/" + p.Repository + ".git"
}

func (w *World) searchNPM(rw http.ResponseWriter, r *http.Request) {
	keyword := strings.TrimPrefix(r.FormValue("text"), "keywords:")
	var found []object
	for _, p := range w.content.NPM {
		if slices.Contains(p.Keywords, keyword) {
			found = append(found, object{"downloads": object{"weekly": p.Downloads, "monthly": 4 * p.Downloads}, "dependents": "0", "package": object{
				"name": p.Name, "version": "1.0.0", "description": p.Description, "keywords": p.Keywords, "date": p.ReleasedAt,
				"license": "MIT", "links": object{"repository": p.repositoryURL()},
			}})
		}
	}
	sendJSON(rw, r, object{"total": len(found), "objects": window(found, intParam(r, "from", 0), min(intParam(r, "size", 20), 250))})
}

func (w *World) npmManifest(rw http.ResponseWriter, r *http.Request) {
	if p, found := packageAsked(rw, r, w.content.NPM); found {
		dependencies := map[string]string{}
		for _, name := range p.Dependencies {
			dependencies[name] = "^1.0.0"
		}
		sendJSON(rw, r, object{"name": p.Name, "dependencies": dependencies})
	}
}

func (w *World) npmDownloads(rw http.ResponseWriter, r *http.Request) {
	if p, found := packageAsked(rw, r, w.content.NPM); found {
		sendJSON(rw, r, object{"package": p.Name, "downloads": p.Downloads})
	}
}

// npmTotals gives each day's downloads of all packages.
func (w *World) npmTotals(rw http.ResponseWriter, r *http.Request) {
	var days []object
	for ago := 7; ago > 0; ago-- {
		days = append(days, object{"day": w.clock.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly), "downloads": int64(9_000_000_000)})
	}
	if w.content.NPMLostDay {
		days[3]["downloads"] = 0
	}
	sendJSON(rw, r, object{"downloads": days})
}

func (w *World) pypiFeed(rw http.ResponseWriter, r *http.Request) {
	newest := slices.SortedStableFunc(slices.Values(w.content.PyPI), func(a, b Package) int { return b.ReleasedAt.Compare(a.ReleasedAt) })
	size, version := 40, ""
	if r.PathValue("feed") == "updates.xml" {
		size, version = 100, "1.0.0/"
	}
	feed := []byte(`<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>`)
	for _, p := range window(newest, 0, size) {
		feed = fmt.Appendf(feed, `<item><title>%[1]s</title><link>https://packages.example/project/%[1]s/%s</link><description>%s</description><pubDate>%s</pubDate></item>`,
			p.Name, version, html.EscapeString(p.Description), p.ReleasedAt.UTC().Format(http.TimeFormat))
	}
	send(rw, r, "text/xml; charset=UTF-8", append(feed, "</channel></rss>"...))
}

func (w *World) pypiProject(rw http.ResponseWriter, r *http.Request) {
	if p, found := packageAsked(rw, r, w.content.PyPI); found {
		sendJSON(rw, r, object{"urls": []object{{"upload_time_iso_8601": p.ReleasedAt.Format(time.RFC3339)}}, "info": object{
			"name": p.Name, "version": "1.0.0", "summary": p.Description, "keywords": strings.Join(p.Keywords, ", "), "home_page": nil,
			"requires_dist": p.Dependencies, "license_expression": nil, "license": "Apache License, Version 2.0",
			"classifiers":  []string{"License :: OSI Approved :: Apache Software License"},
			"project_urls": object{"Code of Conduct": "https://github.com/sim-foundation/conduct", "Source Code": p.repositoryURL()},
		}})
	}
}

func (w *World) pypiDownloads(rw http.ResponseWriter, r *http.Request) {
	if p, found := packageAsked(rw, r, w.content.PyPI); found {
		sendJSON(rw, r, object{"package": p.Name, "data": object{"last_day": p.Downloads / 30, "last_week": p.Downloads / 4, "last_month": p.Downloads}})
	}
}
