families:
  - match: ["*"]
    chat:
      documents: false
      max_temperature: 2
      # Its reasoning travels as a signature on the tool call. This value stands in for a missing one.
      reasoning_replay: never
      unsigned_call: {extra_content: {google: {thought_signature: skip_thought_signature_validator}}}
      thinking: {efforts: [low, medium, high], forced_tool: true}
  - match: ["gemini-3.8*"]
    all: {drop_fields: [temperature, top_p, top_k]}

models:
  gemini-4-carbon: {context_window: 1048576, price: {input: 4, cached: 0.2, output: 20}}
  gemini-4-hydrogen: {context_window: 1048576, price: {input: 1.5, cached: 0.075, output: 7.5}}
  # Sources give 0.75 and 1.50 for input. The dearer one keeps a budget safe.
  gemini-3.8-flash: {context_window: 1048576, max_output: 65536, price: {input: 1.5, cached: 0.075, output: 3.75}}
