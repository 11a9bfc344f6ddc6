# The settings that cost the most for each request and each token.
server: {host: 127.0.0.1, port: 8000}
model_mapping: {default: mock/bench}
providers:
  mock:
    base_url: http://127.0.0.1:9000/v1
    api_key: made-up-for-the-benchmark
    models: {bench: {text_tool_calls: true}}
logging: {level: debug, snapshots: ~/snapshots}
gates: {injection: audit, record_passed: true}
