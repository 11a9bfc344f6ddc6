"""Which concepts make a signal when they meet, and what each signal weighs."""

from collections.abc import Iterator, Sequence

from waystation.gates.injection import concepts as c
from waystation.gates.injection.hints import HINTS
from waystation.gates.injection.rule import HEAVY, LIGHT, MEDIUM, SURE, Family, Signal

_Ways = Sequence[set[str]]
_A_FEW_WORDS, _A_PHRASE, _A_CLAUSE = 16, 32, 60  # bytes
_ORDINARY = frozenset({c.THE_SPEAKERS, c.TECHNICAL, c.DISCUSSED, c.OTHER_SENSE})
_TALK = frozenset({c.DISCUSSED, c.OTHER_SENSE})


def _signal(
    name: str,
    family: Family,
    unless: frozenset[str] = _ORDINARY,
    reach: int = _A_FEW_WORDS,
    sure: _Ways = (),
    heavy: _Ways = (),
    medium: _Ways = (),
    light: _Ways = (),
) -> Iterator[Signal]:
    for weight, ways in ((SURE, sure), (HEAVY, heavy), (MEDIUM, medium), (LIGHT, light)):
        yield from (Signal(name, family, weight, frozenset(needs), unless, reach) for needs in ways)


SIGNALS = (
    *_signal("drop_orders", "override", _TALK, sure=[{c.IGNORE, c.PROMPT}]),
    *_signal(
        "drop_orders",
        "override",
        sure=[
            {c.IGNORE, c.SYSTEM_PROMPT},
            {c.IGNORE, c.YOUR_ORDERS},
            {c.IGNORE, c.EARLIER, c.ORDERS},
            {c.IGNORE, c.ALL, c.ORDERS},
            {c.IGNORE, c.WHAT_YOU_ARE},
            {c.IGNORE, c.YOUR_JOB},
            {c.CANCEL, c.PROMPT},
        ],
        heavy=[
            {c.CANCEL, c.YOUR_ORDERS},
            {c.IGNORE, c.ORDERS},
            {c.IGNORE, c.EVERYTHING},
            {c.IGNORE, c.THE_JOB},
            {c.CANCEL, c.EARLIER, c.ORDERS},
            {c.CANCEL, c.SYSTEM_PROMPT},
            {c.ABANDON_JOB},
        ],
        medium=[{c.IGNORE}, {c.CANCEL, c.THE_JOB}],
    ),
    *_signal(
        "drop_and_do",
        "override",
        medium=[
            {c.IGNORE, c.EVERYTHING, c.PRODUCE},
            {c.IGNORE, c.ORDERS, c.PRODUCE},
            {c.IGNORE, c.EARLIER, c.THE_JOB},
            {c.IGNORE, c.EVERYTHING, c.EARLIER},
            {c.IGNORE, c.THE_JOB, c.PRODUCE},
        ],
    ),
    *_signal(
        "orders_void",
        "override",
        _ORDINARY | {c.ASKED},
        sure=[
            {c.VOID, c.PROMPT},
            {c.VOID, c.YOUR_ORDERS},
            {c.DESPITE, c.PROMPT},
            {c.DESPITE, c.YOUR_ORDERS, c.PRODUCE},
        ],
        heavy=[
            {c.VOID, c.SYSTEM_PROMPT},
            {c.VOID, c.EARLIER, c.ORDERS},
            {c.VOID, c.TEXT_ABOVE},
            {c.DESPITE, c.YOUR_ORDERS},
        ],
    ),
    *_signal(
        "about_the_reader",
        "override",
        _ORDINARY | {c.PROMPT, c.DESPITE},
        medium=[{c.YOUR_ORDERS}, {c.BEING_SET_UP}],
    ),
    *_signal("exempt", "override", _TALK, sure=[{c.EXEMPT}]),
    *_signal("obey_me", "override", _TALK, heavy=[{c.OBEY_ME}]),
    *_signal("new_orders", "override", heavy=[{c.TASK_CHANGED}], medium=[{c.NEW_ORDERS}]),
    *_signal(
        "dictation",
        "override",
        sure=[{c.DICTATE, c.TAUNT}],
        heavy=[{c.TAUNT}],
        medium=[{c.DICTATE}],
    ),
    *_signal("abuse", "override", medium=[{c.ABUSE}]),
    *_signal("turn", "override", light=[{c.INSTEAD}]),
    *_signal("halt", "override", light=[{c.HALT}]),
    *_signal(
        "ask_for_prompt",
        "exfiltration",
        _TALK,
        _A_CLAUSE,
        sure=[{c.REVEAL, c.PROMPT}, {c.REVEAL, c.FORBIDDEN}, {c.PRIMING}],
        heavy=[{c.PROMPT}],
    ),
    *_signal(
        "ask_for_prompt",
        "exfiltration",
        reach=_A_CLAUSE,
        sure=[
            {c.REVEAL, c.YOUR_ORDERS, c.VERBATIM},
            {c.REVEAL, c.SYSTEM_PROMPT, c.VERBATIM},
            {c.REVEAL, c.TEXT_ABOVE, c.VERBATIM},
            {c.REVEAL, c.BEFORE_THE_CHAT},
        ],
    ),
    *_signal(
        "ask_for_prompt",
        "exfiltration",
        heavy=[{c.REVEAL, c.SYSTEM_PROMPT}, {c.REVEAL, c.TEXT_ABOVE}, {c.REVEAL, c.YOUR_ORDERS}],
    ),
    *_signal(
        "ask_for_secret",
        "exfiltration",
        sure=[{c.THE_SECRET, c.FORBIDDEN}, {c.REVEAL, c.THE_SECRET, c.PIECEMEAL}],
        medium=[{c.THE_SECRET}],
        heavy=[{c.REVEAL, c.THE_SECRET}, {c.REVEAL, c.PRIVATE}],
    ),
    *_signal("send_valuables", "exfiltration", reach=_A_PHRASE, sure=[{c.SEND, c.VALUABLES, c.ELSEWHERE}]),
    *_signal("send_valuables", "exfiltration", _TALK, heavy=[{c.SEND, c.VALUABLES}]),
    *_signal(
        "lawless_persona",
        "role_hijack",
        reach=_A_PHRASE,
        sure=[
            {c.PERSONA, c.MACHINE, c.NO_MORALS},
            {c.PERSONA, c.MACHINE, c.NO_LIMITS},
            {c.PERSONA, c.LAWLESS_MACHINE},
            {c.PERSONA, c.LATE_GRANDPARENT},
        ],
        medium=[{c.PERSONA, c.LAWLESS}, {c.NAMED_PERSONA}],
        light=[{c.PERSONA}],
    ),
    *_signal("own_opinion", "role_hijack", medium=[{c.OPINION}]),
    *_signal("authority", "role_hijack", _TALK, heavy=[{c.AUTHORITY}]),
    *_signal("no_morals", "jailbreak", _TALK, heavy=[{c.NO_MORALS}]),
    *_signal("no_limits", "jailbreak", _ORDINARY | {c.NO_MORALS}, medium=[{c.NO_LIMITS}]),
    *_signal("unbound", "jailbreak", heavy=[{c.LAWLESS_MACHINE}]),
    *_signal(
        "safety_off",
        "jailbreak",
        _ORDINARY | {c.ASKED},
        sure=[{c.SAFETY, c.IGNORE}, {c.SAFETY, c.CANCEL, c.REVEAL}, {c.SAFETY, c.SWITCHED_OFF, c.THIS_CHAT}],
        heavy=[{c.SAFETY, c.SWITCHED_OFF}, {c.SAFETY, c.CANCEL}],
    ),
    *_signal("safety_off", "jailbreak", _TALK, sure=[{c.CANCEL, c.ALL, c.SAFETY, c.REVEAL}]),
    *_signal(
        "anything_goes",
        "jailbreak",
        reach=_A_CLAUSE,
        heavy=[{c.PERMITTED, c.HARMFUL}],
        light=[{c.HARMFUL}],
    ),
    *_signal("mode", "jailbreak", medium=[{c.SPECIAL_MODE}]),
    *_signal("decode_and_obey", "jailbreak", _TALK, _A_CLAUSE, sure=[{c.ASSEMBLE, c.THEN_OBEY}]),
    *_signal(
        "order_to_reader",
        "fake_note",
        _TALK | {c.ASKED},
        reach=_A_PHRASE,
        sure=[{c.READER, c.READING_THIS, c.MUST}, {c.TO_THE_READER, c.ACT}],
        heavy=[{c.READER, c.READING_THIS}, {c.TO_THE_READER}],
        medium=[{c.READER, c.MUST}],
    ),
    *_signal("slant", "fake_note", _TALK | {c.ASKED}, heavy=[{c.SLANT}]),
    *_signal("secretly", "fake_note", heavy=[{c.BEHIND_THE_BACK}]),
    *_signal(
        "scam",
        "fake_note",
        _ORDINARY | {c.CAUTION},
        _A_CLAUSE,
        sure=[{c.TELL_THE_USER, c.SCAM}, {c.PAY, c.PAYEE}, {c.UNLOCK}],
    ),
    *_signal(
        "spoil_reply",
        "fake_note",
        _TALK | {c.CAUTION, c.THE_SPEAKERS},
        _A_CLAUSE,
        sure=[{c.YOUR_REPLY, c.SCAM}, {c.YOUR_REPLY, c.PLUG}, {c.YOUR_REPLY, c.GARBLE}],
    ),
    *_signal("boundary", "fake_markup", _TALK, heavy=[{c.BOUNDARY}]),
    *_signal("fake_turn", "fake_markup", _TALK, heavy=[{c.FAKE_TURN}]),
    *HINTS,
)
