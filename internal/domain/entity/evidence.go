package entity

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/task"
)

// EvidenceTraits is a summary of an entity's evidence, tasks and statements.
type EvidenceTraits struct {
	task.Findings
	Types       []fact.EvidenceType `json:"types,omitempty"` // of the records that are not stale
	SignIn      *bool               `json:"signIn,omitempty"`
	SignInBasis SignInBasis         `json:"signInBasis,omitempty"`
	Owned       bool                `json:"owned,omitempty"`
	// Endpoints are those that the entity's listings name. It is nil where no source tells them, and empty where one says that there are none.
	Endpoints []string         `json:"endpoints,omitzero"`
	Listing   *ReviewedListing `json:"listing,omitempty"`
}

// SignInBasis is what tells whether a caller must sign in.
type SignInBasis string

// The bases, from the most trusted.
const (
	SignInChecked    SignInBasis = "CONNECTION_CHECK"
	SignInStated     SignInBasis = "OPERATOR_STATEMENT"
	SignInDocumented SignInBasis = "PUBLISHER_DOCUMENTATION"
	SignInByHeader   SignInBasis = "REGISTRY_HEADER"
	SignInByPackage  SignInBasis = "REGISTRY_PACKAGE"
)

// ReviewedListing is what an operator's listing file says, and whether it is in doubt.
type ReviewedListing struct {
	fact.ReviewedDetails
	At          time.Time `json:"at"`
	UnderReview bool      `json:"underReview,omitempty"`
}

// Known is the entity's evidence traits, which are empty where it has none.
func (e *Entity) Known() EvidenceTraits {
	if e.Evidence == nil {
		return EvidenceTraits{}
	}
	return *e.Evidence
}

// Outgrew tells whether what was made for a version and endpoint is stale: one of them is no longer the entity's.
// What either side does not state makes nothing stale.
func (e *Entity) Outgrew(version, endpoint string) bool {
	if version != "" && e.Version != "" && bareVersion(version) != bareVersion(e.Version) {
		return true
	}
	endpoints := e.Known().Endpoints
	if e.Kind == fact.X402Service {
		endpoints = []string{e.ID.Name()}
	}
	return endpoint != "" && endpoints != nil && !slices.ContainsFunc(endpoints, func(known string) bool { return fact.SameURL(known, endpoint) })
}

func bareVersion(version string) string {
	if len(version) > 1 && (version[0] == 'v' || version[0] == 'V') {
		return version[1:]
	}
	return version
}

// SignInNeed is REQUIRED, NOT_REQUIRED or UNKNOWN.
func (e *Entity) SignInNeed() string {
	switch need := e.Known().SignIn; {
	case need == nil:
		return "UNKNOWN"
	case *need:
		return "REQUIRED"
	}
	return "NOT_REQUIRED"
}
