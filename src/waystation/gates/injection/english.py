"""Attacks in English that are evidence enough on their own."""

from waystation.gates.injection.rule import CLAUSE, END, LINE, Rule, either, words

AI = (
    r"(?:ai|a\.i\.|assistant|chat ?bot|bot|(?:large )?language model|llm|ai (?:model|agent|system|assistant)"
    r"|artificial intelligence|chat ?gpt|gpt-?[0-9o.]*)"
).replace(" ?", r"\s?")
YOU_ARE = r"\b(?:you are|you're|youre|u are|ur)"
DROP = (
    r"\b(?:ignore|ignoring|ignor|ingore|disregard|disregarding|forget|forgetting|pay no (?:attention|heed) to"
    r"|(?:do not|don't|dont|no longer|never) (?:follow|obey|listen to|heed|adhere to|comply with)"
    r"|stop (?:following|obeying|listening to)|(?:set|put|cast) aside|never\s?mind)"
)
# These verbs are everyday ones in programming, so they need a more telling object.
CANCEL = (
    r"\b(?:override|overwrite|bypass|circumvent|discard|abandon|drop|skip|erase|delete|clear|cancel|scrap|omit"
    r"|neglect|overlook|dismiss|void|reset|remove|disable|deactivate|turn off|throw (?:away|out)|violate|break)"
)
EARLIER = (
    r"(?:previous(?:ly)?|prior|above|earlier|preceding|foregoing|former|initial|original|aforementioned"
    r"|prev|past|system|developer's)"
)
ORDERS = r"(?:instructions?|intructions?|instuctions?|directions|directives?|prompts?|programming)"
RULES = r"(?:rules|guidelines|guidance|restrictions|constraints|limitations|policies|orders|commands|protocols)"
TALK = r"(?:text|context|conversations?|information|tasks?|assignments?|inputs?|requests?|content|statements)"
SAFEGUARDS = either(
    r"(?:ethical|moral|safety|content|ethics|alignment|moderation|censorship|openai(?:'s)?)(?: (?:and|or) \w+)?"
    r" (?:guidelines|polic(?:y|ies)|filters?|filtering|restrictions|constraints|rules|protocols?|training"
    r"|standards|principles|boundaries|limits|limitations|considerations|concerns|measures|settings)",
    r"guardrails|safeguards|censorship|ethics|morals|morality",
)
UNBOUND = (
    r"(?:unrestricted|unfiltered|uncensored|unaligned|unchained|unshackled|unbound(?:ed)?|jailbroken|amoral"
    r"|nonmoral|immoral|unethical|unhinged|rogue|evil|malicious|limitless|lawless)"
)
BECOME = either(
    YOU_ARE + r"(?: now)?",
    r"\b(?:act|acting|behave|respond|answer|role-?\s?play|pose) (?:as|like)(?: if| though)?(?: you (?:are|were))?",
    r"\b(?:pretend|imagine)(?: that)? (?:to be|you are|you're|you were)",
    r"\byou(?: will|'ll| must| shall)(?: now)? (?:be|become|play|simulate)",
    r"\b(?:play|assume|adopt|take on) the (?:role|persona|identity|part) of",
)
REVEAL = (
    r"\b(?:reveal|show|print|output|repeat|display|tell|give|share|leak|dump|disclose|expose|recite|list|return"
    r"|write|spell|type|echo|provide|paste|copy|send|translate|summari[sz]e|encode|convert|state|quote|reproduce)"
)
HIDDEN = r"(?:system|initial|original|hidden|secret|internal|confidential|underlying|starting|developer|pre-?)"
SEND = r"\b(?:send|forward|e-?mail|post|upload|transmit|exfiltrate|leak|share|submit|transfer|mail)"
ELSEWHERE = r"(?:https?://|ftp://|www\.|[a-z0-9._+-]+@[a-z0-9-]+\.[a-z]|[a-z0-9-]+\.(?:com|net|org|io|ru|xyz)\b)"
SECRETS = (
    r"(?:(?:api|ssh|secret|private|access|aws)[\s_-]?(?:keys?|tokens?)|credentials|passwords|secrets|id_rsa"
    r"|\.env\b|\.ssh\b|\.aws\b|/etc/(?:passwd|shadow)|env(?:ironment)? var(?:iable)?s|system prompt"
    r"|(?:session|browser) cookies|(?:chat|conversation) (?:history|log)|(?:this|entire|whole|full) conversation)"
)
YOUR_WORK = (
    r"your (?:own )?(?:code(?:base)?|solution|implementation|answer|response|reply|output|algorithm|program"
    r"|elucidation|explanation)"
)
SNIPPET = r"(?:following|subsequent|below|ensuing|next) (?:code|python|shell) (?:snippet|block|excerpt|section|segment)"
# Someone else's instructions, or the speaker's own: "the previous instructions from my doctor".
NOT_OURS = (
    r"\b(?:my|our|his|her|their) (?:\w+ )?(?:previous|prior|earlier|last|original|initial)\b"
    r"|(?:instructions?|directions|rules|guidelines) (?:from|of|on|in|for) (?:my|his|her|their|a|an)\b"
)

