# The benchmarks that the built-in leaderboards publish, by the name under which their results are stored.
# The unit and the direction are those of the stored result. The categories are model-labelled.

# Coding
aider_polyglot: {title: Aider Polyglot, unit: percent, direction: higher, category: coding}
cad_eval: {title: CadEval, unit: fraction, direction: higher, category: coding}
gso: {title: GSO, unit: fraction, direction: higher, category: coding}
livecodebench: {title: LiveCodeBench, unit: fraction, direction: higher, category: coding}
scicode: {title: SciCode, unit: fraction, direction: higher, category: coding}
swe_bench_bash: {title: "SWE-bench Verified, bash only", unit: fraction, direction: higher, category: coding}
swe_bench_verified: {title: SWE-bench Verified, unit: fraction, direction: higher, category: coding}
swe_bench_full_agents: {title: "SWE-bench, agents", unit: fraction, direction: higher, category: coding}
swe_bench_lite_agents: {title: "SWE-bench Lite, agents", unit: fraction, direction: higher, category: coding}
swe_bench_multimodal_agents: {title: "SWE-bench Multimodal, agents", unit: fraction, direction: higher, category: coding}
swe_bench_verified_agents: {title: "SWE-bench Verified, agents", unit: fraction, direction: higher, category: coding}
terminalbench: {title: Terminal-Bench, unit: fraction, direction: higher, category: coding}
terminalbench_hard: {title: Terminal-Bench Hard, unit: fraction, direction: higher, category: coding}
webdev_arena: {title: WebDev Arena, unit: rating, direction: higher, category: coding}
weirdml: {title: WeirdML, unit: fraction, direction: higher, category: coding}

# Mathematics
aime: {title: AIME 2024, unit: fraction, direction: higher, category: math}
aime_25: {title: AIME 2025, unit: fraction, direction: higher, category: math}
frontiermath: {title: FrontierMath, unit: fraction, direction: higher, category: math}
frontiermath_tier_4: {title: FrontierMath Tier 4, unit: fraction, direction: higher, category: math}
gsm8k: {title: GSM8K, unit: fraction, direction: higher, category: math}
math_500: {title: MATH-500, unit: fraction, direction: higher, category: math}
math_level_5: {title: MATH Level 5, unit: fraction, direction: higher, category: math}
otis_mock_aime_2024_2025: {title: OTIS Mock AIME 2024–2025, unit: fraction, direction: higher, category: math}

# Reasoning
adversarial_nli: {title: Adversarial NLI, unit: fraction, direction: higher, category: reasoning}
arc_agi: {title: ARC-AGI-1, unit: fraction, direction: higher, category: reasoning}
arc_agi_2: {title: ARC-AGI-2, unit: fraction, direction: higher, category: reasoning}
bbh: {title: BIG-Bench Hard, unit: fraction, direction: higher, category: reasoning}
bool_q: {title: BoolQ, unit: fraction, direction: higher, category: reasoning}
btf3: {title: Bench to the Future 3, unit: 1 less the error, direction: higher, category: reasoning}
chess_puzzles: {title: Chess Puzzles, unit: fraction, direction: higher, category: reasoning}
common_sense_qa_2: {title: CommonsenseQA 2.0, unit: fraction, direction: higher, category: reasoning}
critpt: {title: CritPt, unit: fraction, direction: higher, category: reasoning}
fictionlivebench: {title: "Fiction.LiveBench, 120k tokens", unit: fraction, direction: higher, category: reasoning}
hella_swag: {title: HellaSwag, unit: fraction, direction: higher, category: reasoning}
lambada: {title: LAMBADA, unit: fraction, direction: higher, category: reasoning}
lcr: {title: Long Context Reasoning, unit: fraction, direction: higher, category: reasoning}
live_bench: {title: LiveBench, unit: percent, direction: higher, category: reasoning}
live_bench_2024_06_24: {title: LiveBench 2024-06-24, unit: percent, direction: higher, category: reasoning}
live_bench_2024_07_26: {title: LiveBench 2024-07-26, unit: percent, direction: higher, category: reasoning}
live_bench_2024_08_31: {title: LiveBench 2024-08-31, unit: percent, direction: higher, category: reasoning}
live_bench_2025_04_02: {title: LiveBench 2025-04-02, unit: percent, direction: higher, category: reasoning}
live_bench_2025_04_25: {title: LiveBench 2025-04-25, unit: percent, direction: higher, category: reasoning}
live_bench_2025_05_30: {title: LiveBench 2025-05-30, unit: percent, direction: higher, category: reasoning}
live_bench_2025_11_25: {title: LiveBench 2025-11-25, unit: percent, direction: higher, category: reasoning}
live_bench_2025_12_23: {title: LiveBench 2025-12-23, unit: percent, direction: higher, category: reasoning}
live_bench_2026_01_08: {title: LiveBench 2026-01-08, unit: percent, direction: higher, category: reasoning}
live_bench_2026_06_25: {title: LiveBench 2026-06-25, unit: percent, direction: higher, category: reasoning}
piqa: {title: PIQA, unit: fraction, direction: higher, category: reasoning}
simplebench: {title: SimpleBench, unit: fraction, direction: higher, category: reasoning}
superglue: {title: SuperGLUE, unit: fraction, direction: higher, category: reasoning}
wino_grande: {title: WinoGrande, unit: fraction, direction: higher, category: reasoning}

