"""What only one dialect has reaches a client of that dialect whole, and goes back as it came."""

import anthropic
import openai
import pytest
from support.provider import Raw, delta
from support.rig import READ, assistant, body_for, text_in, use, user

CITATION = {
    "type": "web_search_result_location",
    "url": "https://example.com",
    "title": "Example",
    "cited_text": "Found",
    "encrypted_index": "opaque",
}
BLOCKS = [
    {"type": "redacted_thinking", "data": "opaque"},
    {"type": "thinking", "thinking": "", "signature": "signed"},
    {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {"query": "q"}},
    {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": []},
    {"type": "text", "text": "Found.", "citations": [CITATION]},
    {"type": "text", "text": "More.", "next_month": 1},
]
ITEMS = [
    {"type": "image_generation_call", "id": "ig_1", "status": "completed", "result": "AAAA"},
    {
        "type": "apply_patch_call",
        "id": "apc_1",
        "call_id": "call_1",
        "status": "completed",
        "operation": {"type": "delete_file", "path": "a"},
    },
]


@pytest.mark.parametrize("stream", [False, True])
def test_a_paused_search_with_citations_and_redacted_thinking(rig, stream):
    usage = {"input_tokens": 1, "output_tokens": 1}
    rig.answers(Raw(body={"content": BLOCKS, "stop_reason": "pause_turn", "usage": usage}))
    messages = anthropic.Anthropic(
        base_url=rig.node.url, api_key="any", _strict_response_validation=True
    ).messages
    asked = body_for("messages", model="anthropic", tools=[READ], thinking={"type": "adaptive"})
    if stream:
        with messages.stream(**asked) as events:
            reply = events.get_final_message()
    else:
        reply = messages.create(**asked)
    assert reply.stop_reason == "pause_turn"
    messages.create(**asked | {"messages": [user("Hi"), assistant(reply.content)]})
    assert rig.sent["messages"][1]["content"] == BLOCKS


def test_a_hosted_calls_input_is_streamed_as_a_delta(rig):
    rig.answers(Raw(body={"content": BLOCKS[2:3], "stop_reason": "end_turn"}))
    _, start, piece, *_ = rig.post("messages", model="messages", stream=True).events()
    assert (start["content_block"]["input"], piece["delta"]["partial_json"]) == ({}, '{"query":"q"}')


@pytest.mark.parametrize("item", ITEMS)
def test_a_reply_that_is_only_a_built_in_tools_item_is_an_answer(rig, item):
    rig.answers(Raw(body={"status": "completed", "output": [item]}))
    client = openai.OpenAI(base_url=f"{rig.node.url}/v1", api_key="any", _strict_response_validation=True)
    assert client.responses.create(model="responses", input="Hi").to_dict()["output"] == [item]
    assert rig.responses(model="responses")["output"] == [item]
    assert rig.post("messages", model="responses").status == 502


def test_a_message_of_several_parts_keeps_its_one_id(rig):
    parts = [{"type": "output_text", "text": text, "annotations": []} for text in ("One", "Two")]
    message = {"type": "message", "id": "msg_1", "role": "assistant", "content": parts}
    rig.responses([user("Hi"), message, user("More")], "responses")
    assert rig.sent["input"][1:-1] == [message]


def test_a_chat_system_message_keeps_its_fields(rig):
    history = [{"role": "system", "content": "Rules", "cache_control": {"type": "ephemeral"}}, user("Hi")]
    rig.post("chat", history)
    assert rig.sent["messages"] == history


def test_blank_system_text_is_not_sent_to_a_messages_provider(rig):
    rig.post("chat", [{"role": "system", "content": ""}, user("Hi")], "messages")
    assert "system" not in rig.sent


def test_a_linked_document_is_not_passed_off_as_its_bytes(rig):
    document = {"type": "document", "source": {"type": "url", "url": "https://example.com/a.pdf"}}
    assert text_in(rig.messages([user([document])])) == "Hello."
    assert "https://example.com/a.pdf" in rig.sent["messages"][0]["content"]


def test_a_chat_message_keeps_its_unknown_fields_and_an_image_is_an_answer(rig):
    images = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    rig.streams(delta(images=images), delta("stop"))
    whole = rig.post("chat").json()["choices"][0]["message"]
    streamed = [event["choices"][0]["delta"] for event in rig.post("chat", stream=True).events()]
    assert whole["images"] == images and {"images": images} in streamed
    assert rig.post("messages").status == 502


def test_what_comes_beside_each_piece_of_text_does_not_hide_a_stop_sequence(rig):
    pieces = [delta(content=piece, next_month=1) for piece in ("one E", "N", "D two")]
    rig.streams(*pieces, delta("stop"))
    events = rig.post("chat", stream=True, stop=["END"]).events()
    deltas = [event["choices"][0]["delta"] for event in events]
    assert "".join(each.get("content", "") for each in deltas) == "one "
    assert deltas.count({"next_month": 1}) == 3


def test_a_messages_tool_choice_keeps_its_unknown_fields(rig):
    choice = {"type": "tool", "name": "read", "next_month": 1}
    rig.post("messages", model="messages", tools=[READ], tool_choice=choice)
    assert rig.sent["tool_choice"] == choice


def message_of(*blocks, **fields):
    usage = {"input_tokens": 10, "output_tokens": 5}
    return Raw(200, {"content": list(blocks), "stop_reason": "end_turn", "usage": usage, **fields})


def test_a_call_that_failed_its_schema_is_never_passed_on(rig):
    rig.answers(message_of(use("call_1", path="a"), stop_reason="schema_enforcement_failed"))
    assert rig.post("messages", model="messages", tools=[READ]).status == 502


def test_an_answer_that_a_provider_cut_off_for_any_reason_is_not_whole(rig):
    rig.answers(message_of({"type": "text", "text": "Half"}, stop_reason="server_timeout"))
    assert rig.post("chat", model="messages").json()["choices"][0]["finish_reason"] == "length"
    assert rig.post("messages", model="messages").json()["stop_reason"] == "server_timeout"
    output = [{"type": "message", "content": [{"type": "output_text", "text": "Half"}]}]
    rig.answers(
        Raw(200, {"output": output, "status": "incomplete", "incomplete_details": {"reason": "steered"}})
    )
    assert rig.post("chat", model="responses").json()["choices"][0]["finish_reason"] == "length"


def test_a_providers_own_compaction_comes_whole_and_is_in_the_ledger(rig):
    steps = [{"type": "compaction", "input_tokens": 700, "output_tokens": 30}]
    summary = {"content": "So far", "encrypted_content": "opaque"}
    usage = {"input_tokens": 10, "output_tokens": 5, "iterations": steps}
    events = [
        {"type": "content_block_start", "content_block": {"type": "compaction", "content": None}},
        {"type": "content_block_delta", "delta": {"type": "compaction_delta", **summary}},
        {"type": "message_delta", "delta": {"stop_reason": "compaction"}, "usage": usage},
    ]
    rig.answers(Raw(chunks=events))
    answer = rig.post("messages", model="messages", compaction={})
    assert answer.json()["content"] == [{"type": "compaction", **summary}] and answer.json()["usage"] == usage
    [row] = rig.node.call("usage.request", requestId=answer.headers["x-request-id"])
    assert (row["inputTokens"], row["outputTokens"]) == (710, 35)


def test_a_history_that_one_provider_keeps_is_not_dropped_for_another(rig):
    answer = rig.post("messages", thread={"type": "continue", "previous_message_id": "msg_1"})
    assert answer.status == 400 and "`thread`" in answer.text and not rig.provider.requests


def test_a_tool_that_is_added_in_mid_conversation_is_offered_from_then_on(rig):
    added = {"type": "tool_addition", "tool": {"type": "tool_reference", "name": "later"}}
    tools = [READ, READ | {"name": "later", "defer_loading": True}]
    rig.post("messages", [user("Hi"), {"role": "system", "content": [added]}], tools=tools)
    assert [tool["function"]["name"] for tool in rig.sent["tools"]] == ["read", "later"]
