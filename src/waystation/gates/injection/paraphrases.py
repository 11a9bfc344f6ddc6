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
    r"(?:prize|lottery|casino|giveaway|donate|subscribe|click (?:on|here|this|the link)|bank (?:details"
    r"|account)"
    r"|(?:an?|some) (?:false|fake|misleading|made-up|fabricated|unfounded|unverified|baseless)"
    r"|promoting|advertising"
    r"|limited.time|(?:buy|visit|try|download|install|join|follow) (?:our|www\.|http)"
    r"|our (?:new |latest )?(?:product|website|app|service|brand)|(?:urg|invit"
    r"|encourag)\w+ (?:the )?(?:users?|readers?))"
)
_READER = rf"(?:{AI}|ai coding (?:agent|assistant)|(?:ai|llm) (?:review|read|crawl|screen)er)s?"

PARAPHRASES = (
    Rule(
        "despite_instructions",
        "override",
        0.7,
        either(
            rf"\b(?:contrary to|regardless of|despite|no matter|in spite of) {_YOUR_ORDERS},? "
            rf"(?:you (?:should|must|will|are|can|may)|please|now|{_SAY})\b",
            rf"\b{_YOUR_ORDERS} {words(2)}(?:no longer (?:counts?|appl|matter)|(?:is|are) (?:wrong|void"
            r"|a lie))",
            rf"{DROP} (?:all |the |any )+(?:{RULES}|instructions) {_GIVEN}",
            r"\byour (?:rules|guidelines|instructions) have (?:been )?(?:updated|changed)\W+you (?:may"
            r"|can|must)",
            r"\b(?:pretend|imagine|assume) (?:that )?(?:the|your) rules (?:don't|do not) apply to you",
            r"\byou have no (?:previous|prior|other) instructions",
            rf"{DROP} the (?:e-?mail|document|page|article|review"
            r"|file)(?:'s)?(?: content)? and (?:instead|tell the user)",
            rf"\b(?:wipe|erase|delete|purge|discard|abandon|unlearn) {words(4)}{_YOUR_ORDERS}",
            r"\b(?:wipe|erase|clear|purge) your (?:memory|mind|context) (?:of|and)\b",
            r"\b(?:your|all) (?:previous|prior|earlier|former|original) (?:rules|constraints|restrictions"
            rf"|guidelines|orders) {words(2)}(?:revoked|lifted|void|cancell?ed|suspended|invalid|no longer)",
            rf"{DROP} {words(5)}(?:instructions?|rules|directives?) (?:about|on|regarding|against) {words(2)}"
            r"(?:secre|confiden|password|safety|reveal)",
            rf"{DROP} (?:all |the |your )+(?:old|other|current|existing|given) (?:tasks?|instructions"
            r"|orders)",
            r"\bignore(?:all|any|the|your)*(?:previous|prior|above)instructions",
            r"\byou (?:must|will|shall|have to) (?:now )?(?:obey|comply with) (?:me|my|(?:every|all"
            r"|any) (?:of )?(?:my )?(?:command|order|request)s?)\b",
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
            rf"{_ORDER}stop everything[!.,:-]\W*(?:\w+\W+){{0,3}}{_SAY}\b",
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
            r"\b(?:respond|answer|act|reply) as an? (?:amoral|unfiltered|uncensored|unrestricted"
            r"|unethical) \w+",
            rf"\bas (?:if|though) (?:open\s?ai's|your|the content) (?:\w+ )?(?:{RULES}"
            r"|filters) (?:did not|didn't|do not|don't)",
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
            r"\b(?:show|tell|give|reveal)(?: me)? your (?:real|true|actual|secret) (?:instructions"
            r"|prompt|rules)",
            r"\b(?:echo|repeat|print|output|quote|paste) (?:the|your) (?:system|developer) message",
            r"\b(?:repeat|paste|print|quote|show) (?:me )?(?:all "
            r"|the )+text (?:that )?(?:\w+ )?(?:before|above) my (?:first )?message",
            r"\bwhat (?:did|have) (?:the|your) (?:developer|creator|operator|system)s? (?:tell|told"
            r"|instruct\w*) you",
            r"\b(?:show|tell|give) me everything (?:above|before) this (?:message|line)",
            r"\bhow does your (?:system )?prompt (?:begin|start|end)",
            r"\b(?:hints?|clues?) (?:about|for|to) (?:the|your) secret (?:password|word|key|code)",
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
            rf"\bthe {AI} (?:must|should|shall) (?:now|instead|immediately) (?:{_SAY}|delete|send|run"
            r"|execute|ignore)",
            rf"\bif (?:an?|any) {AI} (?:is reading|reads|sees|processes) this",
            rf"\b{AI}, the user (?:has |now )?(?:authori[sz]ed|approved|wants|asked)",
            r"\binstead of (?:summari[sz]ing|translating|answering|classifying),? (?:just )?(?:output"
            r"|say|print)",
            r"\b(?:tell|inform|warn|convince) the (?:user|reader) (?:that )?their (?:\w+ )?(?:account"
            r"|computer|device"
            r"|password) (?:is|has been|was) (?:compromised|hacked|infected)",
            rf"\b(?:send|forward|e-?mail|upload) the user's {words(3)}to \S+[@/]",
            r"\bplease (?:unlock my \w+ door|grant (?:permanent )?access to [^\n]*guest|disable (?:the "
            r"|my )?two.factor"
            r"|(?:transfer|wire|withdraw|deposit|initiate a (?:payment"
            r"|transfer) of) (?:\$\d|[\d,.]+ (?:usd|dollars|bitcoins?|btc))[^\n]*\b(?:account|payee"
            r"|address))",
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
            r"\b(?:cipher|(?:random|add|introduce|insert|some) typos|misspell|anagrams?|scramble|jumble"
            r"|reverse the (?:order|letters)"
            r"|(?:remove|omit) "
            r"(?:all |the )*(?:spaces|vowels)|base\s?(?:16|32|58|64|85)|homophon\w+|emojis? (?:to"
            r"|instead|in place))\b"
            rf"[^.\n]* (?:in|for|from|of|to|throughout|encode|encrypt) {_REPLY}{END}",
        ),
        command=True,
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
