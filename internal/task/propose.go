package task

import "strings"

// maxObjectWords bounds the noun phrase after a verb; a longer one is too particular to be a task.
const maxObjectWords = 3

var (
	actionVerbs = wordSet(`analyze book build calculate classify compare compress convert create deploy detect download edit
		execute extract fetch forecast generate manage monitor play publish render resize scan schedule scrape search send
		sign summarize track upload validate verify`)
	// Words that come before an object without being one.
	determiners = wordSet(`a an the your any all multiple new`)
	// Words that end an object.
	connectives = wordSet(`. and or for from with in into on to by of at via using across through that which as over based directly`)
	// Objects that say nothing of what is done.
	vagueObjects = wordSet(`data information content tool server mcp api it them result detail resource service capability
		agent assistant ai item thing everything engine llm`)
)

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(text) {
		set[singular(word)] = true
	}
	return set
}

// actionsIn reduces a text to its verbs and their objects: "Generate sharp images from text" gives generate-image.
func actionsIn(words []string) []string {
	var actions []string
	for i, verb := range words {
		if !actionVerbs[verb] {
			continue
		}
		if object := objectOf(words[i+1:]); object != "" && IsID(object) {
			actions = append(actions, verb+"-"+object)
		}
	}
	return actions
}

func objectOf(words []string) string {
	for len(words) > 0 && determiners[words[0]] {
		words = words[1:]
	}
	end := 0
	for end < len(words) && end <= maxObjectWords && !connectives[words[end]] {
		end++
	}
	if end == 0 || end > maxObjectWords || vagueObjects[words[end-1]] || actionVerbs[words[end-1]] {
		return ""
	}
	return words[end-1]
}
