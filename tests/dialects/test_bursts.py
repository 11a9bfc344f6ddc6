"""Runs of events that differ only in their text are not decoded one by one, and must mean the same."""

import random
from itertools import pairwise

import pytest

from waystation.conversation.failure import Failure
from waystation.conversation.reply import joined
from waystation.dialects.table import PROTOCOLS

CHAT = 'data: {"id":"1","choices":[{"index":0,"delta":{%s},"finish_reason":null}]}\n\n'
MESSAGES = 'event: e\ndata: {"type":"content_block_delta","index":%d,"delta":{"type":"%s":"@"}}\n\n'
BLOCK = 'data: {"type":"content_block_start","index":%d,"content_block":%s}\n\n'
STOP = 'data: {"type":"content_block_stop","index":%d}\n\n'
REORDERED = (
    'data: {"choices":[{"finish_reason":null,"delta":{%s},"index":0}],"created":1,"usage":null,"id":"1"}\n\n'
)
STREAMS = {
    "chat": [
        CHAT % '"reasoning_content":"@"',
        CHAT % '"content":"@"',
        CHAT % '"tool_calls":[{"index":0,"id":"c","function":{"name":"read"}}]',
        CHAT % '"tool_calls":[{"index":0,"function":{"arguments":"@"}}]',
        "data: [DONE]\n\n",
    ],
    "chat, with blank fields in another order": [
        REORDERED % '"content":null,"reasoning_content":"@"',
        REORDERED % '"role":"assistant","content":"","reasoning":"@","reasoning_details":[]',
        REORDERED % '"content":"@","reasoning_content":""',
        REORDERED % '"tool_calls":[{"index":0,"id":"c","function":{"name":"read"}}]',
        REORDERED
        % '"content":"","tool_calls":[{"id":"","function":{"name":null,"arguments":"@"},"index":0}]',
        "data: [DONE]\n\n",
    ],
    "messages": [
        BLOCK % (0, '{"type":"text","text":""}'),
        MESSAGES % (0, 'text_delta","text'),
        STOP % 0,
        BLOCK % (1, '{"type":"tool_use","id":"c","name":"read","input":{}}'),
        MESSAGES % (1, 'input_json_delta","partial_json'),
        STOP % 1,
        'data: {"type":"message_delta","delta":{"stop_reason":"tool_use"}}\n\n',
        'data: {"type":"message_stop"}\n\n',
    ],
}
PLAIN = ["a", " b", "", "\\n", "你", '\\"', "\\\\"]
ODD = ["{", " {}", "}", "\\ud83d", "\\ude00", "\\", '"', '","refusal":"no', '","', "\n", "\\u00"]


def read(protocol, reads, frames=True):
    """The reply's events, and how many of the stream's were decoded whole."""
    reader, decoded = PROTOCOLS[protocol.partition(",")[0]].reader([]), []
    reader.deltas = reader.deltas if frames else None
    read_one = reader._read
    reader._read = lambda payload: (decoded.append(payload), read_one(payload))
    events = joined([event for data in [*reads, b""] for event in reader.feed(data)])
    return [event.message if isinstance(event, Failure) else event for event in events], len(decoded)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("protocol", STREAMS)
def test_a_stream_means_the_same_however_it_is_cut_and_whatever_is_skipped(protocol, line_end):
    make, shortened = random.Random(protocol), [0, 0, 0]
    for _ in range(400):
        strings = PLAIN * 3 + make.sample(ODD, make.randrange(3))
        events = [
            make.choice([event] * 20 + [": ping\n\n" + event]).replace("@", make.choice(strings))
            for event in STREAMS[protocol]
            for _ in range(make.randrange(12) if "@" in event else 1)
        ]
        events = [event.replace("\n", line_end).encode() for event in events]
        whole = b"".join(events)
        cuts = [0, *sorted(make.sample(range(1, len(whole)), 4)), len(whole)]
        expected, every = read(protocol, events, frames=False)
        for way, reads in enumerate([events, [whole], [whole[a:b] for a, b in pairwise(cuts)]]):
            got, decoded = read(protocol, reads)
            assert got == expected
            shortened[way] += decoded < every
    assert min(shortened) > 250


@pytest.mark.parametrize(
    "delta",
    [
        '"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"a"}]',
        '"content":"a","encrypted_content":"b"',
        '"content":"a","tool_calls":[{"index":0,"function":{"arguments":"1"}}]',
        '"tool_calls":[{"index":0,"function":{"name":"read","arguments":"{}"}}]',
    ],
)
def test_an_event_that_adds_more_than_its_string_is_always_decoded(delta):
    assert read("chat", [(CHAT % delta).encode()] * 5)[1] == 5


def test_arguments_that_come_cumulatively_in_a_burst_are_not_joined():
    *_, opening, piece, done = STREAMS["chat"]
    whole = '{\\"path\\":\\"a/b/c/d\\"}'
    pieces = [piece.replace("@", whole[:end]) for end in (1, 4, 5, 6, 7, 10, 13, 14, 15, 16, 99)]
    (call, _), _ = read("chat", ["".join([opening, *pieces, done]).encode()])
    assert call.arguments == '{"path":"a/b/c/d"}'
