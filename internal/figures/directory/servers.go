package directory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/service"
	"assay/internal/figures/snapshot"
)

// Latest stands for the version that an entity shows.
const Latest = "latest"

// ServerQuery is the conditions of the MCP Registry's read API.
type ServerQuery struct {
	Passing        bool      `json:"p,omitempty"`
	Name           string    `json:"n,omitempty"` // one server, whose versions then come newest first
	Search         string    `json:"s,omitempty"`
	Version        string    `json:"v,omitempty"`
	UpdatedSince   time.Time `json:"u,omitzero"`
	IncludeDeleted bool      `json:"d,omitempty"`

	// The last record of the page before.
	AfterName    string `json:"an,omitempty"`
	AfterVersion string `json:"av,omitempty"`
}

// ServerPage is records as JSON text, and the query for the next page if there is one.
type ServerPage struct {
	Records []string
	Next    *ServerQuery
}

// version is a record as it is passed on.
type version struct {
	listing fact.Listing // its status is the one shown
	server  *entity.Entity
	latest  bool
}

// Servers gives a page of records, by name and version.
func (d *Directory) Servers(ctx context.Context, snap *snapshot.Snapshot, q ServerQuery, size int) (ServerPage, error) {
	x, err := d.servers.current(ctx, d.Facts, fact.MCPServer, snap)
	if err != nil {
		return ServerPage{}, err
	}
	var versions []version
	for rest := q.candidates(x); len(rest) > 0 && len(versions) <= size; {
		var ids []fact.ID
		// One more than fits shows whether there is a next page, and the server in the cursor may have no version left.
		for ; len(rest) > 0 && len(ids) < size+2; rest = rest[1:] {
			if q.admitsServer(x, snap.StoredRow(rest[0])) {
				ids = append(ids, rest[0])
			}
		}
		listings, err := d.Facts.ListingsAt(ctx, ids, snap.At)
		if err != nil {
			return ServerPage{}, err
		}
		byServer := map[fact.ID][]fact.Listing{}
		for _, l := range listings {
			if l.Source == fact.SourceMCPRegistry && l.Details.Server != nil {
				byServer[l.Entity] = append(byServer[l.Entity], l)
			}
		}
		for _, id := range ids {
			versions = append(versions, q.versionsOf(x, snap.StoredRow(id), byServer[id])...)
		}
	}
	return d.serverPage(ctx, snap, q, versions, size)
}

func (q ServerQuery) candidates(x *index) []fact.ID {
	if q.Name != "" {
		return []fact.ID{fact.ID("mcp:" + q.Name)}
	}
	start, _ := slices.BinarySearch(x.ids, fact.ID("mcp:"+q.AfterName))
	return x.ids[start:]
}

// admitsServer tells from memory whether any version may fit.
func (q ServerQuery) admitsServer(x *index, e *row.Row) bool {
	if e == nil || !e.Shown() && !q.IncludeDeleted || q.Passing && !isPassing(e) {
		return false
	}
	return strings.Contains(strings.ToLower(e.ID.Name()), strings.ToLower(q.Search)) &&
		slices.ContainsFunc(x.records[e.ID], func(r fact.Record) bool { return q.admitsRecord(x, e, r) })
}

// mirrorMargin is how long before this installation's first record a mirror's last pass may lie.
const mirrorMargin = 24 * time.Hour

// admitsRecord counts as updated what a mirror of this directory could not have had at its last pass:
// a record that arrived here later than its own update time, and a server whose check let it into the passing ones.
func (q ServerQuery) admitsRecord(x *index, e *row.Row, r fact.Record) bool {
	if q.Version != "" && q.Version != Latest && q.Version != r.RecordID {
		return false
	}
	since := q.UpdatedSince
	arrived := !r.ReadAt.Before(since) && since.After(x.firstReadAt.Add(-mirrorMargin))
	checked := q.Passing && !e.Time(row.LastChecked).Before(since)
	return !r.At.Before(since) || arrived || checked
}

