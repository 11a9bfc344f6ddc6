# A cheap model for everyday work, and a strong one where it is likely to matter.
#
#   DEEPSEEK_API_KEY=... waystation serve --config examples/cheap-or-strong.yaml
#
# `waystation explain REQUEST.json` shows which rule a request meets.

providers:
  deepseek:
    api_key: ${DEEPSEEK_API_KEY}

model_mapping:
  claude-opus: &strong [deepseek/deepseek-v4-pro, deepseek/deepseek-flash]
  default: &cheap deepseek/deepseek-flash

# The first rule that holds wins. A conversation then keeps its model, and with it the provider's cache.
rules:
  - name: chores
    when: {kind: side}
    use: *cheap
  - name: subagents
    when: {kind: subagent}
    use: *cheap
  - name: pictures # the strong model reads none
    when: {images: true}
    use: *cheap
    switch: true
  - name: pasted code
    when: {code: true}
    use: *strong
  - name: long start
    when: {min_tokens: 60000}
    use: *strong
