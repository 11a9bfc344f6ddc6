"""Masking a request and restoring its reply, without a daemon."""

import asyncio
import copy
import json
import re
import threading

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secrets import HEX, Maker
from support.waiting import eventually

from waystation.conversation.layout import ALL_TEXT
from waystation.conversation.request import Message, Text, ToolCall
from waystation.errors import Refusal
from waystation.gates.engine.scanner import NEVER
from waystation.gates.fingerprints import Fingerprints
from waystation.gates.placeholders import Correction, placeholders_in
from waystation.gates.policy import Policy
from waystation.gates.sieve import Knowledge, Sieve
from waystation.guard.restore.restorer import Restorer


def chat(*texts):
    return {"model": "m", "messages": [{"role": "user", "content": text} for text in texts]}


async def seen(guard, *texts, provider="p"):
    """What the provider would read."""
    masked = await guard.mask(chat(*texts), provider)
    return [message["content"] for message in json.loads(masked.body)["messages"]]


def written(restorer, text):
    call = ToolCall("c", "write", json.dumps({"text": text}))
    return json.loads(restorer.call(call).arguments)["text"]


def secrets_in_context(seed):
    make = Maker(seed)
    return [
        make.github_token(),
        f"password = '{make.text(5)}1\"\\é{make.text(5)}'",
        f"密码是{make.password()}。",
        f"postgres://app:{make.password()}@db/app",
        make.private_key(make.key_lines(2)),
    ][seed % 5]


@given(st.lists(st.text(max_size=8) | st.sampled_from(["W", "WSMASK_", "WSMASK_0a"])), st.integers(0, 999))
def test_masking_then_restoring_is_the_identity_for_every_split(fillers, seed):
    key = b"k" * 32
    sieve = Sieve(Policy(), Policy().actions("provider"), [], Knowledge(key, Fingerprints(key), {}, str))
    text = f"{''.join(fillers)} {secrets_in_context(seed)} {secrets_in_context(seed + 1)} {''.join(fillers)}"
    masked, replacements = sieve.sift([("content", text)], ALL_TEXT, NEVER).items[0]
    values = {replacement.placeholder: replacement for replacement in replacements}
    assert len(values) >= 2 and not any(r.value in masked for r in replacements)
    for chunks in [list(masked), *([masked[:cut], masked[cut:]] for cut in range(len(masked)))]:
        restorer = Restorer(values)
        assert "".join(map(restorer.text, chunks)) + restorer.flush() == text
    assert written(Restorer(values, [Message("user", [Text(text)])]), masked) == text


@pytest.mark.parametrize("gutter", ["", "{n:6}\t", "{n:6}→", "+", "-", "    ", "keys/id.pem:{n}:"])
async def test_a_private_key_is_masked_line_by_line_so_that_it_can_be_written_anew(guard, make, gutter):
    lines = make.key_lines()
    key = make.private_key(lines)
    shown = "\n".join(gutter.format(n=n) + line for n, line in enumerate(key.splitlines(), 1))
    masked = await guard.mask(chat(shown), "p")
    read = json.loads(masked.body)["messages"][0]["content"].splitlines()
    assert not any(line[1:] in masked.body.decode() for line in lines)
    bare = "\n".join(line.removeprefix(gutter.format(n=n)) for n, line in enumerate(read, 1))
    assert written(Restorer(masked.issued), bare) == key
    assert lines[3] not in (await seen(guard, f"one line alone:\n{lines[3]}\n{lines[4]}"))[0]


async def test_a_key_inside_json_and_one_that_is_cut_off_are_masked(guard, make):
    for show in (json.dumps, lambda key: key[:300], lambda key: key[97:]):
        lines = make.key_lines()
        [text] = await seen(guard, show(make.private_key(lines)))
        assert lines[2][1:] not in text and "WSMASK_" in text


async def test_keys_give_context_in_tool_data_and_identifiers_stay(guard, make):
    password, call_id = make.password(), "x_" + make.text(30)
    data = {"login": {"password": password}, "name": make.github_token(), make.github_token(): 1}
    calls = [{"id": call_id, "function": {"name": "f", "arguments": json.dumps(data)}}]
    body = {"messages": [{"tool_calls": calls}, {"content": [{"type": "tool_use", "input": data}]}]}
    original = copy.deepcopy(body)
    sent = (await guard.mask(body, "p")).body.decode()
    assert len(placeholders_in(sent)) == 3 and password not in sent and "ghp_" not in sent
    assert call_id in sent and body == original


@pytest.mark.parametrize("shift", range(3))
@pytest.mark.parametrize(
    "form", ["{words} mysql://app:{password}@db/shop {words}", "uid=a;pwd={password}{words}"]
)
async def test_a_password_is_masked_amid_chinese(guard, make, form, shift):
    password, words = make.text(12), "a" * shift + "请连接这个数据库" * 20 + "a" * shift
    [text] = await seen(guard, form.format(words=words, password=password))
    assert password not in text


async def test_a_database_url_keeps_all_but_its_password(guard, make):
    [text] = await seen(guard, f"mysql://app:{make.password()}@db.internal:3306/shop")
    assert re.fullmatch(r"mysql://app:WSMASK_\w{16}@db.internal:3306/shop", text)


