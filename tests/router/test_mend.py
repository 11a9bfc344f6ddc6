"""Leaked and damaged tool calls, at the level of events."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.provider import Call, Reply
from support.rig import DIALECTS, calls_in

from waystation.catalog.model import Model
from waystation.conversation.reply import Finish, joined
from waystation.conversation.request import Message, Reasoning, Request, Text, Tool, ToolCall
from waystation.conversation.usage import Usage
from waystation.router.fit.tools import Toolbox
from waystation.router.mend.calls import Calls
from waystation.router.mend.leaks import LeakedCalls
from waystation.router.mend.markup import grammar

PROPERTIES = {
    "path": {"type": "string"},
    "lines": {"type": "integer"},
    "all": {"type": "boolean"},
    "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "tags": {"type": "array", "items": {"type": "string"}},
    "edits": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/edit"}}, {"type": "null"}]},
    "loop": {"$ref": "#/properties/loop"},
    "either": {"type": ["string", "array"]},
}
EDIT = {"type": "object", "properties": {"at": {"type": "number"}, "text": {"type": "string"}}}
SCHEMA = {"type": "object", "properties": PROPERTIES, "$defs": {"edit": EDIT}}
REQUEST = Request(
    dialect="chat", model="m", messages=[Message("user", [])], tools=[Tool("read", schema=SCHEMA)]
)
TOOLS = Toolbox(REQUEST.tools, Model(), False)
EXAMPLES = [example for form in grammar().forms for example in form.examples]
WANTED = [("read", {"path": "a\n", "lines": 3})]
JSON_CALL = '{"name": "read", "arguments": {"path": "a\\n", "lines": 3}}'
QWEN = EXAMPLES[0]


def mend(*events, reason="stop", wants_json=False):
    """The reasoning, the text and the calls that the client gets."""
    events = [Text(event) if isinstance(event, str) else event for event in events]
    out = joined(LeakedCalls(TOOLS.by_name, wants_json, []).feed([*events, Finish(reason, Usage())]))
    calls = [Calls(REQUEST, TOOLS, True, []).for_client(e) for e in out if type(e) is ToolCall]
    thought, text = ("".join(e.text for e in out if type(e) is kind) for kind in (Reasoning, Text))
    return thought, text, [(call.name, json.loads(call.arguments)) for call in calls]


def arguments_of(text):
    [(_, arguments)] = mend(text)[2]
    return arguments


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_form_is_recovered_however_it_is_split(example):
    text = f"I will read `a`.\n{example}\n"
    for pieces in (text, *([text[:at], text[at:]] for at in range(len(text)))):
        assert mend(*pieces) == ("", "I will read `a`.\n", WANTED)
    assert mend(f"{example}\n{example}")[2] == WANTED * 2


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize(
    "frame",
    [
        "```\n@\n```",
        "Like this: ```xml\n@",
        "````\n```\n@",
        "```\n```xml\n@",
        "```\nsay ```\n@",
        "~~~\n```\n@",
        "Write `@",
        "Write ``a ` b\n@",
        'It wrote "@"',
        "> @",
        "Like this:\n\n    @",
        "@\nis how a call looks.",
    ],
)
def test_quoted_markup_never_runs(example, frame):
    text = frame.replace("@", example)
    assert mend(text) == mend(*text) == ("", text, [])
    assert mend(*map(Reasoning, text)) == (text, "", [])


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_call_that_is_cut_off_is_never_run_with_less(example):
    for at in range(len(example)):
        _, text, calls = mend(example[:at])
        assert (text, calls) in [(example[:at], []), ("", WANTED)]
    assert mend(example, reason="length") == ("", example, [])
    assert mend(unknown := example.replace("read", "erase")) == ("", unknown, [])


PIECES = [
    *EXAMPLES[::4],
    JSON_CALL,
    "<tool_call>",
    "</tool_call>",
    "`",
    "```",
    "~~~",
    "\n",
    " ",
    ">",
    "read",
    "x" * 200,
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.integers(1, 9))
def test_splitting_changes_nothing_and_no_text_is_lost(text, size):
    _, passed, calls = whole = mend(text)
    assert mend(*(text[at : at + size] for at in range(0, len(text), size))) == whole
    assert text.startswith(passed) if calls else passed == text


def test_prose_that_only_names_a_tag_still_streams_and_a_call_may_follow():
    prose = "A <tool_call> tag opens a call. " + "More words. " * 40
    assert "".join(event.text for event in LeakedCalls(TOOLS.by_name, False, []).feed([Text(prose)])) == prose
    assert mend(prose, QWEN) == ("", prose, WANTED)
    assert mend(f"```\ncode\n```\n{QWEN}")[2] == WANTED


@pytest.mark.parametrize(
    "value", ["\n  x = 1\n\n", "007", '"a"', "<p>a</parameter> b</p>", "a </tool_call> b", QWEN]
)
def test_a_value_arrives_exactly(value):
    for call in (
        f'<｜DSML｜invoke name="read"><｜DSML｜parameter name="path" string="true">'
        f"{value}</｜DSML｜parameter></｜DSML｜invoke>",
        f'<invoke name="read"><parameter name="path">{value}</parameter></invoke>',
        f"<function=read>\n<parameter=path>\n{value}\n</parameter>\n</function>",
        f"<tool_call>read<arg_key>path</arg_key><arg_value>{value}</arg_value></tool_call>",
    ):
        assert arguments_of(call) == {"path": value}


def test_markup_takes_its_types_from_the_schema():
    pairs = {"note": "12", "all": "True", "tags": '["a"]', "edits": "null", "extra": "1"}
    call = "".join(f"<parameter={key}>{value}</parameter>" for key, value in pairs.items())
    wanted = {"note": "12", "all": True, "tags": ["a"], "edits": None, "extra": "1"}
    assert arguments_of(f"<function=read>{call}</function>") == wanted
    nested = '<invoke name="read"><edits><item><at>1</at><text>2</text></item></edits></invoke>'
    assert arguments_of(nested.replace("<", "]<]minimax[>[<")) == {"edits": [{"at": 1, "text": "2"}]}


def test_a_call_that_ends_the_reasoning_runs_only_when_nothing_else_answers():
    thought = [*map(Reasoning, f"Plan.\n{QWEN}")]
    assert mend(*thought) == ("Plan.\n", "", WANTED)
    assert mend(*thought, "\n\n")[2] == WANTED
    assert mend(*thought, Reasoning("", {"signature": "s"})) == (f"Plan.\n{QWEN}", "", WANTED)
    assert mend(*thought, "No need.") == (f"Plan.\n{QWEN}", "No need.", [])
    assert mend(*thought, Reasoning(" Or not."))[2] == mend(*thought, reason="length")[2] == []
    assert mend(*thought, ToolCall("", "read", "{}"))[2] == [("read", {})]
    assert mend(Reasoning(JSON_CALL))[2] == []


@pytest.mark.parametrize(
    "reply",
    [
        JSON_CALL,
        f"\n[{JSON_CALL}]",
        json.dumps({"tool_calls": [{"id": "1", "type": "function", "function": json.loads(JSON_CALL)}]}),
    ],
)
def test_plain_json_is_a_call_only_as_the_whole_reply(reply):
    assert mend(*reply)[2] == WANTED
    assert mend(reply, wants_json=True) == ("", reply, [])
    assert mend(f"For example:\n{reply}")[2] == []


@pytest.mark.parametrize(
    "data",
    [
        {"name": "read"},
        {"name": "read", "parameters": SCHEMA},
        {"name": "read", "description": "", "parameters": {}},
    ],
)
def test_json_about_a_tool_is_no_call(data):
    assert mend(json.dumps(data)) == ("", json.dumps(data), [])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("read</arg_value>", '{"path": "a\\n", "lines": 3}'),
        ("read<|channel|>commentary", '{"path": "a\\n", "lines": 3}'),
        ("functions.read:0", '{"path": "a\\n", "lines": 3}<|tool_call_end|>'),
        ("<tool_call>\n<function=read", '{"path": "a\\n", "lines": 3}\n</function>\n</tool_call>'),
        (
            "read<arg_key>path</arg_key><arg_value>a\n</arg_value><arg_key>lines</arg_key><arg_value>3</arg_value>",
            "{}",
        ),
        ("read", '<parameter name="path">a\n</parameter><parameter name="lines">3</parameter></invoke>'),
        ("read", QWEN),
        ("read", json.dumps({"path": "a\n</｜DSML｜parameter", "lines": 3})),
        ("read", json.dumps({"path": 'a\n</parameter>\n<parameter name="lines">3'})),
        ("read", json.dumps({"path": "a\n</arg_value><arg_key>lines</arg_key><arg_value>3"})),
        ("read", json.dumps({"arguments": json.dumps({"path": "a\n", "lines": 3})})),
    ],
)
def test_markup_is_taken_out_of_a_native_call(name, arguments):
    assert mend(ToolCall("", name, arguments))[2] == WANTED


@pytest.mark.parametrize("value", [*EXAMPLES, "8080</parameter>", '1</parameter><parameter name="port">2'])
def test_a_native_call_may_write_about_markup(value):
    assert mend(ToolCall("", "read", json.dumps({"path": value})))[2] == [("read", {"path": value})]


def test_a_call_sent_both_ways_runs_once():
    assert mend(QWEN, ToolCall("", "read", "{}")) == ("", "", WANTED)
    assert mend(QWEN, ToolCall("", "read", json.dumps(WANTED[0][1]))) == ("", "", WANTED)
    assert mend("Go.<｜DSML｜tool_calls>\n", ToolCall("", "read", "{}")) == ("", "Go.", [("read", {})])


@pytest.mark.parametrize(
    ("sent", "wanted"),
    [
        (
            {"tags": '["a", "1"]', "lines": "3", "all": "false"},
            {"tags": ["a", "1"], "lines": 3, "all": False},
        ),
        ({"edits": '[{"at": "1.5", "text": "2"}]'}, {"edits": [{"at": 1.5, "text": "2"}]}),
        ({"edits": ['{"at": 1}']}, {"edits": [{"at": 1}]}),
        ({"path": "[1]", "note": "null", "either": "[]", "loop": "1", "other": "2"}, None),
        ({"tags": "a, b", "lines": "1.5", "all": "1", "edits": '[{"at": 1'}, None),
    ],
)
def test_text_becomes_another_type_only_where_the_schema_demands_it(sent, wanted):
    assert mend(ToolCall("", "read", json.dumps(sent)))[2] == [("read", wanted or sent)]


def test_an_example_inside_an_unfinished_value_is_not_taken_for_the_rest_of_the_call():
    text = f"<function=read>\n<parameter=note>\nWrite this:\n{QWEN}"
    assert mend(text) == ("", text, [])


@pytest.mark.parametrize("upstream", DIALECTS)
def test_the_converted_arguments_are_what_each_client_gets(rig, upstream):
    rig.answers(Reply(calls=[Call("read", {"tags": '["a"]'})]))
    reply = rig.messages(model=upstream, tools=[{"name": "read", "input_schema": SCHEMA}])
    assert calls_in(reply) == [("read", {"tags": ["a"]})]
    response = rig.responses(
        model=upstream, tools=[{"type": "function", "name": "read", "parameters": SCHEMA}]
    )
    assert json.loads(response["output"][-1]["arguments"]) == {"tags": ["a"]}
