# A leaderboard's name for a model, and the catalogue's id for it. Case, separators and efforts do not matter.

# The vendor's API name differs from the catalogue's.
amazon.nova-lite-v1:0: amazon/nova-lite-v1
amazon.nova-micro-v1:0: amazon/nova-micro-v1
amazon.nova-pro-v1:0: amazon/nova-pro-v1
c4ai-command-r-08-2024: cohere/command-r-08-2024
c4ai-command-r-plus-08-2024: cohere/command-r-plus-08-2024
gpt-4-0125-preview: openai/gpt-4-turbo-preview
gpt-4-0613: openai/gpt-4
gpt-3.5-turbo-0125: openai/gpt-3.5-turbo
kimi-k2-0711-preview: moonshotai/kimi-k2
mistral-large-2402: mistralai/mistral-large
mistral-medium-2505: mistralai/mistral-medium-3
mistral-medium-2508: mistralai/mistral-medium-3.1
mistral-small-2501: mistralai/mistral-small-24b-instruct-2501
mistral-small-2503: mistralai/mistral-small-3.1-24b-instruct
open-mistral-nemo-2407: mistralai/mistral-nemo
open-mixtral-8x22b: mistralai/mixtral-8x22b-instruct
DeepSeek Chat V3 (prev): deepseek/deepseek-chat
arcee-trinity-large-preview: arcee-ai/trinity-large-preview
gemini-2.0-flash: google/gemini-2.0-flash-001
gemini-2.0-flash-lite: google/gemini-2.0-flash-lite-001
gemini-2.5-pro-06-05: google/gemini-2.5-pro-preview
gemini-2.5-pro-2025-05-06: google/gemini-2.5-pro-preview-05-06
gpt-5.3-instant: openai/gpt-5.3-chat
llama-4-maverick-instruct: meta-llama/llama-4-maverick
llama-4-scout-instruct: meta-llama/llama-4-scout
parasail-qwen3-235b-a22b-instruct-2507: qwen/qwen3-235b-a22b-2507
Qwen3 235B A22B diff, no think, Alibaba API: qwen/qwen3-235b-a22b

# The same model, with thinking turned on, served faster or tested shortly before its release.
deepseek-v3.1-thinking: deepseek/deepseek-chat-v3.1
deepseek-v3.2-exp-thinking: deepseek/deepseek-v3.2-exp
deepseek-v3.2-reasoner: deepseek/deepseek-v3.2
deepseek-v3.2-thinking: deepseek/deepseek-v3.2
gpt-5.5-pre-release: openai/gpt-5.5
gpt-5.5-pro-pre-release: openai/gpt-5.5-pro
kimi-k2-thinking-turbo: moonshotai/kimi-k2-thinking
kimi-k2.5-thinking: moonshotai/kimi-k2.5
kimi-k2.6-thinking: moonshotai/kimi-k2.6
qwen3-32b-thinking: qwen/qwen3-32b

# Agents on SWE-bench whose rows link to a website, or to their repository under an old name.
AgentScope: github:agentscope-ai/agentscope
Aider: github:aider-ai/aider
AutoCodeRover: github:autocoderoversg/auto-code-rover
Lingxi: github:lingxi-agent/lingxi
mini-SWE-agent: github:swe-agent/mini-swe-agent
OpenHands: github:openhands/openhands
Refact.ai Agent: github:smallcloudai/refact
SWE-agent: github:swe-agent/swe-agent
SWE-agent JavaScript: github:swe-agent/swe-agent
SWE-agent Multimodal: github:swe-agent/swe-agent

# Boards and the catalogue mean different releases by these names.
deepseek-chat: none
gemini-2.5-pro-preview-03-25: none
gpt-4-turbo: none
gpt-4-turbo-2024-04-09: openai/gpt-4-turbo
