families:
  - match: ["*"]
    all: {documents: false, output_schema: false, max_temperature: 1, tool_choices: [auto], drop_fields: [top_k]}
  - match: ["glm-4.7*", glm-5, "glm-5-*", "glm-5.[12]*"]
    all:
      vision: false
      thinking: {"on": {thinking: {type: enabled}}, "off": {thinking: {type: disabled}}}
  - match: ["glm-5.[34]*"]
    chat:
      thinking: {efforts: [low, high, max]}
    messages:
      thinking: {efforts: [low, high, max], effort_field: output_config.effort}
    responses:
      thinking: {efforts: [low, high, max], effort_field: reasoning.effort}

models:
  glm-5.4: {context_window: 1000000, max_output: 128000, price: &full {input: 1.4, cached: 0.26, output: 4.4}}
  glm-5.3: {context_window: 1000000, max_output: 131072, vision: false, price: *full}
  glm-5.3-flash: {context_window: 1000000, max_output: 128000, price: {input: 0.15, cached: 0.03, output: 0.5}}
  glm-5.2: {context_window: 1000000, max_output: 128000, price: *full}
