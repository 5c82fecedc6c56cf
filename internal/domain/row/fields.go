package row

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
	"assay/internal/platform/packed"
	"assay/scoring"
)

// Field names a text that lists are filtered and grouped by. An entity has any number of values of each, spelled as the API spells them.
type Field uint8

// The fields, in the order in which they are packed.
const (
	Kind       Field = iota + 1
	SearchText       // early, since most of the others repeat a part of it
	ID
	Status
	Tag
	Provider
	Network
	networkPrice // 8 bytes of a price in US dollars, and its network
	Protocol
	Task
	Source
	EvidenceType
	SignIn

	// These say yes or no, and have no value where the question does not apply.
	Reviewed
	Flagged
	Read // a reading counts in its score, or is left out by a flag
	Listed
	Monitored
	Template
	UnderReview
	Documented // it matches a task, or has an action that may become one

	Name
	Description
	URL
	Endpoint
	Alias
	AliasOf
	Link
	Package

	// These are of the window.
	Health
	Interval
	Rule
)

const yes, no = "yes", "no"

func yesOrNo(holds bool) string {
	if holds {
		return yes
	}
	return no
}

var commonWords = packed.NewDictionary(slices.Concat(
	[]string{yes, no, "ACTIVE", "UNKNOWN", "REQUIRED", "X402", "GET", "POST", "HOURLY", "DAILY", "WEEKLY", "USDC", entity.PerCall},
	texts(fact.Active), texts(fact.Kinds...), texts(entity.Passing, entity.Failing), texts(fact.Intervals...), texts(pillars...),
	texts(entity.Stale, entity.Unchecked), texts(entity.PriceFromProbe, entity.PriceFromRegistry),
	texts(fact.SourceImport, fact.SourceMCPRegistry, fact.SourceX402Coinbase), signalNames(),
)...)

func texts[Text ~string](values ...Text) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}

func signalNames() (names []string) {
	for _, signal := range scoring.Signals() {
		names = append(names, signal.Name)
	}
	return names
}

type writer struct{ packed.Writer }

func (w *writer) begin(all figures) {
	w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes[:0], all.known)
	for known := all.known; known != 0; known &= known - 1 {
		w.Float(all.values[bits.TrailingZeros64(known)])
	}
}

// put leaves out an empty value.
func put[Text ~string](w *writer, f Field, values ...Text) {
	for _, value := range values {
		if value != "" {
			w.Uint(uint64(f))
			w.Text(string(value))
		}
	}
}

func (w *writer) profileFields(e *entity.Entity) {
	service, known := e.Service, e.Known()
	if service == nil {
		service = &entity.ServiceTraits{}
	}
	put(w, SearchText, e.SearchText)
	put(w, ID, e.ID)
	put(w, Status, strings.ToUpper(string(e.Status)))
	put(w, Tag, e.Tags...)
	put(w, Provider, e.Provider)
	put(w, Network, service.Networks...)
	if service.Price != nil {
		put(w, networkPrice, priceText(service.Price.Network, service.Price.USDPerCall()))
		for _, cost := range service.OtherPrices {
			put(w, networkPrice, priceText(cost.Network, cost.USD))
		}
	}
	for _, name := range service.Protocols.Names() {
		put(w, Protocol, strings.ToUpper(name))
	}
	for _, match := range known.Matches {
		put(w, Task, match.Task)
	}
	put(w, Source, e.Sources...)
	put(w, EvidenceType, known.Types...)
	put(w, SignIn, e.SignInNeed())
	w.answers(e, service, &known)
	put(w, Name, e.Name)
	put(w, Description, e.Description)
	put(w, URL, e.URL)
	put(w, Endpoint, service.Endpoint)
	put(w, Alias, e.Aliases...)
	put(w, AliasOf, e.AliasOf)
	if e.Project != nil {
		put(w, Link, e.Project.Links...)
	}
	put(w, Package, e.Packages()...)
}

func (w *writer) answers(e *entity.Entity, service *entity.ServiceTraits, known *entity.EvidenceTraits) {
	put(w, Reviewed, yesOrNo(e.Reviewed()))
	if card := e.Scorecard; card != nil {
		put(w, Flagged, yesOrNo(len(card.Flags) > 0))
		put(w, Read, yesOrNo(len(card.Flags) > 0 || !card.LatestReading().IsZero()))
	}
	if service.Listed != nil {
		put(w, Listed, yesOrNo(*service.Listed))
	}
	put(w, Monitored, yesOrNo(e.Monitored()))
	if e.Service != nil {
		put(w, Template, yesOrNo(outbound.IsTemplate(service.Endpoint)))
	}
	if known.Listing != nil {
		put(w, UnderReview, yesOrNo(known.Listing.UnderReview))
	}
	put(w, Documented, yesOrNo(len(known.Matches)+len(known.Unmatched) > 0))
}

func (w *writer) window(window *entity.Window) part {
	w.begin(windowFigures(window))
	put(w, Health, window.Health)
	put(w, Interval, strings.ToUpper(string(window.Interval)))
	put(w, Rule, window.Rule)
	w.Uint(0)
	windows.Write(&w.Writer, window)
	return part(w.Bytes)
}

// OfWindow tells whether a probe can change the field.
func (f Field) OfWindow() bool { return f >= Health }
