package publishers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/platform/yamlfile"
)

// apiDescription is the part of OpenAPI 3 and Swagger 2 that is read. No $ref is followed, so nothing else is fetched.
type apiDescription struct {
	OpenAPI, Swagger string
	Info             struct{ Title, Summary, Description, Version string }
	Security         *requirements
	Paths            map[string]pathItem
}

type pathItem struct{ Get, Post, Put, Patch, Delete *operation }

// UnmarshalYAML passes over the extensions that may stand among the paths.
func (p *pathItem) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	type plain pathItem
	return node.Decode((*plain)(p))
}

type operation struct {
	ID                   string `yaml:"operationId"`
	Summary, Description string
	Security             *requirements
}

// requirements are alternatives, of which an empty one lets anyone in.
type requirements []map[string][]string

func (r requirements) open() bool {
	return len(r) == 0 || slices.ContainsFunc(r, func(schemes map[string][]string) bool { return len(schemes) == 0 })
}

func readOpenAPI(body []byte, contentType string) (fact.Documentation, error) {
	api, err := decodeAPI(body, contentType)
	if err != nil {
		return fact.Documentation{}, fmt.Errorf("the API description is not valid: %w", err)
	}
	if api.OpenAPI == "" && api.Swagger == "" {
		return fact.Documentation{}, errors.New("the file has no openapi or swagger field")
	}
	d := fact.Documentation{Title: api.Info.Title, Summary: cmp.Or(api.Info.Summary, api.Info.Description), Version: api.Info.Version}
	for _, path := range slices.Sorted(maps.Keys(api.Paths)) {
		item := api.Paths[path]
		for i, op := range []*operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			route := []string{"GET", "POST", "PUT", "PATCH", "DELETE"}[i] + " " + path
			d.Actions = append(d.Actions, fact.Action{Name: cmp.Or(op.ID, route), Description: strings.TrimSpace(cmp.Or(op.Summary, op.Description))})
			if needs := cmp.Or(op.Security, api.Security); needs != nil {
				d.SignIn = new(!needs.open() || d.SignIn != nil && *d.SignIn)
			}
		}
	}
	return d, nil
}

// decodeAPI takes JSON through a node, since some JSON, such as an escaped slash or emoji, is not YAML to the parser.
func decodeAPI(body []byte, contentType string) (apiDescription, error) {
	body, err := page.Plain(body, contentType)
	if err != nil {
		return apiDescription{}, err
	}
	var value struct {
		OpenAPI, Swagger, Info, Security, Paths any
	}
	if json.Unmarshal(body, &value) != nil {
		return yamlfile.Lenient[apiDescription](body)
	}
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		return apiDescription{}, err
	}
	return yamlfile.FromNode[apiDescription](&node)
}
