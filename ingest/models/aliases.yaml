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
Qwen3 235B A22B diff, no think, Alibaba API: qwen/qwen3-235b-a22b

# Boards and the catalogue mean different releases by these names.
deepseek-chat: none
gemini-2.5-pro-preview-03-25: none
gpt-4-turbo: none
gpt-4-turbo-2024-04-09: openai/gpt-4-turbo
