families:
  - match: ["*"]
    all: {documents: false, output_schema: false, max_temperature: 2, reasoning_replay: required}
    chat:
      thinking:
        "on": {thinking: {type: enabled}}
        "off": {thinking: {type: disabled}}
        efforts: [low, high, max]
    messages:
      thinking:
        "on": {thinking: {type: enabled}}
        "off": {thinking: {type: disabled}}
        efforts: [low, high, max]
        effort_field: output_config.effort
    responses:
      thinking:
        "off": {reasoning: {effort: none}}
        efforts: [low, high, max]
        effort_field: reasoning.effort
  - match: [deepseek-chat, deepseek-reasoner]
    all: {vision: false}

models:
  deepseek-flash:
    context_window: 1048576
    max_output: 393216
    price:
      input: 0.30
      cached: 0.006
      output: 1.20
      off_peak: &off_peak
        factor: 0.5
        utc_offset: 8
        peak_hours: [[9, 12], [14, 18]]
        # The days that the law fixes for 2027. Days bridged by decree are missing, so they count as peak.
        holidays: [2027-01-01, 2027-02-05, 2027-02-08, 2027-04-05, 2027-06-09, 2027-09-15, 2027-10-01]
  deepseek-v4-pro:
    context_window: 1000000
    max_output: 384000
    vision: false
    price: {input: 1.32, cached: 0.044, output: 3.96, off_peak: *off_peak}

aliases:
  deepseek-v4-flash: deepseek-flash

retired:
  deepseek-chat: deepseek-flash
  deepseek-reasoner: deepseek-flash
