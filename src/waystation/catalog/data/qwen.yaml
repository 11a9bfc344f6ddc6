families:
  - match: ["*"]
    all: {documents: false, max_temperature: 1.99}
    chat:
      extra_body: {parallel_tool_calls: true} # off unless it is sent, where clients take it to be on
      tool_choices: [auto, none, named]
      thinking: {"on": {enable_thinking: true}, "off": {enable_thinking: false}}
    messages:
      thinking: &messages {"on": {thinking: {type: enabled}}, "off": {thinking: {type: disabled}}}
    responses:
      tool_choices: [auto, none, named]
      thinking: {"on": {enable_thinking: true}, "off": {enable_thinking: false}}
  - match: ["qwen3.8-max*"]
    chat:
      thinking: &graded {"on": {enable_thinking: true}, "off": {enable_thinking: false}, efforts: [low, medium, xhigh]}
    messages:
      thinking: {<<: *messages, efforts: [low, medium, xhigh], effort_field: output_config.effort}
    responses:
      thinking: {<<: *graded, effort_field: reasoning.effort}
  - match: ["qwen4*"]
    all: {output_schema: false}
    chat:
      thinking: {"off": {reasoning_effort: none}, efforts: [low, high, xhigh]}
    messages:
      thinking: {<<: *messages, efforts: [low, high, xhigh], effort_field: output_config.effort}
    responses:
      thinking: {"off": {reasoning: {effort: none}}, efforts: [low, high, xhigh], effort_field: reasoning.effort}

# The window given is the limit on input, which is the one that a long conversation meets.
models:
  qwen4-max: {context_window: 991808, max_output: 131072, price: {input: 1.5, cached: 0.075, output: 4.5}}
  qwen3.8-max: {context_window: 991808, max_output: 131072, price: {input: 2, cached: 0.25, output: 6}}
  qwen3.8-flash: {context_window: 991808, max_output: 131072, price: {input: 0.15, cached: 0.016, output: 0.47}}
  qwen3.7-plus:
    context_window: 991808
    max_output: 131072
    price: {input: 0.4, output: 1.6, tiers: [{above: 256000, input: 1.2, output: 4.8}]}

retired:
  qwen3-coder-plus*: qwen3.7-plus
