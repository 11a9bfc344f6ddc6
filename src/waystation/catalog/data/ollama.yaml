families:
  - match: ["*"]
    all: {documents: false, tool_choices: [auto]}
    chat: {reasoning_field: reasoning, reasoning_replay: optional}