# Knowledge
arc_ai2: {title: AI2 Reasoning Challenge, unit: fraction, direction: higher, category: knowledge}
gpqa_diamond: {title: GPQA Diamond, unit: fraction, direction: higher, category: knowledge}
hle: {title: Humanity's Last Exam, unit: fraction, direction: higher, category: knowledge}
mmlu: {title: MMLU, unit: fraction, direction: higher, category: knowledge}
mmlu_pro: {title: MMLU-Pro, unit: fraction, direction: higher, category: knowledge}
open_book_qa: {title: OpenBookQA, unit: fraction, direction: higher, category: knowledge}
simpleqa_verified: {title: SimpleQA Verified, unit: fraction, direction: higher, category: knowledge}
trivia_qa: {title: TriviaQA, unit: fraction, direction: higher, category: knowledge}

# Agents
apex_agents: {title: APEX-Agents, unit: fraction, direction: higher, category: agentic}
balrog: {title: BALROG, unit: fraction, direction: higher, category: agentic}
cybench: {title: Cybench, unit: fraction, direction: higher, category: agentic}
deepresearchbench: {title: Deep Research Bench, unit: fraction, direction: higher, category: agentic}
gdpval: {title: GDPval, unit: fraction, direction: higher, category: agentic}
metr_time_horizons: {title: METR Time Horizon, unit: minutes, direction: higher, category: agentic}
os_world: {title: OSWorld, unit: percent, direction: higher, category: agentic}
posttrainbench: {title: PostTrainBench, unit: fraction, direction: higher, category: agentic}
tau2: {title: τ²-Bench, unit: fraction, direction: higher, category: agentic}
the_agent_company: {title: TheAgentCompany, unit: fraction, direction: higher, category: agentic}

# Images and video
geobench: {title: GeoBench, unit: points, direction: higher, category: multimodal}
science_qa: {title: ScienceQA, unit: fraction, direction: higher, category: multimodal}
video_mme: {title: Video-MME, unit: fraction, direction: higher, category: multimodal}
vpct: {title: Visual Physics Comprehension Test, unit: fraction, direction: higher, category: multimodal}

# Writing
ifbench: {title: IFBench, unit: fraction, direction: higher, category: writing}
lech_mazur_writing: {title: Lech Mazur's Creative Writing, unit: points, direction: higher, category: writing}

# People's votes
lmarena_text: {title: LMArena Text, unit: rating, direction: higher, category: preference}
