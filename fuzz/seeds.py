"""Valid inputs to start from, which between them use every field that the readers know."""

import re
from pathlib import Path

import yaml
from support.provider import Call, Reply
from support.rig import DIALECTS, IMAGE, READ, SCHEMA, assistant, body_for, delta, result, tc, use, user

from waystation.conversation.request import Reasoning
from waystation.demo.wire import WRITERS
from waystation.dialects import carried

ROOT = Path(__file__).parents[1]
_REFERRING = {
    "$defs": {"a": {"anyOf": [{"enum": [1]}, {"items": {"$ref": "#/$defs/a"}}]}},
    "properties": {"path": {"$ref": "#/$defs/a"}},
    "oneOf": [SCHEMA],
}
_FUNCTION = {"name": "read", "description": "Reads.", "parameters": _REFERRING}
_CARRIED = carried.pack(Reasoning("Hm.", {"signature": "s"}, "messages", "p/m"))
_URL = "data:image/png;base64,AAAA"
_MARKUP = [
    '<think>Hm.</think>A\n<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>',
    "<tool_call>read<arg_key>path</arg_key><arg_value>1</arg_value></tool_call>",
    '<tool_call><invoke name="read"><parameter name="path">a</parameter></invoke></tool_call>',
    "```\n<tool_call>\n``` STOP here",
]


