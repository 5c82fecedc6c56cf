package lookup

import (
	"regexp"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// template is a listed URL with parts that the caller fills in.
type template struct {
	service fact.ID
	fixed   []string // the text around those parts
}

var placeholder = regexp.MustCompile(`(?i)\{[^{}]*\}|<[^<>]*>|%7B.*?%7D|(/):[a-z_]\w*`)

// templatesByDomain leaves out a template whose registrable domain is itself to be filled in, since it would fit anybody's URL.
func templatesByDomain(snap *snapshot.Snapshot) map[string][]template {
	type key struct{}
	return snapshot.ProfileMemo(snap, key{}, func() map[string][]template {
		byDomain := map[string][]template{}
		for e := range snap.ByID(row.Filter{}.Saying(row.Template, true)) {
			fixed := strings.Split(placeholder.ReplaceAllString(withoutQuery(e.Text(row.Endpoint)), "${1}\x00"), "\x00")
			if domain := fact.Domain(strings.Join(fixed, "1")); domain != "" && domain == fact.Domain(strings.Join(fixed, "2")) {
				byDomain[domain] = append(byDomain[domain], template{e.ID, fixed})
			}
		}
		return byDomain
	})
}

// serviceByTemplate finds the service whose template the URL fills in. Of several, the one with the most fixed text wins.
func serviceByTemplate(snap *snapshot.Snapshot, url string) fact.ID {
	id, err := fact.ParseID("x402:" + withoutQuery(url)) // which spells the scheme and host as listed ones are spelled
	if err != nil {
		return ""
	}
	var best fact.ID
	mostFixed := 0
	for _, t := range templatesByDomain(snap)[fact.Domain(url)] {
		if fixed := len(strings.Join(t.fixed, "")); fixed > mostFixed && t.fits(id.Name()) {
			best, mostFixed = t.service, fixed
		}
	}
	return best
}

// fits lets each part stand for some text without a slash.
func (t template) fits(url string) bool {
	if !strings.HasPrefix(url, t.fixed[0]) {
		return false
	}
	quoted := make([]string, len(t.fixed))
	for i, text := range t.fixed {
		quoted[i] = regexp.QuoteMeta(text)
	}
	fits, _ := regexp.MatchString("^"+strings.Join(quoted, "[^/]+")+"$", url) // text that is not UTF-8 fits nothing
	return fits
}
