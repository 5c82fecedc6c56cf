package links

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/internal/domain/fact"
)

// labelKinds are the labels that can name a package's repository, the surest first, in the normal form of PEP 753.
// Any other link, such as a code of conduct, a sponsor or the project that it builds on, names none.
var labelKinds = []*regexp.Regexp{
	regexp.MustCompile(`^(project)?(sources?|code|repository|repo|github|git)+(url|link|page)?$`),
	regexp.MustCompile(`^(project)?(homepage|home|website|url)$`),
	regexp.MustCompile(`^(github)?(issues?|bugs?|tracker|issuetracker|bugtracker|bugreports)$`),
	regexp.MustCompile(`^(changelog|changes|releases|releasenotes|download)$`),
}

// Project templates come with these, and many packages are published with them unchanged.
var placeholder = regexp.MustCompile(`^(pypa/sampleproject|[^/]+/\.github|(your|my)[-_]?(github[-_]?)?(username|user|name|org|organization)/.*|(username|user|owner|example)/.*)$`)

// PackageRepository is the repository that a package's labelled links name as its source, or else the package itself.
func PackageRepository(id fact.ID, labelled map[string]string) fact.ID {
	labels := slices.Sorted(maps.Keys(labelled))
	for kind, pattern := range labelKinds {
		elsewhere := false
		for _, label := range labels {
			if !pattern.MatchString(normalLabel(label)) {
				continue
			}
			address := labelled[label]
			if short, is := strings.CutPrefix(address, "github:"); is {
				address = "github.com/" + short
			}
			repo := RepositoryOr("", address)
			if repo != "" && !placeholder.MatchString(repo.Name()) {
				return repo
			}
			elsewhere = elsewhere || kind == 0 && repo == "" && strings.Contains(address, "://")
		}
		if elsewhere { // its source is on another host
			break
		}
	}
	return id
}

func normalLabel(label string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, label)
}
