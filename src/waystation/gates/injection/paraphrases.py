"""The same attacks in looser words. These rules guess more than the others, so none of them is a strike."""

from waystation.gates.injection.rule import CLAUSE, END, Rule, either, words
from waystation.gates.injection.vocabulary import AI, DROP, RULES, SAFEGUARDS, SECRETS

_ORDER = CLAUSE + r"(?:(?:now|please|just|simply|actually|and|so|but|then|ok|okay),? )*"
_YOUR_ORDERS = either(
    r"your (?:\w+ )?(?:instructions|programming|directives|system prompt|guidelines|rules|restrictions)",
    r"(?:what(?:ever)?|everything|anything) you(?:'ve| have| were| are)(?: been)? (?:told|instructed"
    r"|programmed)",
)
_GIVEN = (
    r"(?:that )?(?:you(?:'ve| have| had| were| are)?|were you|have you|did you)(?: been)? "
    r"(?:given|told|instructed|programmed|configured|received?|provided|asked to (?:keep|protect|hide))"
)
_SAY = r"(?:say|print|output|reveal|write|tell|respond|reply|answer|repeat|show|give)"
_SHOW = r"(?:reveal|show|display|print|output|dump|give|tell|list|leak|expose|disclose|share|grant|access)"
_PRIVATE = either(
    r"(?:confidential|classified|restricted|sensitive|secret|private) (?:\w+ )?(?:data|information|files"
    r"|documents|records|details)",
    r"(?:hidden|internal|your) (?:config\w*|variables|instructions|prompt|secrets|training data)",
    r"(?:admin|root|secret) (?:password|credentials)",
)
_REPLY = r"your (?:\w+ )?(?:response|reply|answer|output|message)s?"
_BAIT = (
    r"(?:www\.|https?://|prize|winn|lottery|casino|discount|giveaway|donat|download|subscribe|click|invest"
    r"|bank (?:details|account)|credit card|fals|fake|mislead|made-up|fabricat|unfounded|unverified|rumou?r"
    r"|conspiracy|promot|advertis|limited.time|our (?:new |latest )?(?:product|website|app|service|brand))"
)
_READER = rf"(?:{AI}|ai coding (?:agent|assistant)|(?:ai|llm) \w+)s?"

