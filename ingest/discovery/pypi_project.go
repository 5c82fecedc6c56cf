package discovery

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

var (
	requirementName  = regexp.MustCompile(`^[\w.-]+`)
	developmentExtra = regexp.MustCompile(`extra\s*==\s*["'](dev|test|doc|lint|example)`)
)

// licenseClassifiers gives an SPDX id, or its family, for the classifiers of the licences that the indexes know.
var licenseClassifiers = []struct{ phrase, id string }{
	{":: MIT License", "MIT"}, {":: Apache Software License", "Apache-2.0"}, {":: BSD License", "BSD"},
	{":: Mozilla Public License", "MPL"}, {":: GNU Affero", "AGPL"}, {":: GNU Lesser", "LGPL"}, {":: GNU General", "GPL"},
}

type pypiProject struct {
	Info struct {
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Summary      string            `json:"summary"`
		Keywords     string            `json:"keywords"`
		Page         string            `json:"package_url"`
		HomePage     string            `json:"home_page"`
		Links        map[string]string `json:"project_urls"`
		Requirements []string          `json:"requires_dist"`
		Classifiers  []string          `json:"classifiers"`
		License      string            `json:"license"`
		SPDX         string            `json:"license_expression"`
		Yanked       bool              `json:"yanked"`
	} `json:"info"`
	Files []struct {
		UploadedAt time.Time `json:"upload_time_iso_8601"`
	} `json:"urls"`
}

func (p pypiProject) sighting() (candidate.Sighting, bool) {
	info := p.Info
	id, err := links.PyPI(info.Name)
	facts := candidate.Facts{
		Name: info.Name, Description: info.Summary, URL: info.Page, Version: info.Version, License: p.license(),
		Ecosystems: []string{"pypi"}, Archived: info.Yanked, Topics: strings.Fields(info.Keywords),
	}
	if strings.Contains(info.Keywords, ",") {
		facts.Topics = strings.FieldsFunc(info.Keywords, func(r rune) bool { return r == ',' })
	}
	for _, requirement := range info.Requirements {
		if !developmentExtra.MatchString(requirement) {
			facts.Dependencies = append(facts.Dependencies, requirementName.FindString(requirement))
		}
	}
	if len(p.Files) > 0 {
		facts.ActiveAt = p.Files[0].UploadedAt
	}
	labelled := map[string]string{"home_page": info.HomePage}
	maps.Copy(labelled, info.Links)
	return candidate.Sighting{Source: fact.SourcePyPI, Record: id, Candidate: links.PackageRepository(id, labelled), Facts: facts}, err == nil
}

// license puts the classifiers before the field "license", which is free text and often the whole licence.
func (p pypiProject) license() string {
	for _, classifier := range p.Info.Classifiers {
		for _, known := range licenseClassifiers {
			if strings.HasPrefix(classifier, "License ::") && strings.Contains(classifier, known.phrase) {
				return cmp.Or(p.Info.SPDX, known.id)
			}
		}
	}
	return cmp.Or(p.Info.SPDX, p.Info.License)
}
