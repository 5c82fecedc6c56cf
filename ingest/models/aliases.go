package models

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/platform/yamlfile"
)

//go:embed aliases.yaml
var builtInAliases []byte

// Aliases maps a board's name, in normal form, to its model, or to "" if it must match none.
type Aliases map[string]fact.ID

// LoadAliases reads the built-in aliases and then the text of an operator's alias file, which wins.
func LoadAliases(own []byte) (Aliases, error) {
	aliases, err := ParseAliases(builtInAliases)
	if err != nil || len(own) == 0 {
		return aliases, err
	}
	declared, err := ParseAliases(own)
	maps.Copy(aliases, declared)
	return aliases, err
}

// ParseAliases reads one alias file.
func ParseAliases(text []byte) (Aliases, error) {
	declared, err := yamlfile.Decode[map[string]string](text)
	if errors.Is(err, yamlfile.ErrEmpty) {
		return nil, fmt.Errorf("%w: to remove your aliases, import a file that holds {}", err)
	} else if err != nil {
		return nil, fmt.Errorf(`want lines like "board name: vendor/model": %w`, err)
	}
	aliases := Aliases{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		var model fact.ID
		if target := strings.ToLower(strings.TrimSpace(declared[name])); target != "" && target != "none" {
			model, err = fact.ParseID("model:" + strings.TrimPrefix(target, "model:"))
			if err != nil {
				return nil, fmt.Errorf("alias %q: %w", name, err)
			}
		}
		if other, taken := aliases[normalName(name)]; taken && other != model {
			return nil, fmt.Errorf("alias %q: another spelling of this name points to a different model", name)
		}
		aliases[normalName(name)] = model
	}
	return aliases, nil
}
