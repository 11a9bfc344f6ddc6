families:
  - match: ["*"]
    messages: {native_tools: true, billing_line: true, auto_cache: true, max_temperature: 1}
  - match: ["claude-*-5-*"]
    messages:
      late_system: system
      drop_fields: [temperature, top_p, top_k]
      tool_choices: [auto, none]
      thinking: &adaptive
        "on": {thinking: {type: adaptive}}
        efforts: [low, medium, high, max]
        effort_field: output_config.effort
  - match: ["claude-haiku-5-*"]
    messages:
      tool_choices: [auto, none, required, named]
      thinking: {<<: *adaptive, "off": {thinking: {type: disabled}}}

# A write to the five-minute cache is taken to cost 1.25 times the input rate, as on earlier models.
models:
  claude-fable-5-2:
    {context_window: 1000000, max_output: 128000, price: {input: 8, cached: 0.2, cache_write: 10, output: 40}}
  claude-opus-5-5:
    {context_window: 1000000, max_output: 128000, price: {input: 4, cached: 0.2, cache_write: 5, output: 20}}
  claude-sonnet-5-5:
    {context_window: 1000000, max_output: 128000, price: {input: 2, cached: 0.1, cache_write: 2.5, output: 10}}
  claude-haiku-5-5:
    {context_window: 1000000, max_output: 128000, price: {input: 0.1, cached: 0.01, cache_write: 0.125, output: 0.5}}