// versionsOf takes a server's listings, and gives those that fit and follow the cursor.
func (q ServerQuery) versionsOf(x *index, server *row.Row, listings []fact.Listing) []version {
	if len(listings) == 0 {
		return nil
	}
	e := server.Entity()
	latest := service.ChooseRecord(listings).RecordID
	slices.SortFunc(listings, func(a, b fact.Listing) int {
		if q.Name == "" {
			return cmp.Compare(a.RecordID, b.RecordID)
		}
		return cmp.Or(b.Details.Server.PublishedAt.Compare(a.Details.Server.PublishedAt), cmp.Compare(b.RecordID, a.RecordID))
	})
	if e.ID.Name() == q.AfterName {
		listings = listings[1+slices.IndexFunc(listings, func(l fact.Listing) bool { return l.RecordID == q.AfterVersion }):]
	}
	var versions []version
	for _, l := range listings {
		v := version{listing: l, server: e, latest: l.RecordID == latest}
		// The operator's word on a server stands above the registry's.
		if e.Status == fact.Deleted || e.Status == fact.Deprecated && v.latest {
			v.listing.Status = e.Status
		}
		if q.Passing && !checkedAt(e, l.Details.Server.Endpoint) || v.listing.Status == fact.Deleted && !q.IncludeDeleted || q.Version == Latest && !v.latest {
			continue
		}
		if slices.ContainsFunc(x.records[e.ID], func(r fact.Record) bool { return r.RecordID == l.RecordID && q.admitsRecord(x, server, r) }) {
			versions = append(versions, v)
		}
	}
	return versions
}

func (d *Directory) serverPage(ctx context.Context, snap *snapshot.Snapshot, q ServerQuery, versions []version, size int) (ServerPage, error) {
	keys := make([]fact.RecordKey, min(size, len(versions)))
	for i := range keys {
		keys[i] = versions[i].listing.RecordKey()
	}
	records, err := d.Facts.RecordsAt(ctx, keys, snap.At)
	var page ServerPage
	bytes := 0
	for i, v := range versions {
		if i == size || bytes > maxPageBytes {
			page.Next = &q
			break
		}
		if text := d.serverRecord(v, records[keys[i]].Body); text != "" {
			page.Records = append(page.Records, text)
			bytes += len(text)
		}
		q.AfterName, q.AfterVersion = v.server.ID.Name(), v.listing.RecordID
	}
	return page, err
}

type official struct {
	Status          fact.Status     `json:"status"`
	StatusChangedAt json.RawMessage `json:"statusChangedAt,omitempty"`
	StatusMessage   json.RawMessage `json:"statusMessage,omitempty"`
	PublishedAt     time.Time       `json:"publishedAt"`
	UpdatedAt       time.Time       `json:"updatedAt"`
	IsLatest        bool            `json:"isLatest"`
}

type serverRecord struct {
	Server json.RawMessage `json:"server"`
	Meta   struct {
		Official official `json:"io.modelcontextprotocol.registry/official"`
		Checks   *checks  `json:"dev.assay/checks,omitempty"`
	} `json:"_meta"`
}

// serverRecord leaves `server` as it was published. It is empty for a record that was not kept whole.
func (d *Directory) serverRecord(v version, body string) string {
	var record serverRecord
	if json.Unmarshal([]byte(body), &struct{ Server *json.RawMessage }{&record.Server}) != nil || record.Server == nil {
		return ""
	}
	_ = json.Unmarshal([]byte(body), &record) // what it fails to give is taken from the listing
	l, meta := v.listing, &record.Meta.Official
	meta.Status, meta.IsLatest = l.Status, v.latest
	meta.PublishedAt = cmp.Or(meta.PublishedAt, l.Details.Server.PublishedAt)
	if updatedAt := cmp.Or(l.Details.ClaimedAt, l.At); updatedAt.After(meta.UpdatedAt) {
		meta.UpdatedAt = updatedAt
	}
	record.Meta.Checks = nil
	if checkedAt(v.server, l.Details.Server.Endpoint) {
		record.Meta.Checks = d.checksOf(v.server)
	}
	text, _ := json.Marshal(record) // it was read as JSON
	return string(text)
}
