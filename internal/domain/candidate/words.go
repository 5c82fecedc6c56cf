package candidate

import (
	"strings"
	"unicode"
)

// Words is text cut into lower-case words, so that vocabulary never matches part of one.
type Words string

// WordsOf reads several texts. No phrase matches across two of them.
func WordsOf(texts ...string) Words {
	var joined strings.Builder
	for _, text := range texts {
		words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
			// Chinese and Japanese put no space around a Latin word.
			return !unicode.Is(unicode.Latin, r) && !unicode.IsDigit(r)
		})
		joined.WriteString(" " + strings.Join(words, " ") + " |")
	}
	return Words(joined.String())
}

// Find gives the first of the phrases that is there, in the singular or with a plural s.
// A phrase is lower-case words with one space between them.
func (w Words) Find(phrases []string) (string, bool) {
	for _, phrase := range phrases {
		if w.has(phrase) {
			return phrase, true
		}
	}
	return "", false
}

func (w Words) has(phrase string) bool {
	text := string(w)
	for from := 0; ; from++ {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			return false
		}
		from += i
		if rest := text[from+len(phrase):]; text[from-1] == ' ' && strings.HasPrefix(strings.TrimPrefix(rest, "s"), " ") {
			return true
		}
	}
}

var llmVocabulary = []string{
	"llm", "large language model", "language model", "text generation", "generative ai", "openai", "chatgpt", "gpt", "gpt4", "gpt5",
	"anthropic", "claude", "gemini", "genai", "gemma", "llama", "llama3", "mistral", "mistralai", "deepseek", "qwen", "qwen2", "qwen3",
	"cohere", "groq", "grok", "ollama", "vllm", "openrouter", "litellm", "langchain", "langgraph", "llamaindex", "autogen", "crewai",
	"dspy", "smolagents", "semantic kernel", "pydantic ai", "ai sdk", "copilot", "model context protocol", "modelcontextprotocol",
}

var agentVocabulary = []string{
	"agent", "agentic", "multiagent", "autonomous", "tool use", "tool calling", "function calling", "orchestration",
	"orchestrator", "mcp", "model context protocol", "computer use", "ai assistant", "coding assistant",
}

// NamesLLM tells whether the texts name a language model, a vendor or a framework.
func NamesLLM(texts ...string) bool {
	_, found := WordsOf(texts...).Find(llmVocabulary)
	return found
}

// Relevant tells whether the texts use any of the vocabulary. Sources that cannot search use it to pick their matches.
func Relevant(texts ...string) bool {
	_, agent := WordsOf(texts...).Find(agentVocabulary)
	return agent || NamesLLM(texts...)
}
