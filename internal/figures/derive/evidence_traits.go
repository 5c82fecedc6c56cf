package derive

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/statement"
	"assay/internal/domain/task"
	"assay/internal/store/facts"
)

// evidenceInputs is what is on record of one entity.
type evidenceInputs struct {
	listings   []fact.Listing
	tallies    []facts.EvidenceTally
	records    []fact.Evidence // those that bear on tasks, newest first
	connection *fact.ConnectionCheck
	statements statement.History
	changes    []fact.DocumentCheck
}

func (b *batch) addEvidenceTraits(e *entity.Entity, listings []fact.Listing) {
	l := b.evidence[e.ID]
	l.listings = listings
	// The endpoints come first, since staleness depends on them.
	t := &entity.EvidenceTraits{Endpoints: endpointsOf(e, listings), Listing: l.reviewedListing()}
	e.Evidence = t
	t.Types = l.types(e)
	t.SignIn, t.SignInBasis = l.signIn(e)
	t.Findings = b.rules.Find(l.texts(e))
	t.Owned = slices.ContainsFunc(b.owned, func(id fact.ID) bool { return id == e.ID || slices.Contains(e.Aliases, id) })
	if reflect.ValueOf(t).Elem().IsZero() {
		e.Evidence = nil
	}
}

func (b *batch) readEvidenceInputs(ctx context.Context) error {
	b.evidence = map[fact.ID]evidenceInputs{}
	if err := b.readEvidence(ctx); err != nil {
		return err
	}
	return b.readChecks(ctx)
}

// updateEvidence changes the evidenceInputs of the entity that a fact's id stands for.
func (b *batch) updateEvidence(id fact.ID, change func(*evidenceInputs)) {
	id = b.aliases.Resolve(id)
	l := b.evidence[id]
	change(&l)
	b.evidence[id] = l
}

func (b *batch) readEvidence(ctx context.Context) error {
	ids := b.aliases.withRelatives(b.ids)
	tallies, err := b.Store.Facts.EvidenceTallies(ctx, ids, b.at)
	if err != nil || len(tallies) == 0 {
		return err
	}
	for _, tally := range tallies {
		b.updateEvidence(tally.Entity, func(l *evidenceInputs) { l.tallies = append(l.tallies, tally) })
	}
	records, err := b.Store.Facts.TaskEvidence(ctx, ids, b.at)
	for _, record := range records {
		b.updateEvidence(record.Entity, func(l *evidenceInputs) { l.records = append(l.records, record.Evidence) })
	}
	return err
}

func (b *batch) readChecks(ctx context.Context) error {
	checks, err := b.Store.Facts.LastConnectionChecks(ctx, b.idsOfKind(fact.MCPServer), b.at)
	if err != nil {
		return err
	}
	for _, check := range checks {
		b.updateEvidence(check.Entity, func(l *evidenceInputs) { l.connection = &check })
	}
	services := b.idsOfKind(fact.APIService)
	histories, err := b.Store.Facts.StatementHistories(ctx, services, b.at)
	if err != nil {
		return err
	}
	for id, history := range histories {
		b.updateEvidence(id, func(l *evidenceInputs) { l.statements = history })
	}
	changes, err := b.Store.Facts.DocumentChanges(ctx, services, fact.Earliest.Add(-time.Millisecond), b.at)
	for _, change := range changes {
		b.updateEvidence(change.Entity, func(l *evidenceInputs) { l.changes = append(l.changes, change) })
	}
	return err
}

func endpointsOf(e *entity.Entity, listings []fact.Listing) []string {
	var endpoints []string
	for _, l := range listings {
		if monitor := l.Details.Monitor; monitor != nil {
			return []string{monitor.URL}
		}
		for _, op := range l.Details.Operations {
			endpoints = append(endpoints, op.URL)
		}
		if server := l.Details.Server; server != nil {
			endpoints = slices.DeleteFunc(append(endpoints, server.Endpoint), func(url string) bool { return url == "" })
		}
	}
	if len(endpoints) == 0 && e.Kind == fact.MCPServer && e.Service.Endpoint != "" {
		return []string{e.Service.Endpoint} // one that was imported
	}
	return endpoints
}

