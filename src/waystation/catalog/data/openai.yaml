families:
  - match: ["*"]
    chat: {max_tokens_field: max_completion_tokens, max_tools: 128, reasoning_replay: never, late_system: system}
    responses: {native_tools: true, late_system: system}
  - match: ["gpt-[56]*", "o[134]*"]
    all: {drop_fields: [temperature, top_p, top_k, stop]}
    chat:
      thinking: {efforts: [low, medium, high], forced_tool: true}
    responses:
      thinking: {efforts: [low, medium, high], effort_field: reasoning.effort, forced_tool: true}
  - match: ["gpt-6*"]
    chat:
      thinking: &chat {efforts: [low, medium, high, xhigh, max], forced_tool: true}
    responses:
      thinking: &responses {<<: *chat, effort_field: reasoning.effort}
  - match: ["gpt-6*-luna", "gpt-6*-terra"]
    chat:
      thinking: {<<: *chat, "off": {reasoning_effort: none}}
    responses:
      thinking: {<<: *responses, "off": {reasoning: {effort: none}}}

# The window given is the limit on input, which is the one that a long conversation meets.
models:
  gpt-6.3-astra: {context_window: 922000, max_output: 128000, price: {input: 8, cached: 0.4, output: 40}}
  gpt-6.2-sol: {context_window: 922000, max_output: 128000, price: {input: 2, cached: 0.1, output: 10}}
  gpt-6.1-sol:
    context_window: 922000
    max_output: 128000
    price: {input: 2, cached: 0.1, output: 10, tiers: [{above: 272000, input: 4, cached: 0.2, output: 15}]}
  gpt-6.1-terra: {context_window: 922000, max_output: 128000, price: {input: 1, cached: 0.05, output: 5}}
  gpt-6-luna: {context_window: 922000, max_output: 128000, price: {input: 0.1, cached: 0.01, output: 0.5}}

tools_need:
  gpt-6.1-sol: responses
