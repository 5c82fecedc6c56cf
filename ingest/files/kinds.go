package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/ingest/files/cell"
)

// kinds lists what can be imported, in the order of the help text.
var kinds = []Kind{
	entities,
	signals,
	benchmarks,
	benchmarkDefinitions,
	probes,
	schedules,
	evidenceRecords,
	aliases,
	mcpTools,
	declaredLinks,
	openRouter,
	epoch,
	aider,
	lmArena,
	liveBench,
	sweBench,
	modelAliases,
	mcpRegistry,
	x402List,
}

// Kind is one sort of file: a table, made by tabular, or an upstream's own format.
type Kind struct {
	Name    string
	About   string
	Columns []Column // nil for an upstream's format
	Folders bool     // it reads a folder as well as a file

	load func(context.Context, *importJob) error
}

// Kinds lists what can be imported.
func Kinds() []Kind { return slices.Clone(kinds) }

func kindNamed(name string) (Kind, error) {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
		names[i] = kind.Name
	}
	return Kind{}, fmt.Errorf("unknown kind %s: use %s", cell.Quote(name), oneOf(names))
}

func oneOf[T ~string](choices []T) string {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