func (l *evidenceInputs) reviewedListing() *entity.ReviewedListing {
	i := slices.IndexFunc(l.listings, func(listing fact.Listing) bool { return listing.Source == fact.SourceReviewed })
	if i < 0 {
		return nil
	}
	return &entity.ReviewedListing{
		ReviewedDetails: l.listings[i].Details.ReviewedDetails, At: l.listings[i].At,
		UnderReview: l.statements.UnderReview() || slices.ContainsFunc(l.changes, func(c fact.DocumentCheck) bool {
			return c.Change.Label.NeedsReview() && c.Change.LabelledBy != fact.LabelledByReview
		}),
	}
}

func (l *evidenceInputs) types(e *entity.Entity) []fact.EvidenceType {
	var types []fact.EvidenceType
	for _, t := range fact.EvidenceTypes {
		if slices.ContainsFunc(l.tallies, func(n facts.EvidenceTally) bool { return n.Type == t && !e.Outgrew(n.Version, n.Endpoint) }) {
			types = append(types, t)
		}
	}
	return types
}

// signIn prefers what a check saw to what an operator or publisher says.
func (l *evidenceInputs) signIn(e *entity.Entity) (*bool, entity.SignInBasis) {
	if c := l.connection; c != nil && (c.Outcome == fact.Connected || c.Outcome == fact.SignInRequired) && !e.Outgrew(c.Version, c.Endpoint) {
		return new(c.Outcome == fact.SignInRequired), entity.SignInChecked
	}
	if s := l.statements.Current(fact.TopicIdentity); s != nil && s.State != fact.Withdrawn && s.State != fact.UnderReview {
		return new(!slices.Contains(s.Values, "none") && !slices.Contains(s.Values, "wallet")), entity.SignInStated
	}
	for _, record := range l.records {
		if d := record.Details.Documentation; d != nil && d.SignIn != nil {
			return d.SignIn, entity.SignInDocumented
		}
	}
	if slices.ContainsFunc(l.listings, func(l fact.Listing) bool { return l.Details.Server != nil && l.Details.Server.NeedsSecret }) {
		return new(true), entity.SignInByHeader
	}
	if slices.ContainsFunc(l.listings, func(l fact.Listing) bool { return l.Details.Server != nil && l.Details.Server.PackageSecret }) {
		return new(true), entity.SignInByPackage
	}
	return nil, ""
}

// texts lists what may match a task. A project's description tells what it is, not what a caller can have it do, and is left out.
func (l *evidenceInputs) texts(e *entity.Entity) []task.Text {
	var texts []task.Text
	action := func(source task.Citation, name, description string) {
		source.Action = name
		texts = append(texts, task.Text{Citation: source, Text: task.Spaced(name) + ". " + description})
	}
	for _, listing := range l.listings {
		if e.Kind.Scored() || listing.Status == fact.Deleted {
			continue
		}
		source := task.Citation{From: listing.Source, URL: cmp.Or(listing.URL, e.URL), At: listing.At}
		about := listing.Description
		if e.Kind == fact.MCPServer { // many are described by little more than their name
			about = entity.OwnName(e.ID) + ". " + about
		}
		texts = append(texts, task.Text{Citation: source, Text: about}, task.Text{Citation: source, Text: listing.SearchText, Private: true})
		for _, op := range listing.Details.Operations {
			action(source, op.Name, op.Description)
		}
	}
	for _, t := range e.ToolSummaries() {
		action(task.Citation{From: e.Tools.Source, URL: e.URL, At: e.Tools.ListedAt}, t.Name, t.Purpose())
	}
	for _, record := range l.records {
		if e.Outgrew(record.Version, record.Endpoint) {
			continue
		}
		source := task.Citation{From: record.Source, URL: record.SourceURL, At: record.At}
		if d := record.Details.Documentation; d != nil {
			for _, a := range d.Actions {
				action(source, a.Name, a.Description)
			}
		}
		if record.Task != "" {
			texts = append(texts, task.Text{Citation: source, Task: record.Task, Observed: record.Type != fact.PublisherDocumented})
		}
	}
	return texts
}
