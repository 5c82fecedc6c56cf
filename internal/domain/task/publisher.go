package task

import (
	"net/url"
	"slices"
	"strings"

	"assay/internal/domain/fact"
)

// Publisher names the owner behind an entity, so that one owner is one publisher whether it shows as a registry
// namespace, a repository or a domain. link is the entity's own URL, for ids that name no owner.
func Publisher(id fact.ID, link string) string {
	if id.Kind() == fact.X402Service {
		return ownerOfURL(id.Name())
	}
	owner := id.Provider()
	switch id.Prefix() {
	case "github":
		return "github.com/" + owner
	case "mcp":
		if user, ok := strings.CutPrefix(owner, "io.github."); ok {
			return "github.com/" + user
		}
		labels := strings.Split(owner, ".")
		slices.Reverse(labels)
		owner = fact.Domain("https://" + strings.Join(labels, "."))
	}
	if owner == "" {
		return ownerOfURL(link)
	}
	return owner
}

func ownerOfURL(link string) string {
	domain := fact.Domain(link)
	if user, ok := strings.CutSuffix(domain, ".github.io"); ok {
		return "github.com/" + user
	}
	if domain != "github.com" && domain != "raw.githubusercontent.com" { // githubusercontent.com is a public suffix
		return domain
	}
	if u, err := url.Parse(link); err == nil {
		user, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return "github.com/" + strings.ToLower(user)
	}
	return domain
}
