"""A cap holds against input that takes many tokens, and against fields that lift the output limit."""

import base64
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.ledger import PRICED
from support.node import Node
from support.provider import MODEL, Raw, Reply, StrictProvider
from support.rig import PATHS, READ, assistant, body_for, user

RANDOM = random.Random(1)
# Each is about 12,000 bytes, which a tokenizer can count as over 8,000 tokens.
DENSE = {
    "base64": base64.encodebytes(RANDOM.randbytes(9000)).decode(),
    "emoji": "".join(chr(RANDOM.randrange(0x1F300, 0x1F650)) for _ in range(3000)),
    "DNA": "".join(RANDOM.choices("acgt", k=12_000)),
    "Chinese": "今天的天气很好我们去公园" * 333,
}
NAMES = itertools.count()


def dearest(request):
    """A tokenizer that knows no word, and a model that uses all that it may."""
    output = request.body["max_tokens"] + request.body.get("thinking_budget", 0)
    size = sum(len(turn.text.encode()) for turn in request.turns)
    return Reply("Done.", input_tokens=size, output_tokens=output)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with StrictProvider(dearest) as provider:
        config = provider.config(**PRICED) | {"gates": {"exempt_providers": ["scripted"]}}
        node = Node(tmp_path_factory.mktemp("home"), config).start()
        yield node, provider
        node.close()


def capped(node, tokens):
    """Functions that ask with a new key, and that tell what it has spent."""
    made = node.call("keys.create", name=f"key-{next(NAMES)}", maxTokens=tokens)

    def ask(dialect, *history, **more):
        body = body_for(dialect, *history, **{"max_tokens": 20} | more)
        return node.request(PATHS[dialect], body, {"x-api-key": made["key"]})

    return ask, lambda: next(k for k in node.call("keys.listing") if k["id"] == made["id"])["spent"]["tokens"]


@pytest.fixture
def ask(shared):
    return capped(shared[0], 8000)[0]


@pytest.mark.parametrize("kind", DENSE)
def test_dense_text_is_reserved_for_wherever_it_stands(ask, kind):
    tools = [READ | {"description": DENSE[kind]}]
    assert "BUDGET_EXCEEDED" in ask("messages", DENSE[kind]).text
    assert "BUDGET_EXCEEDED" in ask("messages", tools=tools).text
    assert ask("messages", "Hi").status == 200
    later = [user("Hi"), assistant("Done."), user(DENSE[kind]), assistant("Done."), user("Go on.")]
    assert "BUDGET_EXCEEDED" in ask("messages", later).text


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.integers(3000, 20_000),
    st.lists(st.tuples(st.sampled_from(list(DENSE)), st.integers(1, 500)), min_size=2, max_size=4),
    st.sampled_from([0, 0, 700]),
)
def test_no_calls_in_flight_pass_a_cap(shared, cap, texts, thinking):
    ask, spent = capped(shared[0], cap)

    def converse(number):
        history = []
        while True:
            kind, length = texts[len(history) // 2 % len(texts)]
            history.append(user(f"{number} {DENSE[kind][:length]}"))
            answer = ask("chat", history, max_tokens=200, **{"thinking_budget": thinking} if thinking else {})
            if answer.status != 200:
                return answer.text
            history.append(assistant("Done."))

    with ThreadPoolExecutor(3) as pool:
        assert all("BUDGET_EXCEEDED" in last for last in pool.map(converse, range(3)))
    assert 0 < spent() <= cap


@pytest.mark.parametrize("dialect", ["messages", "chat"])
def test_only_what_is_new_is_reserved_by_the_byte_and_an_image_never(shared, monkeypatch, dialect):
    monkeypatch.setattr(shared[1], "script", lambda request: Reply("Done.", input_tokens=100))
    ask, data = capped(shared[0], 8000)[0], base64.b64encode(RANDOM.randbytes(30_000)).decode()
    image = {
        "messages": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        "chat": {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
    }[dialect]
    history = []
    for _ in range(8):
        history.append(user([{"type": "text", "text": "The cat sat on the mat. " * 50}, image]))
        assert ask(dialect, history).status == 200
        history.append(assistant("Done."))
    assert "BUDGET_EXCEEDED" in ask(dialect, [*history, user(DENSE["DNA"])]).text


def test_no_other_field_lifts_the_output_limit(shared, ask):
    assert ask("chat", max_tokens=10, n_predict=90_000, best_of=5, top_k=3).status == 200
    sent = shared[1].requests[-1].body
    assert (sent["max_tokens"], sent["top_k"]) == (10, 3)
    assert not {"n_predict", "best_of"} & sent.keys()


def test_a_thinking_budget_is_reserved_beside_the_answer(shared, ask):
    assert "BUDGET_EXCEEDED" in ask("chat", thinking_budget=8000).text
    assert ask("chat", thinking_budget=7000, max_tokens=5000).status == 200
    assert 500 < shared[1].requests[-1].body["max_tokens"] < 1000


@pytest.mark.parametrize(("dollars", "status"), [(0.5, 402), (0.7, 200)])
def test_a_providers_own_searches_are_reserved_for(new_node, provider, dollars, status):
    price = {"input": 1, "output": 1, "web_search": 0.1}
    config = provider.config(protocol="messages", models={MODEL: {"price": price, "hosted_tools": True}})
    provider.script = lambda request: Reply("Done.")
    node = new_node(config).start()
    key = {"x-api-key": node.call("keys.create", name="ana", maxUsd=dollars)["key"]}
    tools = [READ, {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}]
    assert node.request(PATHS["messages"], body_for("messages", tools=tools), key).status == status


@pytest.mark.parametrize(("told", "charged"), [(1400, range(1420, 1421)), (1, range(4800, 6000))])
def test_an_answer_that_is_cut_is_charged_the_input_that_the_provider_told(new_node, provider, told, charged):
    start = {"type": "message_start", "message": {"usage": {"input_tokens": told}, "content": []}}
    block = {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    text = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Well, "}}
    provider.script = lambda request: Raw(chunks=[start, block, text])
    ask, spent = capped(new_node(provider.config(protocol="messages")).start(), 8000)
    ask("messages", "The cat sat on the mat. " * 200, stream=True)
    assert spent() in charged
