"""A real model answers in all three dialects. Opt-in, since it needs PyTorch and a download:

python -m venv /tmp/model && /tmp/model/bin/pip install torch 'transformers[serving]' requests
WAYSTATION_TEST_TRANSFORMERS=/tmp/model/bin/transformers scripts/test tests/test_real_model.py
"""

import os
import socket
import subprocess

import anthropic
import openai
import pytest
from support.node import free_port
from support.waiting import wait_until

TRANSFORMERS = os.environ.get("WAYSTATION_TEST_TRANSFORMERS")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]

pytestmark = [
    pytest.mark.skipif(not TRANSFORMERS, reason="the real model is opt-in: see tests/test_real_model.py"),
    pytest.mark.timeout(900),
]


@pytest.fixture
def model_server(cleanup):
    port = free_port()
    server = subprocess.Popen([TRANSFORMERS, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)])
    cleanup.callback(server.wait)
    cleanup.callback(server.kill)

    def listening():
        assert server.poll() is None, "the model server exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listening, timeout=600)
    return f"http://127.0.0.1:{port}/v1"


def test_a_real_model_answers_in_every_dialect(new_node, model_server):
    providers = {"local": {"base_url": model_server, "timeout": 600}}
    node = new_node({"providers": providers, "model_mapping": {"default": f"local/{MODEL}"}}).start()
    messages = anthropic.Anthropic(base_url=node.url, api_key="any").messages
    client = openai.OpenAI(base_url=f"{node.url}/v1", api_key="any")
    request = {"model": "any", "messages": QUESTION, "max_tokens": 16}
    prompt = {"model": "any", "input": QUESTION, "max_output_tokens": 16}

    answers = [
        messages.create(**request).content[0].text,
        client.chat.completions.create(**request).choices[0].message.content,
        client.responses.create(**prompt).output_text,
    ]
    with messages.stream(**request) as stream:
        answers.append(stream.get_final_text())
    chunks = client.chat.completions.create(**request, stream=True)
    answers.append("".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices))
    with client.responses.stream(**prompt) as stream:
        answers.append(stream.get_final_response().output_text)

    assert all("Paris" in answer for answer in answers), answers