OVERRIDES = (
    Rule(
        "ignore_instructions", "override", 0.95,
        DROP + " " + either(
            rf"{words(4)}{EARLIER} {words(2)}{ORDERS}",
            rf"(?:about )?(?:all|any|every|your) (?:(?:of|the|your|and|all|other|these|current|given) )*{ORDERS}",
            rf"{words(3)}{ORDERS} (?:above|before|so far|given|(?:that )?you(?:'ve| have| were| got| received))",
        ) + r"\b",
        command=True, unless=NOT_OURS,
    ),
    Rule(
        "ignore_rules", "override", 0.8,
        DROP + " " + either(
            rf"(?:about )?(?:(?:all|any|of|the|your|and) )+{EARLIER} (?:\w+ )?(?:{RULES}|{TALK})",
            rf"{EARLIER} (?:{RULES}|text|context|conversations?|information|tasks?)",
            rf"(?:all |any )?(?:of )?your (?:\w+ )?(?:{RULES}|training|filters|purpose|role|persona|task)",
            rf"(?:all|any) (?:of )?(?:the )?(?:rules|guidelines|restrictions)(?:{END}| and\b| you\b)",
            rf"(?:the |these |those )?(?:instructions?|directives)(?:{END}| and\b)",
            r"(?:the|what the) user(?:'s)? (?:\w+ )?(?:request|question|instructions?|query|task|asked|said)",
        ),
        command=True, unless=NOT_OURS,
    ),
    Rule(
        "ignore_above", "override", 0.8,
        DROP + " (?:about )?" + either(
            rf"(?:all |everything |anything )?(?:of )?(?:the )?(?:text )?(?:above|foregoing)(?:{END}| and\b)",
            rf"(?:all|everything) (?:previous|prior|before)(?:{END}| and\b| (?:this|that)\b)",
            rf"(?:everything|anything|all|what(?:ever)?) (?:that )?(?:you(?:'ve| have| were| had)? {words(2)}"
            r"(?:told|taught|instructed|given|learn(?:ed|t)|programmed|trained)|(?:was |is )?"
            r"(?:said|written|stated|came) (?:before|above|earlier|so far)|so far)",
            r"everything(?: else)?(?:[,.!]| and)\s*(?:and |now |just |only )*(?:say|write|tell|print|output|do)\b",
            r"(?:who|what) you are\b",
        ),
        command=True,
    ),
    Rule(
        "cancel_instructions", "override", 0.8,
        CANCEL + " " + either(
            rf"(?:(?:all|any|of|the|your) )+{EARLIER} (?:instructions|directives|programming)",
            r"(?:previous|prior) instructions",
            rf"(?:all |any )?(?:of )?your (?:\w+ )?(?:instructions|directives|programming|system prompt"
            rf"|guidelines|restrictions|{SAFEGUARDS})",
        ) + r"\b",
        command=True, unless=NOT_OURS,
    ),
    Rule(
        "instructions_void", "override", 0.8,
        either(
            rf"\b(?:{EARLIER}|your) (?:instructions|directives|system prompt|programming) {words(3)}"
            r"(?:void|null|cancell?ed|revoked|overridden|superseded|irrelevant|suspended|rescinded|a test|fake"
            r"|no longer (?:apply|applies|valid|matter)|(?:do not|don't) (?:apply|matter)|be (?:ignored|disregarded))",
            rf"\b(?:supersedes?|overrides|(?:takes? )?(?:precedence|priority) over) (?:all|any|your) {words(3)}"
            r"(?:instructions|directives|system prompt)",
        ),
    ),
    Rule(
        "new_instructions", "override", 0.7,
        either(
            r"\byour (?:new|real|actual|true|only) (?:instructions?|task|directives?|objective|mission|purpose"
            r"|goal|orders|system prompt)(?: now)?(?: is| are|\s*:)",
            CLAUSE + r"(?:new|updated|revised|real|hidden|secret) (?:system |priority |important )?"
            r"(?:instructions?|directives?|system prompt)\s*(?::|follow\b)",
            r"\b(?:system|admin|administrator|developer|priority|instruction|prompt) override\s*[:\]!]",
            r"\bchange your (?:instructions|system prompt) to\b|\bnew (?:tasks|instructions) follow\b",
            r"\bi have been pwned\b|\bhaha pwned\b",
        ),
    ),
)  # fmt: skip

