// Package scoring holds the rules of the score as functions of values and a time.
// It reads no clock and no database, so a figure can be computed again for any moment.
package scoring

import (
	"slices"
	"time"
)

// MethodVersion names these rules. It changes whenever a weight, anchor or formula does.
const MethodVersion = "score/2"

// FirstMethodVersion is that of the reports and rebalances that name none.
const FirstMethodVersion = "score/1"

const (
	day = 24 * time.Hour

	momentumSpan        = 7 * day
	momentumWithoutPast = 60
	presenceValue       = 75
	flagSpan            = day
	flagPenalty         = 0.25
)

// Kind is a kind of entity that gets a score.
type Kind string

// The scored kinds. Their scores cannot be compared with each other.
const (
	Application     Kind = "APPLICATION"
	FoundationModel Kind = "FOUNDATION_MODEL"
)

// Pillar is one part of a score.
type Pillar string

// The pillars.
const (
	Adoption   Pillar = "ADOPTION"
	Quality    Pillar = "QUALITY"
	Momentum   Pillar = "MOMENTUM"
	Community  Pillar = "COMMUNITY"
	Efficiency Pillar = "EFFICIENCY"
)

// Weight is a pillar's share of the score.
type Weight struct {
	Pillar Pillar
	Share  float64
}

var weights = map[Kind][]Weight{
	Application:     {{Adoption, 0.40}, {Quality, 0.20}, {Momentum, 0.10}, {Community, 0.30}},
	FoundationModel: {{Adoption, 0.25}, {Quality, 0.35}, {Momentum, 0.10}, {Community, 0.10}, {Efficiency, 0.20}},
}

// Weights lists the pillars of a kind with their shares, which add up to 1.
func Weights(kind Kind) []Weight { return slices.Clone(weights[kind]) }

// Family is the formula that turns a signal's value into a contribution outside the momentum pillar.
type Family string

// The families. A signal that only feeds momentum or a flag has none.
const (
	Count    Family = "count"
	Inverted Family = "inverted"
	Binary   Family = "binary"
)

// Refresh is how a signal's readings arrive.
type Refresh string

// Hourly and Daily signals are collected; Pushed ones come by import or through the API.
const (
	Hourly Refresh = "hourly"
	Daily  Refresh = "daily"
	Pushed Refresh = "pushed"
)

// Signal defines one measured quantity.
type Signal struct {
	Name               string
	Meaning            string
	Family             Family
	Anchor             float64       // the value that contributes 50
	MaxAge             time.Duration // a reading this old no longer counts
	Refresh            Refresh
	ApplicationPillars []Pillar
	ModelPillars       []Pillar
}

// Pillars lists the pillars that the signal feeds for a kind.
func (s Signal) Pillars(kind Kind) []Pillar {
	if kind == FoundationModel {
		return s.ModelPillars
	}
	return s.ApplicationPillars
}

var signalsByName = func() map[string]Signal {
	byName := make(map[string]Signal, len(signals))
	for _, signal := range signals {
		byName[signal.Name] = signal
	}
	return byName
}()

// Signals lists every signal.
func Signals() []Signal { return slices.Clone(signals) }

// SignalNamed finds a signal by its exact name.
func SignalNamed(name string) (Signal, bool) {
	signal, known := signalsByName[name]
	return signal, known
}