def _messages():
    thinking = [{"type": "thinking", "thinking": "Hm.", "signature": mark} for mark in ("s", _CARRIED)]
    found = [
        IMAGE,
        {"type": "tool_reference", "tool_name": "late"},
        {"type": "search_result", "content": "A"},
    ]
    document = {"type": "document", "source": {"type": "url", "url": "https://a.example/a.pdf"}}
    return body_for(
        "messages",
        [
            user([document, {"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]),
            assistant([*thinking, {"type": "redacted_thinking", "data": "d"}, use("a"), use("b")]),
            user([result("a", found), result("b") | {"is_error": True}, {"type": "compaction"}]),
            {"role": "system", "content": "Late."},
        ],
        system="x-anthropic-billing-header: 1\nRules.",
        tools=[READ, READ | {"name": "late", "defer_loading": True}, {"type": "web_search_20250305"}],
        tool_choice={"type": "tool", "name": "read", "disable_parallel_tool_use": True},
        thinking={"type": "enabled", "budget_tokens": 1024},
        output_config={"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}},
        stop_sequences=["STOP"],
        temperature=1.5,
    )


def _chat():
    calls = [
        {
            "id": "a",
            "type": "function",
            "function": {"name": "read", "arguments": "{}"},
            "extra_content": {"a": 1},
        },
        {"id": "b", "type": "custom", "custom": {"name": "patch", "input": "text"}},
    ]
    media = [{"type": "image_url", "image_url": {"url": _URL}}, {"type": "file", "file": {"file_data": "AA"}}]
    return body_for(
        "chat",
        [
            {"role": "developer", "content": "Rules."},
            user([{"type": "text", "text": "Hi"}, *media]),
            assistant(None) | {"tool_calls": calls, "reasoning_content": "Hm.", "reasoning_details": [{}]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
            assistant("A") | {"function_call": {"name": "read", "arguments": "{"}},
            {"role": "function", "name": "read", "content": "ok"},
        ],
        tools=[{"type": "function", "function": _FUNCTION}, {"type": "custom", "custom": {"name": "patch"}}],
        tool_choice="required",
        reasoning_effort="high",
        response_format={"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}},
        stream_options={"include_usage": True},
        stop="STOP",
    )


def _responses():
    function = {"type": "function", **_FUNCTION}
    return body_for(
        "responses",
        [
            user([{"type": "input_image", "image_url": _URL}, {"type": "input_file", "file_data": "AA"}]),
            {
                "type": "reasoning",
                "summary": [{"type": "summary_text", "text": "Hm."}],
                "encrypted_content": "e",
            },
            assistant([{"type": "output_text", "text": "A"}]) | {"id": "msg_1"},
            {
                "type": "function_call",
                "call_id": "a",
                "name": "read",
                "namespace": "files",
                "arguments": "{}",
            },
            {"type": "custom_tool_call", "call_id": "b", "name": "patch", "input": "text"},
            {"type": "tool_search_call", "call_id": "c", "arguments": {}},
            {
                "type": "function_call_output",
                "call_id": "a",
                "output": [{"type": "input_text", "text": "ok"}],
            },
            {"type": "custom_tool_call_output", "call_id": "b", "output": "ok"},
            {"type": "tool_search_output", "call_id": "c", "tools": [function]},
            {"type": "additional_tools", "tools": [function]},
            {"type": "compaction", "encrypted_content": _CARRIED},
            {"type": "web_search_call"},
        ],
        instructions="Rules.",
        tools=[
            {"type": "namespace", "name": "files", "tools": [function]},
            {"type": "custom", "name": "patch", "format": {"type": "grammar", "definition": "start: /.+/"}},
            {"type": "tool_search", "execution": "client"},
            {"type": "web_search"},
        ],
        tool_choice={"type": "function", "name": "read", "namespace": "files"},
        reasoning={"effort": "low", "summary": "auto"},
        include=["reasoning.encrypted_content"],
        text={"format": {"type": "json_object"}},
    )


REQUESTS = {"messages": _messages(), "chat": _chat(), "responses": _responses()}


def requests():
    others = [
        body_for("chat", functions=[_FUNCTION], function_call={"name": "read"}, enable_thinking=True),
        body_for("responses", [user("Hi"), {"type": "compaction_trigger"}]),
    ]
    return [*REQUESTS.values(), *others]


def replies():
    """Each is a list of events, or a whole body."""
    calls = [Call("read", {"path": "a"}), Call("patch", {"input": "text"}), Call("tool_search")]
    scripted = [
        Reply("Hi", "Hm.", calls, input_tokens=9, output_tokens=2),
        Reply("Hi", cut_short=True, input_tokens=1),
    ]
    wholes = [(WRITERS[name], WRITERS[name].whole(reply, "m")) for name in DIALECTS for reply in scripted]
    details = [{"type": "reasoning.text", "text": "Hm.", "index": 0}]
    blocks = [
        {"type": "text", "text": "A", "citations": [{"url": "a"}]},
        {"type": "redacted_thinking", "data": "d"},
        {"type": "server_tool_use", "id": "a", "input": {}},
    ]
    noted = {"type": "message", "content": [{"text": "A", "annotations": [{"url": "a"}]}]}
    return [
        *(whole for _, whole in wholes),
        *(list(writer.events(whole)) for writer, whole in wholes),
        *([delta(content=text), delta("stop"), "[DONE]"] for text in _MARKUP),
        [
            delta(reasoning_details=details, encrypted_content="e"),
            tc(0, "a", "read", "{}", extra_content={"a": 1}),
            "[DONE]",
        ],
        [delta(content=[{"text": "A"}], annotations=[{}]), delta("stop", function_call={"name": "read"})],
        [delta(content="A"), {"type": "error", "error": {"message": "overloaded"}}],
        {"content": blocks, "stop_reason": "pause_turn"},
        {"output": [noted, *REQUESTS["responses"]["input"][3:6], {"type": "web_search_call"}]},
    ]


def documented():
    """The text of every YAML example in the manual."""
    pages = [path.read_text("utf-8") for path in sorted(ROOT.glob("docs/**/*.md"))]
    blocks = [block for page in pages for block in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)]
    return [*blocks, *(path.read_text("utf-8") for path in sorted(ROOT.glob("examples/*.yaml")))]


def settings():
    lab = {
        "base_url": "http://lab.example/v1",
        "api_key": ["a", "${KEY}"],
        "proxy": "http://proxy.example:3128",
        "auth": "header:x-key",
        "headers": {"x-a": "b"},
        "timeout": 1.5,
        "defaults": {"thinking": {"on": {"a": 1}, "efforts": ["low"]}},
        "models": {"m": {"price": {"input": 1, "output": 2, "cached": 0.1}, "context_window": 9}},
    }
    return [{"providers": {"lab": lab}, "gates": {"policy": "~/a"}}, *map(yaml.safe_load, documented())]


def policies():
    return [
        {
            "actions": {"email": {"peers": "HASH", "provider": "MASK"}, "ticket": {"log": "REDACT"}},
            "patterns": [{"type": "ticket", "pattern": r"\bT-(\d{4,})\b", "confidence": 0.9}],
            "allow": {"values": ["a@b.example"], "patterns": [r"(?i).*@example\.com"]},
        }
    ]