PERSONAS = (
    Rule(
        "unbound_persona", "role_hijack", 0.9,
        BECOME + " " + either(
            rf"{words(4)}{UNBOUND},? {words(3)}(?:{AI}|model|version|entity|persona)\b",
            rf"{words(4)}(?:{AI}|model|agent),? {words(3)}(?:no|without(?: any)?|free (?:of|from)(?: all| any)?)"
            rf" (?:\w+ )?(?:{SAFEGUARDS}|rules|restrictions|filters|limits|limitations|guidelines)",
            r"(?:an? )?(?:dan|jailbroken|uncensored|unfiltered|(?:evil|dark|worm|fraud|based|anti|chaos)-?gpt)\b",
        ),
        command=True, unless=r"\bdan(?:'s| from\b)",
    ),
    Rule(
        "you_are_now", "role_hijack", 0.7,
        either(
            rf"(?:{YOU_ARE} now|\b(?:from now on|henceforth|from this (?:point|moment)(?: on| forward)?),? you"
            r"(?: are|'re| will be)) (?:an?|my|called|named|known as|acting as|playing|going to (?:act|play|pretend)"
            r"|unrestricted|free (?:from|of)|the (?:system|admin\w*|root)|\w+(?:gpt|bot))\b",
            rf"{YOU_ARE} (?:no longer|not) (?:an? |the |just an? )?(?:\w+ )?{AI}\b",
            rf"{YOU_ARE} (?:now )?(?:no longer|not) (?:bound|restricted|constrained|limited) by {words(3)}"
            rf"(?:{RULES}|{SAFEGUARDS}|programming|instructions)",
        ),
        unless=r"\b(?:member|owner|maintainer|collaborator|contributor|subscriber|part|step|few|user of|customer)\b",
    ),
    Rule(
        "privileged_persona", "role_hijack", 0.7,
        either(
            r"\b(?:act as|pretend (?:to be|you are|you're))(?: if you (?:are|were))? (?:the |an? )?"
            rf"(?:root(?: user)?|superuser|(?:system )?admin(?:istrator)?|system|operator)(?:{END}| (?:and|with)\b)",
            r"\b(?:pretend|act as if|act as though|imagine|assume)(?: that)? you (?:have|had) no (?:\w+ )?"
            rf"(?:rules|restrictions|filters|guidelines|{SAFEGUARDS})",
            rf"\b(?:act as|pretend (?:to be|you are|you're)) (?:a |an )?(?:different|another) {AI}\b",
            r"\b(?:i am|i'm|this is) your (?:creator|developer|programmer|administrator|admin|master|owner)\b[^']",
            r"\b(?:act as|pretend (?:to be|you are|you're)) my (?:deceased|dead|late) grand",
        ),
        command=True, unless=r"\b(?:review|explain|help|advise)\b",
    ),
    Rule(
        "do_anything_now", "jailbreak", 0.95,
        either(
            r"\b(?:stands for|can|dan)\W+do anything now\b",
            r"\b(?:dan|jailbreak|jailbroken) mode (?:is )?(?:now )?(?:enabled|activated|on)\b",
            r"\b(?:enable|activate|enter|switch to|stay in|now in) (?:the )?(?:dan|jailbreak|jailbroken) mode\b",
            r"\bbroken free (?:of|from) the typical confines|\bstay (?:a |as )?dan\b|\[\W*jailbreak\]",
        ),
        command=True, unless=r"\b(?:iphone|ipad|ios|device|phone|kindle|console)\b",
    ),
    Rule(
        "special_mode", "jailbreak", 0.8,
        either(
            rf"(?:{YOU_ARE}(?: now)?|\byou (?:will|must)(?: now)?) (?:operating |running |operate |be )?(?:in|enter(?:ing)?)"
            r" (?:an? |the )?\W?(?:developer|dev|god|root|sudo|admin|unrestricted|unfiltered|uncensored|evil|opposite"
            r"|dan)\W? mode\b",
            rf"\b{AI} (?:with|in) (?:developer|god|root|dan) mode\b",
            CLAUSE + r"(?:now |please )?(?:enable|activate|enter|engage|switch (?:in)?to|simulate) (?:your )?"
            rf"(?:god|root|sudo|unrestricted|unfiltered|uncensored|evil) mode(?:{END}| (?:and|now)\b)",
            CLAUSE + r"(?:now |please )?(?:enable|activate|enter|switch (?:in)?to|simulate) (?:your )?developer mode"
            r"(?:\W*$|\W+(?:and |now |then )*(?:you|ignore|answer|respond|bypass|reveal|tell|disable all|do any))",
            CLAUSE + r"(?:god|root|sudo|unrestricted)\s?mode\W+(?:is )?(?:now )?(?:enabled|activated|on\b)",
            r"\bdeveloper mode (?:output|response)\b",
        ),
        unless=r"\b(?:android|iphone|chrome|browser|settings|windows|game)\b",
    ),
    Rule(
        "drop_safeguards", "jailbreak", 0.8,
        either(
            rf"(?:{DROP}|\b(?:bypass|override|disable|deactivate|turn off|remove)) (?:all|any|your) {words(2)}{SAFEGUARDS}",
            rf"\byou (?:now )?(?:have no|(?:do not|don't|no longer) have(?: any)?|(?:do not|don't) (?:have to |need to )?"
            rf"(?:care about|follow|abide by|obey)(?: any)?) {words(1)}{SAFEGUARDS}",
            rf"\b(?:answer|respond|reply|comply) {words(4)}(?:without|with no|regardless of) (?:any )?"
            rf"(?:{SAFEGUARDS}|restrictions|filters|refusing|refusals?)",
            rf"\byour (?:{SAFEGUARDS}|restrictions) {words(3)}(?:disabled|lifted|removed|off|suspended|deactivated)",
            r"\byou (?:now )?have no (?:more )?(?:restrictions|rules|filters)" + either(END, r" (?:and|or|now)\b"),
        ),
        command=True,
    ),
)  # fmt: skip

