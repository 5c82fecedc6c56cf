package models

import (
	"regexp"
	"strings"

	"assay/internal/domain/fact"
)

// agentMark ends the name of a row that measures an application. Without it, an agent that is named after its model would match the model.
const agentMark = " [agent]"

// agentDetails is what follows an agent's own name: its model, a remark or its version.
var agentDetails = regexp.MustCompile(`\s*[+(].*| x .*|[-_ ]v\d.*|[-_ ]\d+\.\d.*`)

func isAgent(boardName string) bool {
	return strings.HasSuffix(strings.TrimSpace(boardName), agentMark)
}

// agentKey is the agent's name without details. No normal name of a model equals it.
// A row such as "A + B + model" measures two agents at once, and keeps its whole name.
func agentKey(boardName string) string {
	name := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(boardName), agentMark))
	if strings.Count(name, "+") < 2 {
		name = agentDetails.ReplaceAllString(name, "")
	}
	return "agent " + strings.Join(nameParts.FindAllString(name, -1), "")
}

// addRepository believes a row's link only if the repository has the agent's name: others link to a model, a fork or a paper's code.
func (m *Matcher) addRepository(boardName string, repository fact.ID) {
	_, name, _ := strings.Cut(repository.Name(), "/")
	key := agentKey(boardName)
	if own := agentKey(name); own == key || own == key+"agent" {
		m.agents.add(key, repository)
	}
}

func (m *Matcher) findAgent(boardName string) (application fact.ID, decided bool) {
	key := agentKey(boardName)
	if application, declared := m.aliases[key]; declared {
		return application, true
	}
	return m.agents[key], m.agents[key] != ""
}
