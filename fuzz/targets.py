"""What must hold for any input. Each check returns, or raises to report a finding."""

import json
import math
import random
import re
from contextlib import suppress
from functools import partial

import a2a_messages
import archives
import attachments
import imports
import msgspec
import searches
import seeds
import texts
import yaml
from scratch import ENVIRONMENT, FOLDER
from support.rig import body_for, gather_message, user

from waystation.catalog.model import Model, Thinking
from waystation.config.load import load
from waystation.config.routes import Provider, Target
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Annotation, Finish
from waystation.conversation.request import Native
from waystation.conversation.usage import Usage
from waystation.dialects import history
from waystation.dialects.sse import Framer
from waystation.dialects.table import DIALECTS, PROTOCOLS
from waystation.dialects.wire import decode, encode
from waystation.errors import Refusal
from waystation.federation.protocol import envelope, frames
from waystation.federation.protocol.budget import Budget
from waystation.federation.protocol.endpoints import parse_endpoint
from waystation.federation.protocol.identity import Identity, Manifest, read_manifest
from waystation.federation.protocol.invite import Invite, read_invite
from waystation.gates.policy_file import load_policy
from waystation.gates.scanners import scanner_for
from waystation.router.context import RequestContext
from waystation.router.fit.request import fit
from waystation.router.mend.reply import Mender
from waystation.router.reasoning import ReasoningMemory
from waystation.router.upstream.client import ProviderClient
from waystation.router.upstream.queue import Queue

MODELS = [
    Model(text_tool_calls=True),
    Model(native_tools=True, late_system="system", auto_cache=True, thinking=Thinking(efforts=("low",))),
    Model(plain_schemas=True, content="text", tool_format="function_call", reasoning_replay="required"),
    Model(vision=False, numbered_call_ids=True, tool_choices=("auto",), output_schema=False),
]
SIGNER = Identity(bytes(32))
FILE = FOLDER / "input.yaml"


def target(protocol, model):
    return Target(Provider("p", "", protocol, (), "bearer", {}, None, 1, 1, None, None), "m", model)


def _cut(data):
    chance = random.Random(data)
    cuts = sorted(chance.choices(range(len(data) + 1), k=chance.choice([1, 5, len(data)])))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def framing(data):
    """However a stream is split, it has the events that it has when whole."""
    whole, split = Framer(), Framer()
    events = [event for piece in _cut(data) for event in split.feed(piece)]
    assert events + split.end() == whole.feed(data) + whole.end()


def requests(data):
    """A body is refused as invalid, or it can be written for every protocol and kind of model."""
    try:
        body = decode(data)
    except (ValueError, RecursionError):
        return
    for client in DIALECTS.values() if type(body) is dict else ():
        try:
            request = client.read_request(body)
            assert RequestContext(request, {}, len(data), None).tokens >= 0
            ReasoningMemory().complete(None, request)
            client.writer(request).keep_alive()
            for protocol in DIALECTS:
                for model in MODELS:
                    json.loads(encode(fit(request, target(protocol, model), 2000, {}, [])[0]))
        except Failure as failure:
            assert failure.cause == "invalid"


def replies(data):
    """Whatever a provider sends, every client gets a well-formed reply or a failure."""
    streamed = data.startswith(b"[")
    with suppress(ValueError, RecursionError):
        if streamed:
            lines = [line if isinstance(line, str) else json.dumps(line) for line in json.loads(data)]
            data = "".join(f"data: {line}\n\n" for line in lines).encode(errors="replace")
    for protocol, upstream in PROTOCOLS.items():
        for client, (request, tools) in _ASKED[protocol].items():
            reader, mender = upstream.reader([]), Mender(request, target(protocol, MODELS[0]), tools, [])
            events = mender.feed(reader.feed(data) + reader.feed(b"") if streamed else reader.whole(data))
            assert [isinstance(event, Finish | Failure) for event in events].index(True) == len(events) - 1
            ReasoningMemory().remember(None, events)
            mender.output_tokens()
            stream = DIALECTS[client].writer(request).stream(events)
            written = [json.loads(line) for line in re.findall(rb"(?m)^data: (\{.*)", stream)]
            passed_through = any(isinstance(event, Annotation | Native) for event in events)
            if client == "messages" and not passed_through:
                gather_message(written)
            if isinstance(events[-1], Finish):
                json.loads(encode(DIALECTS[client].writer(request).whole(events)))
            elif len(events) == 1:
                break  # it is not this protocol


def _asked(client, protocol):
    request = DIALECTS[client].read_request(seeds.REQUESTS[client])
    return request, fit(request, target(protocol, MODELS[0]), 2000, {}, [])[1]


_ASKED = {protocol: {client: _asked(client, protocol) for client in DIALECTS} for protocol in DIALECTS}


