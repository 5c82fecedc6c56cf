package npm

import (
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
	w.Route("/npm/-/v1/search", &standin.Limit{Anonymous: 10, WithToken: 10, Per: time.Minute}, w.searchNPM)
	w.Route("/npm/{name}/latest", nil, w.npmManifest)
	w.Route("/npm-downloads/downloads/point/last-week/{name...}", nil, w.npmDownloads)
	w.Route("/npm-downloads/downloads/range/last-week", nil, w.npmTotals)
}

func (w standIn) searchNPM(rw http.ResponseWriter, r *http.Request) {
	keyword := strings.TrimPrefix(r.FormValue("text"), "keywords:")
	var found []standin.Object
	for _, p := range w.Content.NPM {
		if slices.Contains(p.Keywords, keyword) {
			found = append(found, standin.Object{"downloads": standin.Object{"weekly": p.Downloads, "monthly": 4 * p.Downloads}, "dependents": "0", "package": standin.Object{
				"name": p.Name, "version": "1.0.0", "description": p.Description, "keywords": p.Keywords, "date": p.ReleasedAt,
				"license": "MIT", "links": standin.Object{"repository": p.RepositoryURL()},
			}})
		}
	}
	standin.SendJSON(rw, r, standin.Object{"total": len(found), "objects": standin.Page(found, standin.IntParam(r, "from", 0), min(standin.IntParam(r, "size", 20), 250))})
}

func (w standIn) npmManifest(rw http.ResponseWriter, r *http.Request) {
	if p, found := standin.FindPackage(rw, r, w.Content.NPM); found {
		dependencies := map[string]string{}
		for _, name := range p.Dependencies {
			dependencies[name] = "^1.0.0"
		}
		standin.SendJSON(rw, r, standin.Object{"name": p.Name, "dependencies": dependencies})
	}
}

func (w standIn) npmDownloads(rw http.ResponseWriter, r *http.Request) {
	if p, found := standin.FindPackage(rw, r, w.Content.NPM); found {
		standin.SendJSON(rw, r, standin.Object{"package": p.Name, "downloads": p.Downloads})
	}
}

// npmTotals gives each day's downloads of all packages.
func (w standIn) npmTotals(rw http.ResponseWriter, r *http.Request) {
	var days []standin.Object
	for ago := 7; ago > 0; ago-- {
		days = append(days, standin.Object{"day": w.Clock.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly), "downloads": int64(9_000_000_000)})
	}
	if w.Content.NPMLostDay {
		days[3]["downloads"] = 0
	}
	standin.SendJSON(rw, r, standin.Object{"downloads": days})
}
