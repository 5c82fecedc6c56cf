package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Lines has the line of each key that has a value, by a path such as alerts[0].webhook.url.
type Lines map[string]int

// ReadWithLines is Read, and also tells where each key stands.
func ReadWithLines[T any](path string) (value T, lines Lines, err error) {
	text, err := readFile(path)
	if err != nil {
		return value, nil, err
	}
	if err := decode(text, &value); err != nil {
		return value, nil, explain(err, path)
	}
	root, err := parse(text)
	lines = Lines{}
	if err == nil {
		lines.add("", root.Content[0])
	}
	return value, lines, err
}

// add does not follow an alias, whose keys are found by the line of the alias itself.
func (l Lines) add(path string, node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			place := path + "[" + strconv.Itoa(i) + "]"
			l[place] = item.Line
			l.add(place, item)
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[1].ShortTag() != "!!null" {
			place := strings.TrimPrefix(path+"."+pair[0].Value, ".")
			l[place] = pair[0].Line
			l.add(place, pair[1])
		}
	}
}

// Nearest is the line of a key, or else of the closest one that holds it. It is 0 if the file has none.
func (l Lines) Nearest(path string) int {
	for l[path] == 0 && path != "" {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return l[path]
}
