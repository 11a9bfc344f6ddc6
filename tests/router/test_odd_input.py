"""What the fuzzers, the soak and benchmarks/limits.py have found."""

import pytest
from support.provider import Raw, delta
from support.rig import READ, calls_in, tc, text_in, user

from waystation.conversation.failure import Failure
from waystation.dialects.chat.read_reply import ChatReader
from waystation.dialects.wire import decode

TEXT = {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Hi."}}
STOP = {"type": "message_stop"}


def opening(block):
    return {"type": "content_block_start", "index": 1, "content_block": block}


@pytest.mark.parametrize("block", ["text", {}])
def test_a_block_with_no_type_is_skipped(rig, block):
    rig.answers(Raw(chunks=[TEXT, opening(block), STOP]))
    reply = rig.messages(model="messages")
    assert text_in(reply) == "Hi." and "error" not in reply


@pytest.mark.parametrize(
    "garbled",
    [
        [opening({"type": "tool_use", "id": True, "name": "read"}), STOP],
        [opening({"type": "tool_use", "id": "a", "name": {"a": 1}}), STOP],
        [{"type": "content_block_delta", "index": 1, "delta": {"type": "a", "partial_json": "{}"}}, STOP],
        [{"type": "message_delta", "delta": {"stop_reason": ["end_turn"]}}],
    ],
)
def test_a_garbled_call_or_ending_is_the_providers_error(rig, garbled):
    rig.answers(Raw(chunks=[TEXT, *garbled]))
    assert "garbled" in rig.messages(model="messages")["error"]["message"]


def test_raw_text_for_a_tool_that_takes_json_is_the_providers_error(rig):
    call = {"type": "custom_tool_call", "call_id": "a", "name": "read", "input": "some raw text here"}
    rig.answers(Raw(body={"output": [call]}))
    answer = rig.post("messages", model="responses", tools=[READ])
    assert answer.status == 502 and "not a JSON object" in answer.text


@pytest.mark.parametrize(
    "value",
    ['"\n\\ud83d"', "9" * 5000 + ', "b": "\n"', "[" * 100_000 + "]" * 100_000],
    ids=["half", "long", "deep"],
)
def test_arguments_that_no_parser_takes_are_the_providers_error(rig, value):
    rig.streams(tc(0, "a", "read", f'{{"a": {value}}}'), delta("tool_calls"))
    answer = rig.post("messages", stream=True, tools=[READ])
    assert answer.status == 502 and "not a JSON object" in answer.text


def test_a_citation_with_no_text_is_not_added_to_another_block(rig):
    blocks = [{"type": "new", "citations": "?"}, {"type": "text", "citations": [{}]}, TEXT["content_block"]]
    rig.answers(Raw(body={"content": blocks}))
    assert rig.post("messages", model="messages").json()["content"][0] == blocks[0]


def test_a_thinking_budget_is_checked_beside_an_effort(rig):
    fields = {"thinking": {"type": "enabled", "budget_tokens": "a"}, "output_config": {"effort": "low"}}
    answer = rig.post("messages", model="messages", **fields)
    assert answer.status == 400 and "`thinking.budget_tokens` must be a whole number" in answer.text


def test_a_name_on_every_fragment_leaves_nested_arguments_whole(rig):
    pieces = ['{"a": [{"b": 1}', ', {"b": "}', '{"}', "]}", '{"a": 2}']
    rig.streams(*(tc(0, None, "read", piece) for piece in pieces), delta("tool_calls"))
    assert calls_in(rig.messages()) == [("read", {"a": [{"b": 1}, {"b": "}{"}]}), ("read", {"a": 2})]


def test_endless_white_space_is_not_held_back_for_a_tag(rig):
    rig.streams(delta(content=" " * 1001), 0.01, delta(content="<think>"), delta("stop"))
    assert text_in(rig.messages()) == " " * 1001 + "<think>"


def test_a_stream_that_never_ends_is_given_up():
    reader, comment = ChatReader([]), b":" + b"a" * (1 << 20) + b"\n\n"
    [last] = [event for _ in range(257) for event in reader.feed(comment)]
    assert isinstance(last, Failure) and "256 MB" in last.message


@pytest.mark.parametrize(("stops", "limit"), [(["a"] * 101, "<= 100."), (["a" * 1001], "<= 1000.")])
def test_stop_sequences_have_a_limit(rig, stops, limit):
    answer = rig.post("chat", stop=stops)
    assert answer.status == 400 and limit in answer.text


@pytest.mark.parametrize(("tools", "status"), [(1, 200), (5, 400)])
def test_what_references_add_is_counted_in_bytes_over_all_tools(rig, tools, status):
    schema = {
        "properties": {f"p{n}": {"$ref": "#/$defs/a"} for n in range(100)},
        "$defs": {"a": {"description": "word " * 2000}},
    }
    offered = [{"name": f"t{n}", "input_schema": schema} for n in range(tools)]
    assert rig.post("messages", model="kimi", tools=offered).status == status


def test_a_client_cannot_fill_the_ledger_with_notes(rig):
    names = [f"{n}{'a' * 5000}" for n in range(100)]
    answer = rig.post("messages", [user([{"type": name} for name in names])])
    [row] = rig.node.call("usage.request", requestId=answer.headers["x-request-id"])
    assert len(row["notes"]) == 20 and max(map(len, row["notes"])) == 500


def test_an_annotation_that_is_not_an_object_does_not_cost_the_answer(rig):
    content = [{"type": "output_text", "text": "Hi", "annotations": [None]}]
    rig.answers(Raw(200, {"output": [{"type": "message", "content": content}]}))
    assert rig.post("responses", model="responses").json()["output"][0]["content"][0]["text"] == "Hi"


@pytest.mark.parametrize("escape", [rb"\Ud83d", rb"\ud8zz"])
def test_a_malformed_escape_is_not_mended_like_half_a_character(escape):
    assert decode(rb'["\uD83D", "a"]') == ["\ufffd", "a"]
    with pytest.raises(ValueError, match="malformed"):
        decode(rb'["\uD83D", "%b"]' % escape)
