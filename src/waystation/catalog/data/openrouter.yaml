families:
  # Some hosted models refuse to stop thinking, so "off" is left to mean the lowest effort.
  - match: ["*"]
    chat:
      reasoning_field: reasoning
      thinking: &switch {efforts: [low, medium, high], effort_field: reasoning.effort}
  - match: ["deepseek/*"]
    chat:
      thinking: {<<: *switch, "off": {reasoning: {enabled: false}}}

# The price depends on the host that OpenRouter picks, so none is listed.
models:
  deepseek/deepseek-v4-pro: {context_window: 1000000, max_output: 384000, vision: false}
