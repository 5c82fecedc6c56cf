// Package links finds the entities that an upstream's addresses and names stand for, so that all sources agree on their ids.
package links

import (
	"regexp"
	"slices"
	"strings"

	"assay/internal/domain/fact"
)

// maxInText keeps a list of links from opening a candidate for each.
const maxInText = 5

var (
	repositoryLink = regexp.MustCompile(`(?i)(?:^|[^\w.-])(?:www\.)?github\.com[/:]([a-z0-9][a-z0-9-]{0,38})/([\w.-]{1,100})`)
	// Pages of GitHub itself, whose addresses look like a repository's.
	notOwners      = []string{"about", "apps", "collections", "features", "marketplace", "orgs", "settings", "sponsors", "topics", "user-attachments", "users"}
	nameSeparators = regexp.MustCompile(`[-_.]+`)
)

// Repositories finds the GitHub repositories that a text links to.
func Repositories(text string) []fact.ID {
	var ids []fact.ID
	for _, link := range repositoryLink.FindAllStringSubmatch(text, -1) {
		id, err := fact.ParseID("github:" + link[1] + "/" + strings.TrimSuffix(strings.TrimRight(link[2], "."), ".git"))
		if err == nil && !slices.Contains(notOwners, id.Provider()) && !slices.Contains(ids, id) && len(ids) < maxInText {
			ids = append(ids, id)
		}
	}
	return ids
}

// RepositoryOr is the first repository that the addresses link to, or else the id itself.
func RepositoryOr(id fact.ID, addresses ...string) fact.ID {
	return append(Repositories(strings.Join(addresses, " ")), id)[0]
}

// PyPI spells the name as PyPI compares it.
func PyPI(name string) (fact.ID, error) {
	return fact.ParseID("pypi:" + nameSeparators.ReplaceAllString(name, "-"))
}
