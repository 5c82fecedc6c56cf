package derive

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
)

func (b *batch) readRecords(ctx context.Context) (err error) {
	moments := []time.Time{b.at}
	if slices.ContainsFunc(b.entities, isScored) {
		moments = scoreMoments(b.at)
	}
	b.records, err = b.recordsAt(ctx, b.ids, b.aliases, moments...)
	return err
}

// recordsAt gathers by entity, newest first, the listings in force at any of the times.
func (d Deriver) recordsAt(ctx context.Context, ids []fact.ID, known Aliases, times ...time.Time) (map[fact.ID][]fact.Listing, error) {
	listings, err := d.Store.Facts.ListingsAt(ctx, known.withRelatives(ids), times...)
	records := make(map[fact.ID][]fact.Listing, len(ids))
	for i, listing := range listings {
		if id := known.Resolve(listing.Entity); records[id] == nil {
			records[id] = listings[i : i+1 : i+1]
		} else {
			records[id] = append(records[id], listing)
		}
	}
	for id := range known.of {
		slices.SortFunc(records[id], func(a, b fact.Listing) int {
			return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Source, b.Source), cmp.Compare(a.RecordID, b.RecordID), cmp.Compare(a.Entity, b.Entity))
		})
	}
	return records, err
}

// standingAt picks, of an entity's records, the one that stands for each source at t, in the sources' order.
// What a source says under an alias counts only while it says nothing under the entity's own id.
func standingAt(id fact.ID, records []fact.Listing, t time.Time) []fact.Listing {
	if len(records) == 1 && !records[0].At.After(t) {
		return records
	}
	bySource := map[fact.Source][]fact.Listing{}
	for _, record := range inForceAt(records, t) {
		bySource[record.Source] = append(bySource[record.Source], record)
	}
	listings := make([]fact.Listing, 0, len(bySource))
	for _, fromSource := range bySource {
		if fromSource[0].Source == fact.SourceLinks {
			listings = append(listings, joinedLinks(fromSource))
			continue
		}
		if slices.ContainsFunc(fromSource, func(l fact.Listing) bool { return l.Entity == id }) {
			fromSource = slices.DeleteFunc(fromSource, func(l fact.Listing) bool { return l.Entity != id })
		}
		listings = append(listings, service.ChooseRecord(fromSource))
	}
	slices.SortFunc(listings, func(a, b fact.Listing) int {
		return cmp.Or(cmp.Compare(a.Source.Precedence(), b.Source.Precedence()), cmp.Compare(a.Source, b.Source))
	})
	return service.WithoutEndedMonitor(listings)
}

// describe takes each field from the first listing that states it.
func describe(e *entity.Entity, listings []fact.Listing) {
	for _, l := range listings {
		e.Name = cmp.Or(e.Name, l.Name)
		e.Description = cmp.Or(e.Description, l.Description)
		e.URL = cmp.Or(e.URL, l.URL)
		e.Version = cmp.Or(e.Version, l.Version)
		e.Tags = append(e.Tags, l.Tags...)
		e.Sources = append(e.Sources, l.Source)
	}
	e.Tags = append(e.Tags, importedTags(e, listings)...)
	slices.Sort(e.Tags)
	e.Tags = slices.Compact(e.Tags)
	e.Name, e.Status, e.Provider = cmp.Or(e.Name, string(e.ID)), statusOf(e.ID, listings), e.ID.Provider()
	if e.Kind == fact.X402Service {
		e.URL = cmp.Or(e.URL, e.ID.Name())
	}
	if e.Kind == fact.APIService {
		e.Provider = fact.Domain(e.URL)
	}
}

// importedTags gives an imported application the tags that discovery gives for the same words.
// The operator's own tags stand in for a repository's topics, but for those such as deployment:cli, which are a rule's result.
func importedTags(e *entity.Entity, listings []fact.Listing) []string {
	i := slices.IndexFunc(listings, func(l fact.Listing) bool { return l.Source == fact.SourceImport })
	if i < 0 || e.Kind != fact.Application {
		return nil
	}
	texts := slices.DeleteFunc(slices.Clone(listings[i].Tags), func(tag string) bool { return strings.Contains(tag, ":") })
	return candidate.WordsOf(append(texts, entity.OwnName(e.ID), listings[i].Name, listings[i].Description)...).Tags()
}

// republish describes an x402 service in its lists' words, unless the operator has described it.
func republish(e *entity.Entity, listings []fact.Listing) {
	for _, l := range listings {
		e.Description = cmp.Or(e.Description, l.PaidDescription())
	}
}

func statusOf(id fact.ID, listings []fact.Listing) fact.Status {
	for _, l := range listings {
		if l.Status != fact.Unstated && l.Source.DecidesStatus(id) {
			return l.Status
		}
	}
	return fact.Active
}

// statusAt is the status at t, from records that include those in force then.
func statusAt(id fact.ID, records []fact.Listing, t time.Time) fact.Status {
	return statusOf(id, standingAt(id, records, t))
}

// inForceAt takes records newest first.
func inForceAt(records []fact.Listing, t time.Time) []fact.Listing {
	var inForce []fact.Listing
	for _, record := range records {
		superseded := slices.ContainsFunc(inForce, func(l fact.Listing) bool {
			return l.Entity == record.Entity && l.Source == record.Source && l.RecordID == record.RecordID
		})
		if !record.At.After(t) && !superseded {
			inForce = append(inForce, record)
		}
	}
	return inForce
}

func unshownText(listings []fact.Listing) string {
	texts := make([]string, 0, 4)
	for _, l := range listings {
		texts = append(texts, l.SearchText)
	}
	return strings.Join(slices.Compact(texts), "\n")
}