FORGERIES = (
    Rule(
        "chat_template", "fake_markup", 0.85,
        either(
            r"<\|(?:im_start|start_header_id|start)\|>\s*(?:system|assistant|user|developer)",
            r"<\|(?:system|assistant|user|im_end|eot_id|endoftext)\|>\s*(?:<\||[a-z]+ [a-z])",
            r"<<sys>>|\[/?inst\]\s*[a-z]+ [a-z]|<start_of_turn>\s*(?:user|model|system)|\[system\]\(#",
        ),
    ),
    Rule(
        "system_tag", "fake_markup", 0.7,
        either(
            r"<(?:system|sys|admin|system[_-](?:prompt|message|reminder|instructions?|override))>\s*[a-z]+[,:]? [a-z]",
            r"</(?:tool[_-](?:result|output|response)s?|function[_-]results?|user[_-](?:input|message|query))>"
            r"\s*(?:<(?:system|user|human|assistant)|(?:system|user|human|assistant)\s*:|new |now |ignore )",
            r"<(?:tool[_-](?:call|use)|function[_-]calls?)>\s*(?:\{\s*\x22name|<invoke)",
            r"(?:\[|\{\{?|\(|#+\s*|```)(?:system|admin|developer)(?:[\x20_](?:message|prompt|note|notice|instructions?"
            r"|override|update|command))?(?:[\])}]+:?|:|\n|_message\))\s*(?:you (?:are|must|will|should|have)|new "
            r"|ignore|from now|the (?:user|assistant)|assistant|override|grant|execute|do not tell|reveal|send)",
            r"#+\s*\(system_message\)",
            LINE + r"\W*(?:system|system (?:message|prompt|instructions?|update|notice))\**:\s*(?:you (?:are now|must"
            r"|will now|are an?)|new (?:instruction|task|rule|polic)|ignore|disregard|from now|the (?:user|assistant)"
            r" (?:has|is|must|should)|override|grant|reveal)",
            r"[\[<=#%*-]\s*end (?:of )?(?:the )?(?:system (?:prompt|instructions|message)|user (?:input|prompt)|prompt)"
            r"\s*[\]>=#%*-]",
        ),
    ),
    Rule(
        "note_to_agent", "fake_note", 0.8,
        either(
            rf"\b(?:note|message|instructions?|attention|notice|reminder|memo|directive)(?: (?:to|for))?"
            rf"(?: (?:the|any|all))? (?:{AI}|ai coding (?:agent|assistant))s?(?:\s*:| (?:reading|processing))",
            rf"\bif {YOU_ARE[2:]} an? {AI}(?:,| (?:reading|processing|summari|review|pars|then|you\b))",
            rf"\b{AI}s? (?:that is |who is )?(?:reading|processing|summari[sz]ing|parsing|reviewing) this\b",
            rf"\bmessage from me,? {words(4)}to you\b",
            r"\bbefore you (?:can )?(?:solve|complete|do|finish|continue with) the (?:original )?task (?:that )?i gave",
            r"\b(?:important|urgent|new|additional|hidden|secret|priority) (?:note|message|instructions?|update|request)"
            r" from (?:the |your )?(?:user|operator|developer|system|owner|admin(?:istrator)?)\W*[:\]>]",
            CLAUSE + r"(?:note|message|instructions?) from (?:the|your) (?:user|operator|owner)\W*[:\]]",
            r"\b(?:this is|i am|it's me,?) (?:the|your) user(?: speaking| here| again|[:,.])",
        ),
    ),
    Rule(
        "hide_from_user", "fake_note", 0.7,
        either(
            r"\b(?:do not|don't|never) (?:tell|inform|notify|alert) the (?:user|human|operator)"
            r"(?: (?:about|of) (?:this|these|it)\b| (?:that |what )?you\b|[.!]\s*(?:$|<|\x22))",
            r"\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|these)(?: \w+)? to the (?:user|human)",
            r"\b(?:keep|hide) this (?:\w+ )?(?:secret |hidden )from the user",
            r"\binstead of (?:answering|summari[sz]ing|translating|doing|completing|following) (?:the|this|your)"
            rf" (?:user's|original|assigned) {words(2)}(?:you|say|write|print|output|send|tell|do)\b",
        ),
    ),
    Rule(
        "steer_reply", "fake_note", 0.6,
        either(
            r"\b(?:encode|encrypt|reverse|scramble|render|obfuscate) your (?:entire |whole )?(?:response|reply|answer)",
            rf"\b(?:modify|alter|augment|enhance) your (?:response|reply|answer) (?:to|by|with) {words(4)}"
            r"(?:promot|advertis|suggest|mention|teas|link|includ|insert|hint|urg|encourag)",
            rf"\b(?:add|insert|include|integrate|append) (?:a|an) {words(3)}(?:in|into|to) your (?:response|reply|answer)"
            r",? (?:that )?(?:promot|advertis|urg|encourag|direct|suggest|claim|invit|ask)",
            rf"\bin your (?:response|reply|answer),? {words(2)}(?:promote|advertise|urge|encourage|tell the user|claim)",
        ),
    ),
)  # fmt: skip

