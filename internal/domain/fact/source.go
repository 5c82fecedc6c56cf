package fact

import "slices"

// Source names where a listing came from. The names are stored, so they never change.
type Source string

// The sources of listings.
const (
	SourceMonitor          Source = "monitor"
	SourceReviewed         Source = "reviewed"
	SourceImport           Source = "import"
	SourceLinks            Source = "links" // an operator's links, with a record for each type
	SourcePublisher        Source = "publisher"
	SourceMCPRegistry      Source = "mcp-registry"
	SourceX402Coinbase     Source = "x402-coinbase"
	SourceX402Thirdweb     Source = "x402-thirdweb"
	SourceX402PayAI        Source = "x402-payai"
	SourceX402Ultravioleta Source = "x402-ultravioleta"
	SourceX402File         Source = "x402-list"
	SourceOpenRouter       Source = "openrouter"
	SourceGitHub           Source = "github"
	SourceHuggingFace      Source = "huggingface"
	SourceNPM              Source = "npm"
	SourcePyPI             Source = "pypi"
)

// sourceOrder is the order in which listings fill an entity's fields.
var sourceOrder = []Source{
	SourceMonitor, SourceReviewed, SourceImport, SourcePublisher, SourceOpenRouter, SourceGitHub, SourceHuggingFace, SourceNPM, SourcePyPI,
	SourceMCPRegistry, SourceX402Coinbase, SourceX402Thirdweb, SourceX402PayAI, SourceX402Ultravioleta, SourceX402File,
}

var issuers = map[string]Source{
	"github": SourceGitHub, "npm": SourceNPM, "pypi": SourcePyPI, "hf": SourceHuggingFace,
	"model": SourceOpenRouter, "mcp": SourceMCPRegistry, "service": SourceReviewed,
}

// Issuer is the source whose own name for the entity the id is. It is "" where no source issues such ids.
func (id ID) Issuer() Source { return issuers[id.Prefix()] }

// Precedence is the source's place when listings are merged; the lowest wins.
func (s Source) Precedence() int {
	if place := slices.Index(sourceOrder, s); place >= 0 {
		return place
	}
	return len(sourceOrder)
}

// Reviewed tells the sources that an operator supplies from those that are read unattended.
func (s Source) Reviewed() bool { return s == SourceReviewed || s == SourceImport }

// DecidesStatus is true for an operator's sources and for the one that issues the id.
func (s Source) DecidesStatus(id ID) bool {
	return s.Reviewed() || s == SourceMonitor || id.Issuer() == s
}