async def test_only_this_requests_values_are_restored(guard, make):
    [placeholder] = await seen(guard, make.github_token())
    issued = (await guard.mask(chat(f"Say {placeholder}", make.github_token()), "p")).issued
    other = Restorer(issued, [Message("user", [Text(f"Say {placeholder}")])])
    assert other.text(placeholder) + other.flush() == placeholder
    assert written(other, placeholder) == placeholder  # the client itself sent it
    with pytest.raises(Correction):
        written(Restorer(issued, [Message("assistant", [Text(placeholder)])]), placeholder)


async def test_a_value_known_by_context_stays_masked_when_bare_and_after_a_restart(open_guard, make, home):
    guard, value = await open_guard(), make.password()
    first = await seen(guard, f"I used {value}.", f"password: {value}\nDB_PASSWORD=sunshine")
    [placeholder] = placeholders_in(first[0])
    guard = await open_guard()
    assert await seen(guard, f"摘要：{value}已设置 a\\n{value} sunshine") == [
        f"摘要：{placeholder}已设置 a\\n{placeholder} sunshine"
    ]
    assert not any(value.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


async def test_a_keys_last_line_is_masked_when_it_starts_like_a_diff(guard, make):
    last = make.text(11, HEX)
    [masked] = await seen(guard, make.private_key([*make.key_lines()[:3], f"+{last}"]))
    assert last not in masked


async def test_a_known_password_is_masked_with_and_without_escapes(guard, make):
    stem = make.text(10, HEX)
    await seen(guard, f'DB_PASSWORD=a{stem}@"9\npostgres://app:b{stem}%409@db/shop')
    for spelling in (f'a{stem}@\\"9', f"a{stem}%40%229", f"b{stem}@9"):
        [masked] = await seen(guard, f"I used {spelling} there")
        assert masked == f"I used {next(iter(placeholders_in(masked)))} there"


async def test_history_stays_as_it_was_sent_when_a_value_is_recognised_later(guard, make):
    value = make.password()
    first = await seen(guard, f"try {value}")
    second = await seen(guard, f"try {value}", f"password: {value}")
    third = await seen(guard, f"try {value}", f"password: {value}", "go on")
    assert second[:1] == first and third[:2] == second and value not in second[1]
    assert value not in (await seen(guard, f"try {value}"))[0]


async def test_own_keys_are_masked_even_for_an_exempt_provider(open_guard, make):
    own, token = make.text(16, HEX), make.github_token()
    guard = await open_guard(
        f"providers: {{local: {{base_url: 'http://127.0.0.1:1', api_key: [ollama, 'k{own}']}}}}\n"
        "gates: {exempt_providers: [local]}"
    )
    [text] = await seen(guard, f"ollama k{own} {token}", provider="local")
    assert re.fullmatch(rf"ollama WSMASK_\w+ {token}", text)
    assert token not in (await seen(guard, f"ollama k{own} {token}"))[0]


async def test_contacts_pass_unless_hipaa_is_on(open_guard):
    text = "Write to jane.roe@clinic.org, MRN: 48213957."
    guard = await open_guard()
    assert await seen(guard, text) == [text] and guard.scrub(text) == text
    await open_guard.store.compliance.set_modes("hipaa")
    assert len(placeholders_in((await seen(guard, text))[0])) == 2
    assert guard.scrub(text) == "Write to [REDACTED:email], MRN: [REDACTED:health_id]."


async def test_a_gate_that_crashes_stops_the_message(guard, monkeypatch):
    monkeypatch.setattr(Sieve, "sift", lambda *_: 1 / 0)
    for sending in (guard.mask(chat("Hi"), "p"), guard.screen("Hi", "trusted")):
        with pytest.raises(Refusal) as caught:
            await sending
        assert caught.value.code == "GATE_FAILED"
    assert "Hi" not in guard.scrub("Hi")


async def test_a_long_scan_does_not_hold_up_other_requests(guard, make, monkeypatch):
    """The long scan cannot end until the short request is through, so on the event loop it would fail."""
    sift, on_a_thread, short_is_through = Sieve.sift, threading.Event(), threading.Event()

    def held(sieve, items, layout, deadline, scope):
        if deadline == NEVER:
            on_a_thread.set()
            assert short_is_through.wait(30)
        return sift(sieve, items, layout, deadline, scope)

    monkeypatch.setattr(Sieve, "sift", held)
    long = asyncio.create_task(
        seen(guard, "".join(f"DB{n}_PASSWORD={make.text(15)}7\n" for n in range(8000)))
    )
    await eventually(on_a_thread.is_set)
    assert await seen(guard, "Hi") == ["Hi"] and not long.done()
    short_is_through.set()
    assert len(placeholders_in((await long)[0])) > 7900


async def test_a_history_that_is_edited_in_the_middle_is_sent_as_edited(guard, make):
    def history(middle):
        filler = [{"role": "user", "content": f"{n} " + "word " * 300} for n in range(12)]
        return {"messages": [*filler[:5], filler[5] | middle, *filler[6:]]}

    key = make.github_token()
    for middle in ({}, {"flag": 1}, {"flag": True}, {"content": "word " * 300 + "changed"}):
        assert (await guard.mask(history(middle), "p")).body == msgspec.json.encode(history(middle))
    for _ in range(2):
        masked = await guard.mask(history({"content": "word " * 300 + key}), "p")
        assert key.encode() not in masked.body and masked.types == ("github_token",)
