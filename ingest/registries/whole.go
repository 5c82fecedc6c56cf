package registries

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"strings"
	"time"

	"assay/internal/domain/bazaar"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// wholeRecord keeps a record beside the listing that was read from it. Its digest is that of content.
func wholeRecord[Content any](l fact.Listing, raw json.RawMessage, content Content) fact.Record {
	canonical, _ := json.Marshal(content) // it was read as JSON
	sum := sha256.Sum256(canonical)
	record := fact.Record{RecordKey: l.RecordKey(), At: l.At, ClaimedAt: l.At, Digest: binary.BigEndian.Uint64(sum[:])}
	var compact bytes.Buffer
	if json.Compact(&compact, raw) == nil && compact.Len() <= fact.MaxRecordBytes {
		record.Body = strings.ToValidUTF8(compact.String(), "\uFFFD")
	}
	return record
}

// wholeServer does not count it as a change that a version is no longer the latest, which the listings tell.
func wholeServer(l fact.Listing, raw json.RawMessage) fact.Record {
	var content struct {
		Server any
		Meta   struct {
			Official map[string]any `json:"io.modelcontextprotocol.registry/official"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(raw, &content) // it was read as JSON, and what has another shape is left out
	delete(content.Meta.Official, "isLatest")
	return wholeRecord(l, raw, content)
}

func wholeResource(l fact.Listing, raw json.RawMessage) fact.Record {
	item := bazaar.Read(string(raw))
	record := wholeRecord(l, raw, item)
	record.Facets = bazaar.Facets(item, l.Details.Paid)
	return record
}

// storeRecords stores those that are new or have changed. readAt dates a change that has no update time of its own.
func storeRecords(ctx context.Context, s *store.Store, records []fact.Record, readAt, now time.Time) error {
	ids := make([]fact.ID, len(records))
	for i, r := range records {
		ids[i] = r.Entity
	}
	stored, err := s.Facts.LastRecordHeads(ctx, ids)
	if err != nil {
		return err
	}
	var changed []fact.Record
	for _, r := range records {
		last, known := stored[r.RecordKey]
		if known && last.Digest == r.Digest {
			continue
		}
		if known {
			r.At = dateAfter(last, r.ClaimedAt, readAt)
		}
		r.ReadAt = now
		changed = append(changed, r)
	}
	return facts.Records.Insert(ctx, s.DB, changed)
}

// dateAfter dates a record that differs from the newest one stored. An older copy keeps its own time, and so loses.
func dateAfter(last fact.Record, claimedAt, readAt time.Time) time.Time {
	olderCopy := claimedAt.Before(last.ClaimedAt) || claimedAt.Equal(last.ClaimedAt) && readAt.Before(last.At)
	switch {
	case olderCopy, claimedAt.After(last.At):
		return claimedAt
	case readAt.After(last.At):
		return readAt
	}
	return last.At.Add(time.Millisecond)
}

// runsSearched is how far back the last complete pass is looked for.
const runsSearched = 200

// keptWhole tells whether the last complete pass of the MCP Registry stored whole records. Earlier releases did not.
func keptWhole(ctx context.Context, s *store.Store) (bool, error) {
	runs, err := s.Journal.SourceRuns(ctx, string(fact.SourceMCPRegistry), runsSearched)
	for _, run := range runs {
		if run.Outcome == fact.RunComplete {
			return s.Facts.HadRecords(ctx, fact.SourceMCPRegistry, run.UpdatedAt)
		}
	}
	return false, err
}
