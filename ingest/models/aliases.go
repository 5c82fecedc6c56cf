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

// Aliases maps a board's name, in normal form, to its model or application, or to "" if it must match none.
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
		key, entity, err := parseAlias(name, declared[name])
		if err != nil {
			return nil, fmt.Errorf("alias %q: %w", name, err)
		}
		if other, taken := aliases[key]; taken && other != entity {
			return nil, fmt.Errorf("alias %q: another spelling of this name points to a different model", name)
		}
		aliases[key] = entity
	}
	return aliases, nil
}

// parseAlias takes the name for an agent's if it is marked so, or if its target is an application.
func parseAlias(name, target string) (key string, entity fact.ID, err error) {
	target = strings.ToLower(strings.TrimSpace(target))
	application, notID := fact.ParseID(target)
	none := target == "" || target == "none"
	switch {
	case notID == nil && application.Kind() == fact.Application:
		return agentKey(name), application, nil
	case isAgent(name) && none:
		return agentKey(name), "", nil
	case isAgent(name):
		return "", "", errors.New("an agent needs an application's id, such as github:owner/repo or app:slug")
	case none:
		return normalName(name), "", nil
	}
	entity, err = fact.ParseID("model:" + routing.ReplaceAllString(strings.TrimPrefix(target, "model:"), ""))
	return normalName(name), entity, err
}
