package models

import (
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// retiredBy is the date of a list of OpenRouter's that has none of the retired models.
var retiredBy = time.Date(2026, time.May, 18, 0, 0, 0, 0, time.UTC)

type retiredModel struct {
	name       string
	boardNames string // parted by spaces
}

// retiredModels are on the leaderboards and no longer in the catalogue. A past ranking without them would lack its leaders.
var retiredModels = map[fact.ID]retiredModel{
	"model:01-ai/yi-34b-chat":                          {"01.AI: Yi 34B Chat", "yi-34b-chat"},
	"model:anthropic/claude-2.0":                       {"Anthropic: Claude 2.0", "claude-2.0"},
	"model:anthropic/claude-2.1":                       {"Anthropic: Claude 2.1", "claude-2.1"},
	"model:anthropic/claude-3-opus":                    {"Anthropic: Claude 3 Opus", "claude-3-opus-20240229"},
	"model:anthropic/claude-3-sonnet":                  {"Anthropic: Claude 3 Sonnet", "claude-3-sonnet-20240229"},
	"model:anthropic/claude-3.5-sonnet":                {"Anthropic: Claude 3.5 Sonnet", "claude-3-5-sonnet-20241022"},
	"model:anthropic/claude-3.5-sonnet-20240620":       {"Anthropic: Claude 3.5 Sonnet (2024-06-20)", "claude-3-5-sonnet-20240620"},
	"model:anthropic/claude-3.7-sonnet":                {"Anthropic: Claude 3.7 Sonnet", "claude-3-7-sonnet-20250219 claude-3.7-sonnet"},
	"model:databricks/dbrx-instruct":                   {"Databricks: DBRX Instruct", "dbrx-instruct"},
	"model:deepseek/deepseek-r1-distill-qwen-14b":      {"DeepSeek: R1 Distill Qwen 14B", "deepseek-r1-distill-qwen-14b"},
	"model:google/gemini-2.0-flash-exp":                {"Google: Gemini 2.0 Flash Experimental", "gemini-2.0-flash-exp"},
	"model:google/gemini-2.0-flash-thinking-exp":       {"Google: Gemini 2.0 Flash Thinking Experimental 01-21", "gemini-2.0-flash-thinking-exp-01-21"},
	"model:google/gemini-2.0-pro-exp-02-05":            {"Google: Gemini 2.0 Pro Experimental", "gemini-2.0-pro-exp-02-05"},
	"model:google/gemini-2.5-flash-lite-preview-06-17": {"Google: Gemini 2.5 Flash Lite Preview 06-17", "gemini-2.5-flash-lite-preview-06-17 gemini-2.5-flash-lite-preview-06-17-thinking"},
	"model:google/gemini-2.5-flash-preview":            {"Google: Gemini 2.5 Flash Preview 04-17", "gemini-2.5-flash-preview-04-17 gemini-2.5-flash-2025-04-17"},
	"model:google/gemini-2.5-flash-preview-05-20":      {"Google: Gemini 2.5 Flash Preview 05-20", "gemini-2.5-flash-preview-05-20"},
	"model:google/gemini-2.5-flash-preview-09-2025":    {"Google: Gemini 2.5 Flash Preview 09-2025", "gemini-2.5-flash-preview-09-2025"},
	"model:google/gemini-2.5-pro-exp-03-25":            {"Google: Gemini 2.5 Pro Experimental", "gemini-2.5-pro-exp-03-25"},
	"model:google/gemini-3-pro-preview":                {"Google: Gemini 3 Pro Preview", "gemini-3-pro-preview gemini-3-pro-preview-11-2025 gemini-3-pro-preview-2025-11-18 gemini-3-pro"},
	"model:google/gemini-exp-1206":                     {"Google: Gemini Experimental 1206", "gemini-exp-1206"},
	"model:google/gemini-flash-1.5":                    {"Google: Gemini 1.5 Flash (002)", "gemini-1.5-flash-002"},
	"model:google/gemini-flash-1.5-8b":                 {"Google: Gemini 1.5 Flash 8B", "gemini-1.5-flash-8b-001"},
	"model:google/gemini-pro-1.5":                      {"Google: Gemini 1.5 Pro (002)", "gemini-1.5-pro-002"},
	"model:google/gemma-2-9b-it":                       {"Google: Gemma 2 9B", "gemma-2-9b-it"},
	"model:meta-llama/llama-2-13b-chat":                {"Meta: Llama 2 13B Chat", "llama-2-13b-chat"},
	"model:meta-llama/llama-2-70b-chat":                {"Meta: Llama 2 70B Chat", "llama-2-70b-chat llama-2-70b-chat-hf"},
	"model:meta-llama/llama-3.1-405b":                  {"Meta: Llama 3.1 405B (base)", "llama-3.1-405b"},
	"model:meta-llama/llama-3.1-405b-instruct":         {"Meta: Llama 3.1 405B Instruct", "llama-3.1-405b-instruct"},
	"model:meta-llama/llama-3.2-90b-vision-instruct":   {"Meta: Llama 3.2 90B Vision Instruct", "llama-3.2-90b-vision-instruct"},
	"model:microsoft/phi-3-medium-128k-instruct":       {"Microsoft: Phi-3 Medium 128K Instruct", "phi-3-medium-128k-instruct"},
	"model:microsoft/phi-3.5-mini-128k-instruct":       {"Microsoft: Phi-3.5 Mini Instruct", "phi-3.5-mini-instruct"},
	"model:mistralai/codestral-2501":                   {"Mistral: Codestral 2501", "codestral-2501 codestral-25.01"},
	"model:mistralai/magistral-medium-2506":            {"Mistral: Magistral Medium 2506", "magistral-medium-2506"},
	"model:mistralai/magistral-small-2506":             {"Mistral: Magistral Small 2506", "magistral-small-2506"},
	"model:mistralai/ministral-3b":                     {"Mistral: Ministral 3B (2410)", "ministral-3b-2410"},
	"model:mistralai/ministral-8b":                     {"Mistral: Ministral 8B (2410)", "ministral-8b-2410"},
	"model:mistralai/mistral-7b-instruct-v0.2":         {"Mistral: Mistral 7B Instruct v0.2", "mistral-7b-instruct-v0.2"},
	"model:mistralai/mistral-7b-instruct-v0.3":         {"Mistral: Mistral 7B Instruct v0.3", "mistral-7b-instruct-v0.3"},
	"model:mistralai/mixtral-8x7b-instruct":            {"Mistral: Mixtral 8x7B Instruct", "mixtral-8x7b-instruct-v0.1 open-mixtral-8x7b"},
	"model:openai/codex-mini":                          {"OpenAI: Codex Mini", "codex-mini-2025-05-16"},
	"model:openai/gpt-3.5-turbo-1106":                  {"OpenAI: GPT-3.5 Turbo (1106)", "gpt-3.5-turbo-1106"},
	"model:openai/gpt-4.5-preview":                     {"OpenAI: GPT-4.5 Preview", "gpt-4.5-preview gpt-4.5-preview-2025-02-27"},
	"model:openai/o1-mini":                             {"OpenAI: o1-mini", "o1-mini o1-mini-2024-09-12"},
	"model:openai/o1-preview":                          {"OpenAI: o1-preview", "o1-preview o1-preview-2024-09-12"},
	"model:qwen/qwen-2-72b-instruct":                   {"Qwen: Qwen2 72B Instruct", "qwen2-72b-instruct"},
	"model:qwen/qwen-max":                              {"Qwen: Qwen2.5-Max", "qwen-max-2025-01-25 qwen2.5-max"},
	"model:qwen/qwen-turbo":                            {"Qwen: Qwen-Turbo", "qwen-turbo-2024-11-01"},
	"model:qwen/qwq-32b":                               {"Qwen: QwQ 32B", "qwq-32b"},
	"model:qwen/qwq-32b-preview":                       {"Qwen: QwQ 32B Preview", "qwq-32b-preview"},
	"model:x-ai/grok-2-1212":                           {"xAI: Grok 2 1212", "grok-2-1212"},
	"model:x-ai/grok-3":                                {"xAI: Grok 3", "grok-3"},
	"model:x-ai/grok-3-beta":                           {"xAI: Grok 3 Beta", "grok-3-beta"},
	"model:x-ai/grok-3-mini":                           {"xAI: Grok 3 Mini", "grok-3-mini"},
	"model:x-ai/grok-3-mini-beta":                      {"xAI: Grok 3 Mini Beta", "grok-3-mini-beta"},
	"model:x-ai/grok-4":                                {"xAI: Grok 4", "grok-4 grok-4-0709"},
	"model:x-ai/grok-4-fast":                           {"xAI: Grok 4 Fast", "grok-4-fast grok-4-fast-reasoning"},
	"model:x-ai/grok-4.1-fast":                         {"xAI: Grok 4.1 Fast", "grok-4-1-fast grok-4-1-fast-reasoning"},
	"model:x-ai/grok-code-fast-1":                      {"xAI: Grok Code Fast 1", "grok-code-fast-1 grok-code-fast-1-0825"},
}

func retiredNames() nameTable {
	names := nameTable{}
	for id, model := range retiredModels {
		for name := range strings.FieldsSeq(model.boardNames) {
			names.add(normalName(name), id)
		}
	}
	return names
}

// retiredListings describes the retired models that have results and no listing: active from their first result, and then deprecated.
func (m *Matcher) retiredListings(results []fact.BenchmarkResult) []fact.Listing {
	first := map[fact.ID]time.Time{}
	for _, result := range results {
		_, retired := retiredModels[result.Entity]
		if at, seen := first[result.Entity]; retired && !m.listed[result.Entity] && (!seen || result.At.Before(at)) {
			first[result.Entity] = result.At
		}
	}
	var listings []fact.Listing
	for id, at := range first {
		listing := fact.Listing{Entity: id, At: at, Source: fact.SourceOpenRouter, Name: retiredModels[id].name, Status: fact.Active}
		if at.Before(retiredBy) {
			listings = append(listings, listing)
		}
		listing.At, listing.Status = retiredBy, fact.Deprecated
		listings = append(listings, listing)
	}
	return listings
}