def envelopes(data):
    """Signed here, so that the readers behind the signature are reached."""
    with suppress(Refusal):
        signed = SIGNER.sign("envelope", data) + data
        read = envelope.read(signed)
        envelope.check(SIGNER.key, signed, read, 0)
        assert envelope.read(envelope.sign(SIGNER, read)) == read
        msgspec.json.encode(read.as_message(signed))
    with suppress(Refusal):
        read_manifest(SIGNER.key, SIGNER.sign("manifest", data) + data)
    with suppress(Refusal):
        frames.decode(data, frames.Ack)
    with suppress(Refusal):
        assert frames.pack(frames.unpack(data)) == data
    with suppress(Refusal):
        frames.Framer(b"", b"").unwrap(data)
        raise AssertionError("a frame passed without its key")


def _envelope_seeds():
    fields = {
        "origin": SIGNER.id,
        "recipient": SIGNER.id,
        "type": "note",
        "nonce": 1,
        "sent": 1,
        "expires": 9,
    }
    one = envelope.Envelope(**fields, budget=Budget(), payload={"a": [1.5, "b"]}, changes=("email",))
    ack = frames.Ack(2, (frames.Refused(1, "MALFORMED", True),))
    return [*map(encode, (one, ack, Manifest("box"))), frames.pack([b"a", b"bc"])]


def invites(data):
    """What is accepted is written back as it was read."""
    text = data.decode(errors="replace")  # both arrive in JSON, which holds only whole characters
    with suppress(Refusal):
        assert str(read_invite(text)) == "".join(text.split())
    with suppress(Refusal):
        endpoint = parse_endpoint(text)
        assert parse_endpoint(str(endpoint)) == endpoint and endpoint.is_private in (True, False)
    invite = Invite(SIGNER.key, bytes(16), 9, tuple(data.decode(errors="replace").split()))
    assert read_invite(str(invite)) == invite


def _invite_seeds():
    endpoints = ("wss://[::1]:7700", "wss://盒子.example:1", f"quic://{'ab' * 32}@10.0.0.1:1?relay=public")
    return [text.encode() for text in (*endpoints, str(Invite(SIGNER.key, bytes(16), 9, endpoints)))]


def settings(data):
    """A file is refused, or it routes. Nothing is contacted."""
    FILE.write_bytes(data)
    with suppress(Refusal):
        config = load(FILE, ENVIRONMENT)
        for provider in config.providers.values():
            ProviderClient(provider, Queue(None, None))
        for route in config.served().values():
            if price := route[0][0].model.price:
                price.cost(Usage(1000, 1000), 0)
        config.profile_for("/work")
        config.route("any")


def policies(data):
    """A file is refused, or its patterns can be searched for."""
    FILE.write_bytes(data)
    with suppress(Refusal):
        rules = load_policy(FILE).patterns
        scanner_for(frozenset(rule.type for rule in rules), rules).candidates(b"T-12345 " + data, math.inf)


def histories(data):
    """A turn that follows a remembered one decodes to what it would have alone."""
    known = history.Histories()
    for turn in (_TURN, _TURN.replace(b"]", data, 1), _TURN[:-1] + b"," + data, _TURN):
        place, decoding = known.find(turn, "messages", "a")
        try:
            decoded = decoding()
        except (ValueError, RecursionError):
            with suppress(ValueError, RecursionError):
                assert not decode(turn), "a valid body is refused"
        else:
            assert decoded.body == decode(turn)
            known.keep(place, decoded, len(turn))


_TURN = encode(body_for("messages", [user("a" * history.SHORTEST_REMEMBERED), *[user("b")] * 6]))


def _history_seeds():
    more = b', {"role": "user", "content": [{"text": "\ud83d ]"}]}, 1.5, "a"]'
    return [b" ]", more, b'], "tools": [{"messages": []}]', b'"messages": [1, 2]}']


def _as_json(make):
    return lambda: [json.dumps(value).encode() for value in make()]


TARGETS = {
    "framing": (
        framing,
        lambda: [b'\xef\xbb\xbf: a\r\nevent: b\rdata: {"a":\ndata: 1}\n\ndata: {}\r\n\r\n{}'],
    ),
    "requests": (requests, _as_json(seeds.requests)),
    "replies": (replies, _as_json(seeds.replies)),
    "histories": (histories, _history_seeds),
    "texts": (texts.check, texts.seeds),
    "search-results": (searches.results, searches.result_seeds),
    "search-exchanges": (searches.exchanges, searches.exchange_seeds),
    "attachments": (attachments.bundles, attachments.bundle_seeds),
    "changes": (attachments.changes, attachments.change_seeds),
    "patches": (attachments.patches, attachments.patch_seeds),
    **{
        f"import-{tool}": (partial(imports.check, tool), partial(imports.seeds, tool))
        for tool in imports.TOOLS
    },
    "archives": (archives.check, archives.seeds),
    "envelopes": (envelopes, _envelope_seeds),
    "invites": (invites, _invite_seeds),
    "a2a": (a2a_messages.check, a2a_messages.seeds),
    "a2a-calls": (a2a_messages.calls, a2a_messages.call_seeds),
    "settings": (settings, lambda: [*_as_json(seeds.settings)(), *map(str.encode, seeds.documented())]),
    "policies": (
        policies,
        lambda: [*_as_json(seeds.policies)(), yaml.safe_dump(seeds.policies()[0]).encode()],
    ),
}
