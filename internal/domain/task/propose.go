package task

// maxObjectWords bounds the noun phrase after a verb; a longer one is too particular to be a task.
const maxObjectWords = 3

// actionsIn reduces a text to its verbs and their objects: "Generate short limericks from text" gives generate-limerick.
func actionsIn(words []word) []string {
	var actions []string
	for i, verb := range words {
		if !verb.is(actionVerb) {
			continue
		}
		if object := objectOf(words[i+1:]); IsID(string(object)) {
			actions = append(actions, string(verb.text)+"-"+string(object))
		}
	}
	return actions
}

func objectOf(words []word) []byte {
	for len(words) > 0 && words[0].is(determiner) {
		words = words[1:]
	}
	end := 0
	for end < len(words) && end <= maxObjectWords && !words[end].is(connective) {
		end++
	}
	if end == 0 || end > maxObjectWords || words[end-1].is(vagueObject|actionVerb) {
		return nil
	}
	return words[end-1].text
}
