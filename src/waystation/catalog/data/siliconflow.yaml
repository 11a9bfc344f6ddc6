families:
  - match: ["*"]
    all: {hosted_tools: false, documents: false}
  - match: ["deepseek-ai/deepseek-v4*", "zai-org/glm-5*"]
    chat:
      thinking: {"on": {enable_thinking: true}, "off": {enable_thinking: false}}

# From July 2026, for the international endpoint.
models:
  deepseek-ai/DeepSeek-V4-Pro:
    {context_window: 1049000, max_output: 393000, vision: false, price: {input: 1.74, cached: 0.145, output: 3.48}}
  zai-org/GLM-5.2: {context_window: 1049000, max_output: 262000, vision: false, price: {input: 1.4, output: 4.4}}
