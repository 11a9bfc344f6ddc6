"""What each request of the soak asks, how the provider treats it, and what must come back."""

import json
import random
import re
from dataclasses import dataclass, field

from support.provider import CUT, Call, Raw, Reply
from support.rig import DIALECTS, SCHEMA, assistant, body_for, error, user
from support.secrets import Maker

from waystation.demo.provider import metered, render

TIMEOUT = 3  # the provider's, in the daemon's settings
TRIES = 2  # at each of a route's two targets
# The provider writes each mark out as a paragraph, which makes a reply that overflows every socket buffer.
MARK, PARAGRAPH = "§", "All work and no play makes a long reply. " * 100

EARLY_FAULTS = {
    "503": error(503, "overloaded"),
    "429": error(429, "slow down", {"retry-after-ms": "50"}),
    "html": Raw(502, b"<html>Bad gateway</html>", headers={"Content-Type": "text/html"}),
    "error in a 200": Raw(200, {"type": "error", "error": {"message": "internal error"}}),
    "reset": Raw(chunks=[CUT]),
    "silence": Raw(delay=TIMEOUT * 10),
}
LATE_FAULTS = {"cut": [CUT], "early end": [], "stall": [TIMEOUT * 10]}
FAULTS = {None: 80, **dict.fromkeys([*EARLY_FAULTS, *LATE_FAULTS], 2), "outage": 1, "400": 1}
READERS = {"plain": 900, "hangs up": 70, "slow": 28, "blocked": 2}
TOOLS = {
    "messages": {"name": "save", "input_schema": SCHEMA},
    "responses": {"type": "function", "name": "save", "parameters": SCHEMA},
    "chat": {"type": "function", "function": {"name": "save", "parameters": SCHEMA}},
}


def pick(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def last_note(request):
    """The user's last line, which begins with the case's name."""
    return request.turns[-1].text.rpartition("\n")[2]


class Unserved(Exception):
    """The daemon did not do the job, which only an outage excuses. Nothing excuses a wrong result."""


def marked(text):
    """The parts between ⟦ and ⟧, less what stands between « and », where a secret is masked."""
    return re.findall("⟦.*?⟧", re.sub("«.*?»", "", text), re.DOTALL)


@dataclass
class Case:
    name: str
    client: str = "chat"
    upstream: str = "chat"
    stream: bool = False
    key: str = "open"
    secret: str = ""
    calls_tool: bool = False
    turns: int = 0
    fault: str | None = None
    reader: str = "plain"
    session: str | None = None  # if it is one turn of a long conversation
    history: list = field(default_factory=list, repr=False)
    history_text: str | None = field(default=None, repr=False)
    # What the provider saw and did:
    answers: list = field(default_factory=list)  # one to a call: a Reply, or None for a fault
    leaked: bool = False
    wrong_history: bool = False
    provider_key: str = ""

    @classmethod
    def draw(cls, number, seed):
        chance = Maker(f"{seed}-{number}")
        case = cls(
            name=f"case-{number}",
            client=chance.choice(DIALECTS),
            upstream=chance.choice(DIALECTS),
            stream=chance.random() < 0.7,
            key=pick(chance, {"open": 75, "capped": 20, "tight": 5}),
            secret=chance.github_token() if chance.random() < 0.3 else "",
            calls_tool=chance.random() < 0.3,
            turns=pick(chance, {0: 70, 10: 28, 300: 2}),
            fault=pick(chance, FAULTS),
            reader=pick(chance, READERS),
        )
        if case.reader == "blocked":
            case.stream, case.key = True, "open"
        return case

    @property
    def note(self):
        return f"{self.name} says 你好 🚂 and holds {self.secret or 'nothing'} today."

    def body(self):
        history = list(self.history)
        for turn in range(self.turns):
            history += [user(f"Step {turn} of {self.name}. " * 40), assistant(f"Step {turn} is done.")]
        tools = {"tools": [TOOLS[self.client]]} if self.calls_tool else {}
        return body_for(self.client, [*history, user(self.note)], self.upstream, stream=self.stream, **tools)

    def reply_to(self, note):
        filler = MARK * 1500 if self.reader == "blocked" else " And so on." * 12
        calls = [Call("save", {"path": note})] if self.calls_tool else []
        return Reply(f"Echo: {note}{filler}", reasoning=f"About {self.name}.", calls=calls)

    def expected(self):
        """The text and the tool arguments that the client must get."""
        reply = self.reply_to(self.note)
        return reply.text.replace(MARK, PARAGRAPH), [call.arguments for call in reply.calls]

    def answer(self, request):
        """The provider's side. A fault strikes the first call, and an outage every call."""
        self.leaked |= bool(re.search(rb"ghp_[A-Za-z0-9]{36}", request.raw))
        self.provider_key = request.headers.get("x-api-key") or request.headers["authorization"].split()[-1]
        if self.history_text:
            said = (
                turn.text + "".join(call.arguments["path"] for call in turn.calls) for turn in request.turns
            )
            self.wrong_history |= marked("".join(said)) != marked(self.history_text)
        fault = self.fault if self.fault == "outage" or not self.answers else None
        reply = metered(request, self.reply_to(last_note(request)))
        self.answers.append(None if fault else reply)
        if fault in ("outage", "400"):
            return EARLY_FAULTS["503"] if fault == "outage" else error(400, "That is not allowed.")
        if fault in EARLY_FAULTS:
            return EARLY_FAULTS[fault]
        content_type, chunks = render(request, reply)
        data = b"".join(chunks)
        for mark in (MARK, json.dumps(MARK)[1:-1]):
            data = data.replace(mark.encode(), PARAGRAPH.encode())
        # Pieces end anywhere, in the middle of a character too, and a pause keeps them apart.
        first, second = sorted(random.Random(self.name).sample(range(1, len(data) // 3), 2))
        ending = LATE_FAULTS[fault] if fault else [0.2 if self.reader == "hangs up" else 0.02, data[second:]]
        pieces = [data[:first], 0.02, data[first:second], *ending]
        return Raw(chunks=pieces, headers={"Content-Type": content_type})
