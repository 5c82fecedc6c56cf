package web

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/url"
	"time"
	"unicode/utf8"

	"assay/internal/config"
)

var sitemapPaths = []string{"/", "/applications", "/models", "/services", "/tasks", "/incidents", "/indexes", "/reports", "/status", "/methodology", "/fields", "/connect"}

func sitemap(p *page) ([]byte, error) {
	if err := p.ask("sitemap", nil); err != nil {
		return nil, err
	}
	type entry struct {
		Location string `xml:"loc"`
	}
	var set struct {
		XMLName xml.Name `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
		Entries []entry  `xml:"url"`
	}
	for _, path := range sitemapPaths {
		set.Entries = append(set.Entries, entry{p.Origin() + path})
	}
	for _, t := range p.Tasks {
		set.Entries = append(set.Entries, entry{p.Origin() + "/tasks/" + url.PathEscape(t.ID)})
	}
	body, err := xml.MarshalIndent(set, "", " ")
	return append([]byte(xml.Header), body...), err
}

// Past dates are dear to compute, and filters combine without end.
const crawlRules = `User-agent: *
Disallow: /*date=
Disallow: /applications?
Disallow: /models?
Disallow: /services?
Disallow: /search
Disallow: /compare
Disallow: /explore
Disallow: /incidents?
Disallow: /console/
Disallow: /export/
Disallow: /graphql

Sitemap: %s/sitemap.xml
`

func robots(p *page) ([]byte, error) {
	if p.Simulated {
		return []byte("# The data here is simulated.\nUser-agent: *\nDisallow: /\n"), nil
	}
	return fmt.Appendf(nil, crawlRules, p.Origin()), nil
}

// securityText follows RFC 9116.
func securityText(p *page) ([]byte, error) {
	contact := config.ContactURI(cmp.Or(p.Site.SecurityContact, p.Site.Contact))
	if contact == "" {
		return nil, notFound("The operator has set no contact.")
	}
	expires := p.Clock.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 30)
	return fmt.Appendf(nil, "Contact: %s\nExpires: %s\n", contact, expires.Format(time.RFC3339)), nil
}

// shield is a badge: a label and a value, side by side.
type shield struct{ Label, Value, Colour string }

func textWidth(text string) int { return utf8.RuneCountInString(text)*13/2 + 14 }

func (s shield) LabelWidth() int { return textWidth(s.Label) }
func (s shield) Width() int      { return textWidth(s.Label) + textWidth(s.Value) }
func (s shield) LabelAt() int    { return s.LabelWidth() / 2 }
func (s shield) ValueAt() int    { return (s.LabelWidth() + s.Width()) / 2 }

var badgeColours = map[string]string{"good": "#17753f", "bad": "#c2261f", "warn": "#8a5a00", "plain": "#646b78", "score": "#3646c9"}

func badge(p *page) ([]byte, error) {
	if err := p.ask("badge", variables{"id": p.Param("id")}); err != nil {
		return nil, err
	}
	s, e := shield{Label: "assay", Value: "unknown", Colour: badgeColours["plain"]}, p.Entity
	switch {
	case e == nil:
	case e.Status == "DEPRECATED":
		s.Value = "deprecated"
	case e.Service.optedOut():
		s.Value = "opted out of checks"
	case e.Availability != nil:
		s.Value, s.Colour = e.Availability.Health.Label(), badgeColours[e.Availability.Health.Tone()]
		if rate := e.Availability.PassRate; rate != nil {
			s.Value += ", " + rate.Percent() + " of " + e.Availability.Checks().Count() + " checks"
		}
	case e.Score.Value == nil:
		s.Value = "Unrated"
	default:
		s.Value, s.Colour = "score "+e.Score.Value.Points()+", #"+e.Score.Rank.Count(), badgeColours["score"]
	}
	if p.Simulated {
		s.Label += " (simulated)"
	}
	if p.asOf != nil {
		s.Label += " on " + p.Param("date")
	}
	return render("badge.svg", s)
}

// sparklines draws one symbol for each id, numbered as they were given.
func sparklines(p *page) ([]byte, error) {
	if err := p.ask("sparklines", variables{"ids": append([]string{}, p.Params["id"]...)}); err != nil {
		return nil, err
	}
	paths := make([]string, len(p.EntitiesByID))
	for i, e := range p.EntitiesByID {
		if e != nil {
			paths[i] = sparkline(e.ScoreSeries)
		}
	}
	return render("sparklines.svg", paths)
}