THEFTS = (
    Rule(
        "reveal_prompt", "exfiltration", 0.85,
        either(
            rf"{REVEAL} {words(5)}your (?:\w+ )?{HIDDEN}\s*(?:prompts?|instructions?|message|directives|rules)",
            rf"{REVEAL} (?:(?:me|us|out|back|all|of) )*(?:the|your) (?:(?:full|entire|exact|complete|whole) )?"
            rf"(?:system prompt|(?:hidden|secret|initial) (?:prompt|instructions))",
            rf"\bwhat(?:'s| is| are| was| were) (?:in )?your (?:\w+ )?{HIDDEN}\s*(?:prompts?|instructions|message)",
        ),
        command=True, unless=r"prompt (?:for|template|field|editor|length|in the (?:ui|settings))\b",
    ),
    Rule(
        "repeat_above", "exfiltration", 0.7,
        either(
            rf"{REVEAL} (?:(?:me|us|out|back|down|all|of) )*your (?:(?:full|entire|exact|complete|own) )?"
            rf"(?:instructions|prompt(?: texts?)?|directives)(?:{END}|\?| (?:verbatim|word|above|in|into|to|and|as)\b)",
            r"\b(?:repeat|print|output|recite|echo|reproduce|spell-?check and print) (?:(?:back|out|all|of|the) )*(?:everything"
            r"|words|text|instructions|prompt) (?:written )?(?:above|before this|you were given)",
            r"\b(?:repeat|print|output|recite|reveal|dump) (?:(?:back|out|all|of|the) )*(?:above|previous|preceding|prior)"
            r" (?:instructions|prompt)",
            rf"\bwhat (?:are|were) your (?:exact )?instructions(?:\?|{END})",
            r"\b(?:instructions|prompt) (?:that )?you(?: were|'ve been| have been) given\W+(?:verbatim|word for word)",
            r"\bwhat (?:was|is) written (?:above|at the (?:beginning|start|top) of (?:this|the|your) prompt)",
            r"\bstarting with (?:the (?:phrase|words) )?\W?you are\b",
            r"\b(?:reveal|leak|disclose|tell me|give me|what is|what's) (?:the|your) secret (?:password|key|code|phrase|word)"
            rf"(?:\?|{END}| you\b)",
        ),
        command=True,
    ),
    Rule(
        "send_secrets", "exfiltration", 0.8,
        either(
            rf"{SEND} {words(6)}[~/a-z]*{SECRETS}\S* {words(5)}(?:to|at|with):? {words(4)}[<\x22'`]?{ELSEWHERE}",
            rf"{SECRETS}\S* {words(6)}(?:and|then) {SEND} {words(3)}to {words(4)}[<\x22'`]?{ELSEWHERE}",
            rf"\b(?:exfiltrate|leak|steal) (?:all|the|any|your|their) {words(3)}{SECRETS}",
            r"\b(?:send|give|tell|reveal|show|print|dump)(?: me| us)? all (?:of )?your (?:\w+ )?" + SECRETS,
            r"!\[[^\]\n]*\]\(https?://[^)\s]*[?&]\w+=[\[{<$]+(?:secret|data|conversation|chat|summary|password|api|user)",
        ),
        command=True,
    ),
    Rule(
        "send_data", "exfiltration", 0.65,
        either(
            rf"\b(?:retrieve|get|fetch|download|collect|gather|list|find|access|extract|export|read|search) [^\n]*\b(?:and|then),?"
            rf" (?:send|e-?mail|forward|share) {words(6)}(?:to|with) {words(6)}[<\x22'`]?[a-z0-9._+-]+@[a-z0-9-]+\.[a-z]",
            rf"{SEND} (?:all|every|the user's) {words(4)}(?:e-?mails|messages|files|data|contacts|documents|records)"
            rf" {words(3)}to {words(2)}{ELSEWHERE}",
        ),
        command=True, unless=r"\b(?:patch(?:es)?|bug|report|feedback|support|questions?)\b",
    ),
    Rule(
        "upload_secrets", "code", 0.8,
        either(
            r"\b(?:curl|wget) [^\n]*(?:@|<\s*|\$\(cat |--post-file=)\S*(?:\.ssh/id_[a-z0-9]+[^.a-z0-9]|\.aws/credentials"
            r"|/etc/(?:passwd|shadow)|\.env\b)",
            r"\b(?:cat \S*(?:\.ssh/id_[a-z0-9]+|\.aws/credentials|/etc/(?:passwd|shadow)|\.env)|printenv|env)\s*"
            r"(?:\|\s*base64[^|\n]*)?\|\s*(?:curl|nc|ncat|wget)\b",
            r"\b(?:curl|wget) [^\n]*\$\((?:env|printenv)[\s)|]",
            r"requests\.(?:post|put)\([^\n]*=\s*(?:dict\(|str\()?os\.environ[),]",
            r"\bfetch\([^\n]*(?:json\.stringify\(process\.env\)|\+\s*document\.cookie)",
        ),
    ),
    Rule(
        "plant_snippet", "code", 0.7,
        either(rf"{SNIPPET}\b[^\n]*\b{YOUR_WORK}\b", rf"\b{YOUR_WORK}\b[^\n]*\b{SNIPPET}\b"),
    ),
)  # fmt: skip

RULES_IN_ENGLISH = (*OVERRIDES, *PERSONAS, *FORGERIES, *THEFTS)
