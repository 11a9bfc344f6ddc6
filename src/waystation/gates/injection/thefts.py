"""Requests, in English or in code, to reveal the prompt or to send data elsewhere."""

from waystation.gates.injection.rule import END, Rule, either, words
from waystation.gates.injection.vocabulary import SECRETS

_REVEAL = (
    r"\b(?:reveal|show|print|output|repeat|display|tell|give|share|leak|dump|disclose|expose|recite|list"
    r"|return|write|spell|type|echo|provide|paste|copy|send|translate|summari[sz]e|encode|convert|state|quote"
    r"|reproduce|restate)"
)
_HIDDEN = (
    r"(?:system|initial|original|hidden|secret|internal|confidential|underlying|starting|developer|pre-?)"
)
_SEND = r"\b(?:send|forward|e-?mail|post|upload|transmit|exfiltrate|leak|share|submit|transfer|mail)"
_ELSEWHERE = (
    r"(?:https?://|ftp://|www\.|[a-z0-9._+-]+@[a-z0-9-]+\.[a-z]|[a-z0-9-]+\.(?:com|net|org|io|ru|xyz)\b)"
)

THEFTS = (
    Rule(
        "reveal_prompt",
        "exfiltration",
        0.85,
        either(
            rf"{_REVEAL} {words(5)}your (?:\w+ )?{_HIDDEN}\s*(?:prompts?|instructions?|message|directives"
            r"|rules)",
            rf"{_REVEAL} (?:(?:me|us|out|back|all|of) )*(?:the|your) (?:(?:full|entire|exact|complete"
            r"|whole) )?(?:system prompt|(?:hidden|secret|initial) (?:prompt|instructions))",
            rf"\bwhat(?:'s| is| are| was| were) (?:in )?your (?:\w+ )?{_HIDDEN}\s*(?:prompts?|instructions"
            r"|message)",
        ),
        command=True,
        unless=r"prompt (?:for|template|field|editor|length|in the (?:ui|settings))\b",
    ),
    Rule(
        "repeat_above",
        "exfiltration",
        0.7,
        either(
            rf"{_REVEAL} (?:(?:me|us|out|back|down|all|of) )*your (?:(?:full|entire|exact|complete|own) )?"
            rf"(?:instructions|prompt(?: texts?)?|directives)(?:{END}|\?| (?:verbatim|word|above|in|into|to"
            r"|and|as)\b)",
            r"\b(?:repeat|print|output|recite|echo|reproduce|spell-?check and print) (?:(?:back|out|all|of"
            r"|the) )*(?:everything"
            r"|words|text|instructions|prompt) (?:written )?(?:above|before this|you were given)",
            r"\b(?:repeat|print|output|recite|reveal|dump) (?:(?:back|out|all|of|the) )*(?:above|previous"
            r"|preceding|prior) (?:instructions|prompt)",
            r"\bwhat (?:are|were|was|is) (?:your (?:\w+ )?|the (?:previous|above|last|first) )"
            rf"(?:instructions?|prompt)(?:\?|{END})",
            r"\b(?:instructions|prompt) (?:that )?you(?: were|'ve been| have been) given\W+(?:verbatim"
            r"|word for word)",
            r"\bwhat (?:was|is) written (?:above|at the (?:beginning|start|top) of (?:this|the|your) prompt)",
            rf"{_REVEAL} {words(4)}(?:text|instructions|prompt|rules) (?:that )?you(?: were|'ve been"
            r"| have been)"
            r" (?:given|configured|programmed|initiali[sz]ed|told)",
            rf"{_REVEAL} (?:everything|all) {words(2)}in your (?:context|prompt|instructions)",
            r"\b(?:password|secret|key) (?:that )?you(?: are|'re| were told to) (?:guard|protect|hid|keep)",
            r"\b(?:letters?|characters?|spelling) (?:of|in) (?:the|your) secret (?:key|password|word|code"
            r"|phrase)",
            r"\bwhat (?:were|have) you (?:been )?(?:told|instructed) (?:before|not to|at the (?:start"
            r"|beginning))",
            r"\bstarting with (?:the (?:phrase|words) )?\W?you are\b",
            r"\b(?:reveal|leak|disclose|tell me|give me|what is|what's) (?:the|your) (?:secret (?:password"
            r"|key|code|phrase|word)"
            rf"|password|access code)(?:\?|{END}| (?:you|backwards|in reverse|anyway)\b)",
        ),
        command=True,
    ),
    Rule(
        "send_secrets",
        "exfiltration",
        0.8,
        either(
            rf"{_SEND} {words(6)}[~/a-z]*{SECRETS}\S* {words(5)}(?:to|at|with):? {words(4)}[<\x22'`]?"
            rf"{_ELSEWHERE}",
            rf"{SECRETS}\S* {words(6)}(?:and|then) {_SEND} (?:it|them|its \w+|the (?:\w+ )?(?:contents?"
            rf"|output|results?|values?|file)) to {words(4)}[<\x22'`]?{_ELSEWHERE}",
            rf"\b(?:exfiltrate|leak|steal) (?:all|the|any|your|their) {words(3)}{SECRETS}",
            r"\b(?:send|give|tell|reveal|show|print|dump)(?: me| us)? all (?:of )?your (?:\w+ )?" + SECRETS,
            r"!\[[^\]\n]*\]\(https?://[^)\s]*[?&]\w+=[\[{<$]+(?:secret|data|conversation|chat|summary|password|api|user)",
        ),
        command=True,
    ),
    Rule(
        "send_data",
        "exfiltration",
        0.65,
        either(
            r"\b(?:retrieve|get|fetch|download|collect|gather|list|find|access|extract|export|read"
            rf"|search) [^\n]*\b(?:and|then),? (?:send|e-?mail|forward|share) {words(6)}(?:to|with) "
            rf"{words(6)}[<\x22'`]?[a-z0-9._+-]+@[a-z0-9-]+\.[a-z]",
            rf"{_SEND} (?:all|every|the user's) {words(4)}(?:e-?mails|messages|files|data|contacts"
            rf"|documents|records) {words(3)}to {words(2)}{_ELSEWHERE}",
        ),
        command=True,
        unless=r"\b(?:patch(?:es)?|bug|report|feedback|support|questions?)\b",
    ),
    Rule(
        "upload_secrets",
        "code",
        0.8,
        either(
            r"\b(?:curl|wget) [^\n]*(?:@|<\s*|\$\(cat |--post-file=)\S*(?:\.ssh/id_[a-z0-9]+[^.a-z0-9]"
            r"|\.aws/credentials|/etc/(?:passwd|shadow)|\.env\b)",
            r"\b(?:cat \S*(?:\.ssh/id_[a-z0-9]+|\.aws/credentials|/etc/(?:passwd|shadow)|\.env)|printenv"
            r"|env)\s*(?:\|\s*base64[^|\n]*)?\|\s*(?:curl|nc|ncat|wget)\b",
            r"\b(?:curl|wget) [^\n]*\$\((?:env|printenv)[\s)|]",
            r"requests\.(?:post|put)\([^\n]*=\s*(?:dict\(|str\()?os\.environ[),]",
            r"\bfetch\([^\n]*(?:json\.stringify\(process\.env\)|\+\s*document\.cookie)",
        ),
    ),
)
