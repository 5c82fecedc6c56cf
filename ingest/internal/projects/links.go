package projects

import (
	"regexp"
	"slices"
	"strings"

	"assay/internal/fact"
)

// maxLinksInText keeps a list of links from opening a candidate for each.
const maxLinksInText = 5

var (
	repositoryLink = regexp.MustCompile(`(?i)(?:^|[^\w.-])(?:www\.)?github\.com[/:]([a-z0-9][a-z0-9-]{0,38})/([\w.-]{1,100})`)
	repositoryName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,38}/[\w.-]*\w[\w.-]*$`)
	hubLink        = regexp.MustCompile(`(?i)^https://huggingface\.co/([\w-][\w.-]*/[\w-][\w.-]*)/?$`)

	// Pages of GitHub itself, whose addresses look like a repository's.
	notOwners = []string{"about", "apps", "collections", "features", "marketplace", "orgs", "settings", "sponsors", "topics", "user-attachments", "users"}
)

// repositoriesIn finds the GitHub repositories that a text links to.
func repositoriesIn(text string) []fact.ID {
	var ids []fact.ID
	for _, link := range repositoryLink.FindAllStringSubmatch(text, -1) {
		id, err := fact.ParseID("github:" + link[1] + "/" + strings.TrimSuffix(strings.TrimRight(link[2], "."), ".git"))
		if err == nil && !slices.Contains(notOwners, id.Provider()) && !slices.Contains(ids, id) && len(ids) < maxLinksInText {
			ids = append(ids, id)
		}
	}
	return ids
}

// repositoryOr is the first repository that the addresses link to, or else the id itself.
func repositoryOr(id fact.ID, addresses ...string) fact.ID {
	return append(repositoriesIn(strings.Join(addresses, " ")), id)[0]
}

// hubModelOf is the Hugging Face model that a repository names as its home page, if both have one owner.
func hubModelOf(repository fact.ID, homepage string) []fact.ID {
	link := hubLink.FindStringSubmatch(homepage)
	if link == nil {
		return nil
	}
	if model, err := fact.ParseID("hf:" + link[1]); err == nil && model.Provider() == repository.Provider() {
		return []fact.ID{model}
	}
	return nil
}
