package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/internal/domain/fact"
	"assay/internal/domain/install"
	"assay/internal/domain/payment"
	"assay/internal/platform/outbound"
	"assay/internal/store"
)

const maxLinks = 20

type serverRecord struct {
	Server struct {
		Name, Title, Description, Version, WebsiteURL string

		Repository struct{ URL string }
		Remotes    []remote
		Packages   []struct{ RegistryType, Identifier string }
	}
	Meta struct {
		Official struct {
			Status                                  fact.Status
			IsLatest                                bool
			PublishedAt, UpdatedAt, StatusChangedAt moment
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

type remote struct {
	Type, URL string
	Headers   []remoteHeader
}

type remoteHeader struct {
	Name                 string
	IsRequired, IsSecret bool
}

// credentialName is for publishers who leave isSecret out.
var credentialName = regexp.MustCompile(`(?i)auth|key|token|secret`)

func (h remoteHeader) isRequiredCredential() bool {
	return h.IsRequired && (h.IsSecret || credentialName.MatchString(h.Name))
}

// bestRemote is the first that can be dialled, streamable HTTP before SSE, or else the first.
func bestRemote(remotes []remote) (best remote, found bool) {
	var usable []remote
	for _, transport := range []string{"streamable-http", "sse"} {
		for _, r := range remotes {
			r.URL = strings.TrimSpace(r.URL)
			if r.Type == transport && r.URL != "" && len(r.URL) <= fact.MaxURLLength {
				usable = append(usable, r)
			}
		}
	}
	for _, policy := range []outbound.Policy{{}, {AllowLoopback: true}} {
		if i := slices.IndexFunc(usable, func(r remote) bool { return policy.Refuses(r.URL) == "" }); i >= 0 {
			return usable[i], true
		}
	}
	if len(usable) == 0 {
		return remote{}, false
	}
	return usable[0], true
}

// StoreServers stores records of the MCP Registry. readAt dates any that has no time of its own.
func StoreServers(ctx context.Context, s *store.Store, records []json.RawMessage, readAt, now time.Time) (Tally, error) {
	var whole []fact.Record
	listings, tally := decodeAll(records, func(raw json.RawMessage) (fact.Listing, bool) {
		listing, usable := decodeServer(raw, readAt, now)
		if usable {
			whole = append(whole, wholeServer(listing, raw))
		}
		return listing, usable
	})
	if err := storeRecords(ctx, s, whole, readAt, now); err != nil {
		return tally, err
	}
	for _, l := range listings {
		tally.Dates = append(tally.Dates, l.At)
	}
	if err := dateChanges(ctx, s, listings, readAt, now); err != nil {
		return tally, err
	}
	tally.Stored = listings
	return tally, storeListings(ctx, s, listings, func(l fact.Listing) string {
		return mcpRegistryBase + "/v0.1/servers/" + url.PathEscape(l.Entity.Name()) + "/versions/" + url.PathEscape(l.Version)
	})
}

func decodeServer(raw json.RawMessage, readAt, now time.Time) (fact.Listing, bool) {
	var record serverRecord
	if payment.Decode(raw, &record) != nil {
		return fact.Listing{}, false
	}
	server, official := record.Server, record.Meta.Official
	id, err := fact.ParseID("mcp:" + server.Name)
	version := clip(server.Version, fact.MaxLabelLength)
	if err != nil || version == "" {
		return fact.Listing{}, false
	}
	published := official.PublishedAt.plausible(now)
	at := cmp.Or(slices.MaxFunc([]time.Time{published, official.UpdatedAt.plausible(now), official.StatusChangedAt.plausible(now)}, time.Time.Compare), readAt)
	details := &fact.ServerDetails{Latest: official.IsLatest, PublishedAt: cmp.Or(published, at), Repository: webLink(server.Repository.URL)}
	if r, found := bestRemote(server.Remotes); found {
		details.Endpoint, details.SSE = r.URL, r.Type == "sse"
		details.NeedsSecret = slices.ContainsFunc(r.Headers, remoteHeader.isRequiredCredential)
		details.NeedsHeader = slices.ContainsFunc(r.Headers, func(h remoteHeader) bool { return h.IsRequired })
	} else {
		details.PackageSecret = install.Read(string(raw)).AlwaysNeedsSecret()
	}
	listing := fact.Listing{
		Entity: id, At: at, Source: fact.SourceMCPRegistry, RecordID: version, Version: version, Status: fact.Active,
		Name:        clip(cmp.Or(server.Title, server.Name), fact.MaxNameLength),
		Description: clip(server.Description, fact.MaxDescriptionLength),
		URL:         cmp.Or(webLink(server.WebsiteURL), details.Repository),
	}
	if official.Status == fact.Deprecated || official.Status == fact.Deleted {
		listing.Status = official.Status
	}
	_, ownName, _ := strings.Cut(server.Name, "/") // the namespace is often io.github, which says nothing of the purpose
	listing.Tags = purposeTags(ownName + " " + listing.Description)
	listing.Details.Server, listing.Details.Links = details, record.linked()
	return listing, true
}

// linked lists the server's repository and packages, under the ids that discovery gives them.
func (r serverRecord) linked() []fact.ID {
	var ids []fact.ID
	add := func(id fact.ID, err error) {
		if err == nil && id != "" && len(ids) < maxLinks && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	add(links.RepositoryOr("", r.Server.Repository.URL), nil)
	for _, p := range r.Server.Packages {
		switch p.RegistryType {
		case "npm":
			add(fact.ParseID("npm:" + p.Identifier))
		case "pypi":
			add(links.PyPI(p.Identifier))
		}
	}
	return ids
}
