package download

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/platform/plaintext"
	"assay/internal/publish/export"
	"assay/internal/publish/report"
)

// Reports serves GET /reports/{file}.
type Reports struct {
	Store report.Store
	DB    export.Runner
}

func (d Reports) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	serve := d.serveReport
	if r.PathValue("file") == feedFile {
		serve = d.serveFeed
	}
	err := serve(w, r)
	if refusal, refused := errors.AsType[fact.Refusal](err); refused {
		http.Error(w, string(refusal), http.StatusNotFound)
	} else if err != nil {
		zerolog.Ctx(r.Context()).Error().Err(err).Msg("cannot serve a report")
		http.Error(w, "the report cannot be read: try again shortly", http.StatusServiceUnavailable)
	}
}

func (d Reports) serveReport(w http.ResponseWriter, r *http.Request) error {
	week, extension, _ := strings.Cut(r.PathValue("file"), ".")
	format, err := report.FormatNamed(extension)
	if err != nil {
		return err
	}
	revision, valid := revisionOf(r.URL.Query().Get("revision"))
	if !valid {
		http.Error(w, "revision must be a whole number from 1", http.StatusBadRequest)
		return nil
	}
	found, err := report.Find(r.Context(), d.Store, week, revision)
	if err != nil {
		return err
	}
	if found == nil {
		return fact.Refuse("no such report is published; %s lists those that are", feedFile)
	}
	var body bytes.Buffer
	db, prefix := marked(d.DB, found.Simulated)
	if err := format.Write(r.Context(), db, found, &body); err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", fmt.Sprintf(`inline; filename="%sassay-%s-r%d.%s"`, prefix, found.Week, found.Revision, strings.ToLower(extension)))
	send(w, r, format.MediaType, body.Bytes())
	return nil
}

// marked has simulated data say so, in its rows and at the start of its file's name.
func marked(db export.Runner, simulated bool) (_ export.Runner, prefix string) {
	if simulated {
		return export.Simulated{Runner: db}, "simulated-"
	}
	return db, ""
}

// revisionOf is 0, the newest, where none is asked for.
func revisionOf(asked string) (revision uint32, valid bool) {
	number, err := strconv.ParseUint(asked, 10, 32)
	return uint32(number), asked == "" || err == nil && number > 0
}

func send(w http.ResponseWriter, r *http.Request, mediaType string, body []byte) {
	sum := sha256.Sum256(body)
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sum[:16]))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

const (
	feedFile  = "feed.atom"
	feedWeeks = 26
)

type atomFeed struct {
	XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
	atomEntry
	Author  string      `xml:"author>name"`
	Entries []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID      string    `xml:"id"`
	Title   string    `xml:"title"`
	Updated time.Time `xml:"updated"`
	Link    atomLink  `xml:"link"`
	Summary string    `xml:"summary,omitempty"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

// serveFeed gives relative links, which hold behind any proxy. A revision updates its week's entry.
func (d Reports) serveFeed(w http.ResponseWriter, r *http.Request) error {
	reports, err := report.Newest(r.Context(), d.Store, feedWeeks)
	if err != nil {
		return err
	}
	feed := atomFeed{Author: "Assay", atomEntry: atomEntry{
		ID: "urn:assay:reports", Title: "Assay weekly reports", Updated: fact.Earliest, Link: atomLink{"self", feedFile},
	}}
	for _, week := range reports {
		entry := atomEntry{
			ID: feed.ID + ":" + week.Week, Title: fmt.Sprintf("%s, revision %d", week.Week, week.Revision), Updated: week.PublishedAt,
			Link: atomLink{"alternate", "../report?week=" + week.Week}, Summary: string(plaintext.Strip([]byte(strings.Join(week.Headlines, "\n")))),
		}
		if week.Simulated {
			entry.Title += " (simulated)"
		}
		feed.Entries = append(feed.Entries, entry)
		if entry.Updated.After(feed.Updated) {
			feed.Updated = entry.Updated
		}
	}
	body, err := xml.MarshalIndent(feed, "", "  ")
	if err == nil {
		send(w, r, "application/atom+xml", append([]byte(xml.Header), body...))
	}
	return err
}
