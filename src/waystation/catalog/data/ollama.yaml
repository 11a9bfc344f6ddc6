families:
  - match: ["*"]
    all: {hosted_tools: false, documents: false, tool_choices: [auto]}
    chat: {reasoning_field: reasoning, reasoning_replay: optional}
