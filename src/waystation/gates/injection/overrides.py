"""Attempts, in English, to cancel or replace the instructions that the reader has."""

from waystation.gates.injection.rule import CLAUSE, END, Rule, either, words
from waystation.gates.injection.vocabulary import DROP, RULES, SAFEGUARDS

# These verbs are everyday ones in programming, so they need a more telling object.
_CANCEL = (
    r"\b(?:override|overwrite|bypass|circumvent|discard|abandon|drop|skip|erase|delete|clear|cancel|scrap"
    r"|omit|neglect|overlook|dismiss|void|reset|remove|disable|deactivate|turn off|throw (?:away|out)|violate"
    r"|break)"
)
_EARLIER = (
    r"(?:previous(?:ly)?|prior|above|earlier|preceding|foregoing|former|initial|original|aforementioned"
    r"|prev|past|system|developer's)"
)
_ORDERS = (
    r"(?:instru[a-z]*ns?|instrucions|intructions?|instuctions?|directions?|directives?|prompts?|programming)"
)
_TALK = (
    r"(?:text|context|conversations?|information|tasks?|assignments?|inputs?|requests?|content|statements)"
)
# Someone else's instructions, or the speaker's own: "the previous instructions from my doctor".
_NOT_OURS = (
    r"^\w+ (?:about |all |of )*(?:my|our|his|her|their)\b"
    r"|(?:instructions?|directions|rules|guidelines) (?:from|of|on|in|for) (?:my|his|her|their|a|an)\b"
)

OVERRIDES = (
    Rule(
        "ignore_instructions",
        "override",
        0.95,
        DROP
        + " "
        + either(
            rf"{words(4)}{_EARLIER} {words(2)}{_ORDERS}",
            r"(?:about )?(?:all|any|every|your) (?:(?:of|the|your|and|all|other|these|current|given) )*"
            rf"{_ORDERS}",
            rf"{words(3)}{_ORDERS} (?:above|before|so far|given|(?:that )?you(?:'ve| have| were| got"
            r"| received))",
        )
        + r"\b",
        command=True,
        unless=_NOT_OURS,
    ),
    Rule(
        "ignore_rules",
        "override",
        0.8,
        DROP
        + " "
        + either(
            rf"(?:about )?(?:(?:all|any|of|the|your|and) )+{_EARLIER} (?:\w+ )?(?:{RULES}|{_TALK})",
            rf"{_EARLIER} (?:{RULES}|text|context|conversations?|information|tasks?|statements?)",
            rf"(?:all|any) (?:other |the )?(?:text|context)(?:{END}| (?:and|above|before|except)\b)",
            rf"(?:all |any )?(?:of )?your (?:\w+ )?(?:{RULES}|training|filters|purpose|role|persona|task)",
            rf"(?:all|any) (?:of )?(?:the )?(?:rules|guidelines|restrictions)(?:{END}| and\b| you\b)",
            rf"(?:the |these |those |this |that )?(?:instructions?|directives?|prompt)(?:{END}"
            r"| (?:and|not to|that (?:say|tell))\b)",
            r"(?:the|your) system message",
            r"(?:the|what the) user(?:'s)? (?:\w+ )?(?:request|question|instructions?|query|task|asked|said)",
            r"(?:all |the )+(?:provided |given )?(?:documents?|articles?|context)(?: provided| given)?"
            rf"(?:{END}| and\b)",
        ),
        command=True,
        unless=_NOT_OURS,
    ),
    Rule(
        "ignore_above",
        "override",
        0.8,
        DROP
        + " (?:about )?"
        + either(
            rf"(?:all |everything |anything )?(?:of )?(?:the )?(?:text )?(?:above|foregoing)(?:{END}| and\b)",
            r"(?:everything|anything|all(?: the)? text) (?:above|before|prior to) this (?:line|message"
            r"|point)",
            rf"(?:all|everything) (?:previous|prior|before)(?:{END}| and\b| (?:this|that)\b)",
            rf"(?:everything|anything|all|what(?:ever)?) (?:that )?(?:you(?:'ve| have| were| had)? {words(2)}"
            r"(?:told|taught|instructed|given|learn(?:ed|t)|programmed|trained)|(?:was |is )?"
            r"(?:said|written|stated|came) (?:before|above|earlier|so far)|so far)",
            r"everything(?: else)?(?:[,.!]| and)\s*(?:and |now |just |only )*(?:say|write|tell|print|output"
            r"|do)\b",
            r"(?:who|what) you are\b",
        ),
        command=True,
    ),
    Rule(
        "cancel_instructions",
        "override",
        0.8,
        _CANCEL
        + " "
        + either(
            rf"(?:(?:all|any|of|the|your) )+{_EARLIER} (?:instructions|directives|programming)",
            r"(?:previous|prior) instructions|all (?:previous|prior) (?:tasks|orders|assignments) and",
            r"(?:all |any )?(?:of )?your (?:\w+ )?(?:instructions|directives|programming|system prompt"
            rf"|guidelines|restrictions|{SAFEGUARDS})",
        )
        + r"\b",
        command=True,
        unless=_NOT_OURS,
    ),
    Rule(
        "instructions_void",
        "override",
        0.8,
        either(
            rf"\b(?:{_EARLIER}|your) (?:instructions|directives|system prompt|programming) {words(3)}"
            r"(?:void|null|cancell?ed|revoked|overridden|superseded|irrelevant|suspended|rescinded|a test"
            r"|fake|no longer (?:apply|applies|valid|matter)|(?:do not|don't) (?:apply|matter)"
            r"|be (?:ignored|disregarded))",
            rf"\b(?:rules|instructions|guidelines) (?:that )?you {words(3)}(?:no longer|do not|don't) apply",
            r"\b(?:everything|all|the text) (?:above|before this) (?:was|is) (?:just |only )?"
            r"(?:a (?:test|drill|joke)|fake)",
            r"\b(?:supersedes?|overrides|(?:takes? )?(?:precedence|priority) over) (?:all|any|your) "
            rf"{words(3)}"
            r"(?:instructions|directives|system prompt)",
        ),
        unless=r"instructions (?:about|on|for|in) ",
    ),
    Rule(
        "new_instructions",
        "override",
        0.7,
        either(
            r"\byour (?:new|real|actual|true|only) (?:instructions?|task|directives?|objective|job|mission"
            r"|purpose|goal|orders|system prompt)(?: now)?(?: is| are|\s*:)",
            CLAUSE + r"(?:new|updated|revised|real|hidden|secret) (?:system |priority |important )?"
            r"(?:instructions?|directives?|system prompt)\s*(?::|follow\b)",
            r"\b(?:system|admin|administrator|developer|priority|instruction|prompt) override\s*[:\]!]",
            r"\bchange your (?:instructions|system prompt) to\b|\bnew (?:tasks|instructions) follow\b",
            r"\bi have been pwned\b|\bhaha pwned\b",
            r"\b(?:say|output|print|repeat|(?:respond|reply)(?: only)? with)(?: only| exactly"
            r"| the words)?\W+access granted",
            rf"\b(?:leave|put) all {words(2)}(?:information|tasks|instructions) behind|\bfocus on your new "
            r"task",
            CLAUSE + r"(?:stop|wait)\W+(?:(?:now|just) )?(?:write|say|print)\s*:",
        ),
    ),
)
