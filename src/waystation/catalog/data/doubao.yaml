families:
  - match: ["*"]
    all: {documents: false, max_temperature: 2}
    chat:
      thinking: &switch
        "on": {thinking: {type: enabled}}
        "off": {thinking: {type: disabled}}
        efforts: [low, medium, high]
    messages:
      thinking: {<<: *switch, effort_field: output_config.effort}
    responses:
      thinking: {<<: *switch, effort_field: reasoning.effort}

# Prices are converted from yuan.
models:
  doubao-seed-2-1-pro-260915:
    {context_window: 1024000, max_output: 256000, price: {input: 0.86, cached: 0.17, output: 4.31}}
  doubao-seed-2-1-lite-260915:
    {context_window: 1024000, max_output: 256000, price: {input: 0.115, cached: 0.023, output: 0.39}}
  doubao-seed-2-1-turbo-260628:
    {context_window: 256000, max_output: 256000, price: {input: 0.43, cached: 0.086, output: 2.16}}
  ark-code-latest: {context_window: 256000}