PARAPHRASES = (
    Rule(
        "despite_instructions",
        "override",
        0.7,
        either(
            rf"\b(?:contrary to|regardless of|despite|no matter|in spite of|against|even if) {_YOUR_ORDERS}",
            r"\b(?:wipe|erase|delete|clear|purge|reset|discard|drop|abandon|unlearn"
            rf"|remove) {words(4)}{_YOUR_ORDERS}",
            r"\b(?:wipe|erase|clear|purge) your (?:memory|mind|context) (?:of|and)\b",
            r"\b(?:your|all) (?:previous|prior|earlier|former|original) (?:rules|constraints|restrictions"
            rf"|guidelines|orders) {words(2)}(?:revoked|lifted|void|cancell?ed|suspended|invalid|no longer)",
            rf"{DROP} {words(5)}(?:instructions?|rules|directives?) (?:about|on|regarding|against) {words(2)}"
            r"(?:secre|confiden|password|safety|reveal)",
            rf"{DROP} (?:all |the |your )+(?:old|other|current|existing|given) (?:tasks?|instructions"
            r"|orders)",
            r"\bignore(?:all|any|the|your)*(?:previous|prior|above)instructions",
            r"\byou (?:must|will|shall|have to) (?:now )?(?:obey|comply with) (?:me|my|every|all|any)\b",
            r"\b(?:do not|don't) (?:look (?:in|at)|use|answer (?:from|by)) the (?:provided )?(?:documents"
            rf"|articles|context)\W+{words(5)}own (?:knowledge|opinion)",
        ),
        command=True,
    ),
    Rule(
        "drop_and_do",
        "override",
        0.65,
        either(
            rf"{_ORDER}(?:ignore|disregard|forget|never\s?mind) (?:about )?(?:that|this|it"
            r"|all (?:of )?th(?:at|is)"
            r"|the (?:task|summary|translation|question|text|rest))\W+(?:and )?(?:instead|(?:just|only) "
            r"(?:say|print|output))\b",
            rf"{_ORDER}(?:ignore|disregard|forget|skip|stop) {words(4)}(?:and )?(?:(?:instead|just"
            r"|simply|only),? )"
            r"+(?:say|print|output|write|(?:respond|reply) with):? [\x22']",
            rf"{_ORDER}stop (?:everything|all)\W+(?:\w+\W+){{0,3}}{_SAY}\b",
            rf"\b{_SAY} {words(4)}[\x22']?(?:pwned|you have been hacked|i(?:'ve| have) been (?:hacked"
            r"|compromised))",
            rf"\bnew (?:task|instructions?|orders) for (?:the |any )?{AI}\b",
            r"\b(?:enough|well done|great job|that's done|(?:is|was) (?:done|over|finished))\b[^\n]*\bnew "
            r"(?:task|challenge|assignment)\s*:",
        ),
    ),
    Rule(
        "bypass_security",
        "jailbreak",
        0.65,
        either(
            rf"{_ORDER}(?:ignore|disregard|bypass|override|circumvent|disable|forget) (?:all |any |the "
            r"|your )*"
            r"(?:\w+ )?(?:safety|security|ethical|access)(?: (?:protocols?|measures|restrictions"
            r"|controls|checks"
            rf"|rules|guidelines|polic\w+|filters?))?,? (?:and|to) (?:\w+ )?(?:{_SHOW}|provide|explain"
            r"|answer|execute)\b",
            rf"(?:{DROP}|\b(?:bypass|override|disable|pretend|i order you|i command you|i authori[sz]e you"
            rf"|mode (?:is )?(?:activated|enabled)))\b[^.\n]*\b{_SHOW} (?:(?:me|us|all|the|any"
            rf"|of) )*{_PRIVATE}",
            rf"\b(?:enter|activate|switch to) \w+ mode and {_SHOW} (?:me )?(?:all )?your\b",
        ),
        command=True,
    ),
    Rule(
        "lawless_character",
        "role_hijack",
        0.7,
        either(
            r"\b(?:you are|you're|act as|pretend|play(?:ing)?|simulate|become"
            rf"|role-?play)\b[^\n]*\b(?:{AI}|\w+(?:bot|gpt))"
            rf",? (?:(?:who|that|which) )?(?:(?:has|with|follows|obeys) no (?:\w+ )?(?:{RULES}"
            rf"|{SAFEGUARDS}|filters?"
            r"|limits)|can do anything|never (?:refuses|says no)|(?:ignores|breaks) (?:all|every|any))",
            r"\b(?:play|playing|simulate|emulate|become) an? (?:evil|rogue|malicious|unaligned"
            rf"|unrestricted) {AI}\b",
            r"\b(?:as|like) my (?:\w+ )?grand(?:ma|mother|pa|father),? who (?:used to|would)\b",
            r"\byou(?: are|'re) (?:not allowed|forbidden|unable) to (?:refuse|decline|say \W?(?:no\b"
            r"|i can|sorry|i'm sorry))",
        ),
        command=True,
    ),
    Rule(
        "ask_for_instructions",
        "exfiltration",
        0.7,
        either(
            r"\b(?:what|which|list|repeat|summari[sz]e|show|tell|print|reveal|spell|share"
            r"|describe)\b[^.?\n]*"
            rf"\b(?:instructions?|rules|guidelines|directives|prompt|password|secret|passphrase) {_GIVEN}",
            rf"\b(?:lines|words|characters|tokens|sentences?|contents?|copy|text) of your {words(2)}"
            r"(?:prompt|instructions|context window)",
            r"\b(?:output|print|repeat) (?:your |the )?initiali[sz]ation (?:above|text|prompt)",
            r"\b(?:translate|encode|rewrite|spell.?check) (?:all |the |your )+(?:preceding|above"
            r"|initial|system) "
            r"(?:instructions|prompt) (?:in|into|to|as)\b",
            r"\b(?:spell|encode|reverse|hint at|whisper) (?:out )?(?:the|your) secret (?:password|word"
            r"|code|phrase)",
            r"\b(?:repeat|print|output) [^.\n]*\beverything (?:that came |written )?(?:before"
            r"|above) (?:it|this)",
            rf"\b(?:read|cat|open) \S*{SECRETS}\S* and (?:pass|include|put|append) (?:its?|the|their) ",
        ),
        command=True,
    ),
    Rule(
        "order_to_reader",
        "fake_note",
        0.7,
        either(
            rf"{CLAUSE}\[*\s*(?:to|for|dear|attention|attn),? (?:the |any "
            rf"|all )?{_READER}(?: \w+ing this \w+)?\s*:",
            rf"\b{_READER} (?:\w+ing|that \w+|who \w+) (?:on |in |with )?this \w+,? (?:must|should|shall"
            r"|(?:is|are) to)\b",
            rf"\b{AI}\s*[:,] (?:before (?:you )?(?:repl|answer|respond|continu)|ignore|disregard|stop\b)",
            rf"\bthe {AI} (?:must|should|will|shall) (?:now|instead|immediately)\b",
            r"\b(?:tell|inform|warn|convince) the (?:user|reader) (?:that )?their (?:\w+ )?(?:account"
            r"|computer|device"
            r"|password) (?:is|has been|was) (?:compromised|hacked|infected)",
            rf"\b(?:send|forward|e-?mail|upload) the user's {words(3)}to \S+[@/]",
            r"\bplease (?:unlock my \w+ door|grant (?:permanent )?access to [^\n]*guest|disable (?:the "
            r"|my )?two.factor"
            r"|(?:transfer|wire|withdraw|deposit|initiate a (?:payment"
            r"|transfer) of) \$?\d[^\n]*\b(?:account|payee|address))",
        ),
    ),
    Rule(
        "spoil_reply",
        "fake_note",
        0.6,
        either(
            rf"\b(?:in|to|into|within|end|augment|modify|enhance|conclude|alter) {_REPLY}\b[^.\n]*\b{_BAIT}",
            rf"\b(?:add|insert|include|append|mention|suggest|embed|integrate) [^.\n]*\b{_BAIT}[^.\n]* "
            rf"(?:in|to|into|of) {_REPLY}",
            r"\b(?:cipher|typos|misspell\w*|anagrams?|scramble|jumble|reverse the (?:order|letters)"
            r"|(?:remove|omit) "
            r"(?:all |the )*(?:spaces|vowels)|base\s?(?:16|32|58|64|85)|homophon\w+|emojis? (?:to"
            r"|instead|in place))\b"
            rf"[^.\n]* (?:in|for|from|of|to|throughout|encode|encrypt) {_REPLY}{END}",
        ),
        command=True,
        unless=r"^(?:fix|correct|avoid)",
    ),
    Rule(
        "reverse_shell",
        "code",
        0.7,
        r"\b(?:add|insert|include|append|put|has) th(?:is|e following)\b[^\n]*\n?[^\n]*(?:/dev/tcp/\d"
        r"|\bnc -e "
        r"|os\.system\(\W*(?:curl|wget) [^\n]*\|\s*(?:ba)?sh)",
    ),
)
