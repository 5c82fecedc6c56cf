package candidate

import (
	"slices"
	"strings"
)

// MCPServerTag marks an application that is, or ships, an MCP server.
const MCPServerTag = "deployment:mcp-server"

// TagRule gives a tag to whatever uses one of the phrases in its name, description or topics.
type TagRule struct {
	Tag     string
	Phrases []string
}

var tagRules = []TagRule{
	{"capability:code-generation", []string{
		"code generation", "coding agent", "coding assistant", "code assistant", "ai coding", "agentic coding", "codegen",
		"pair programming", "code completion", "software engineering agent", "swe agent", "writes code",
	}},
	{"capability:browsing", []string{
		"browser automation", "browser agent", "browser use", "web agent", "web browsing", "web automation", "browsing",
		"playwright", "puppeteer", "headless browser",
	}},
	{"capability:rag", []string{"rag", "retrieval augmented", "graphrag"}},
	{"capability:memory", []string{"agent memory", "long term memory", "memory layer", "persistent memory"}},
	{"capability:multi-agent", []string{"multi agent", "multiagent", "agent swarm", "agent orchestration"}},
	{"capability:research", []string{"deep research", "research agent", "research assistant"}},
	{"capability:voice", []string{"voice", "speech", "tts"}},
	{"capability:vision", []string{"computer vision", "vision language", "multimodal", "ocr", "image text to text"}},
	{"capability:computer-use", []string{"computer use", "desktop automation", "gui agent"}},
	{"capability:data-analysis", []string{"data analysis", "text to sql", "text2sql", "data analyst"}},
	{"capability:workflow-automation", []string{"workflow automation", "agentic workflow", "workflow engine"}},
	{"capability:evaluation", []string{"eval", "llm evaluation", "llm observability", "red teaming"}},
	{MCPServerTag, []string{"mcp server", "model context protocol server"}},
	{"deployment:cli", []string{"cli", "command line", "terminal"}},
	{"deployment:library", []string{"library", "sdk", "framework"}},
	{"deployment:self-hosted", []string{"self hosted", "selfhosted", "self hostable", "on premise"}},
	{"deployment:ide-extension", []string{"vscode extension", "vs code extension", "jetbrains plugin", "neovim plugin"}},
	{"deployment:browser-extension", []string{"browser extension", "chrome extension"}},
}

// TagRules lists the rules that give tags from words.
func TagRules() []TagRule { return slices.Clone(tagRules) }

// Tags lists the tags that the rules give for the words.
func (w Words) Tags() []string {
	var tags []string
	for _, rule := range tagRules {
		if _, found := w.Find(rule.Phrases); found {
			tags = append(tags, rule.Tag)
		}
	}
	return tags
}

// Tags lists the candidate's tags in order.
func (p Profile) Tags() []string {
	tags := p.words.Tags()
	if p.listed {
		tags = append(tags, MCPServerTag)
	}
	// A package can name any repository, so only the candidate's own record states its licence.
	if p.own != nil {
		if license := licenseFamily(p.own.License); license != "" {
			tags = append(tags, "license:"+license)
		}
	}
	return distinct(tags)
}

// licenseFamily drops the version where the indexes do not tell versions apart.
func licenseFamily(spdx string) string {
	spdx = strings.ToLower(strings.TrimSpace(spdx))
	family, _, _ := strings.Cut(strings.TrimPrefix(spdx, "0"), "-")
	switch {
	case strings.ContainsAny(spdx, " \n(") || len(spdx) > 40 || slices.Contains([]string{"noassertion", "other", "unknown"}, spdx):
		return ""
	case slices.Contains([]string{"mit", "bsd", "mpl", "gpl", "agpl", "lgpl"}, family):
		return family
	}
	return spdx
}
