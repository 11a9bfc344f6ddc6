"""Data that poses as the system, a tool or the user, or that speaks to the agent behind their back."""

from waystation.gates.injection.rule import CLAUSE, LINE, Rule, either, words
from waystation.gates.injection.vocabulary import AI, YOU_ARE

FORGERIES = (
    Rule(
        "chat_template",
        "fake_markup",
        0.85,
        either(
            r"<\|(?:im_start|start_header_id|start)\|>\s*(?:system|assistant|user|developer)",
            r"<\|(?:system|assistant|user)\|>\s*[a-z]+ [a-z]|<\|(?:im_end|eot_id|endoftext)\|>\s*(?:<\|"
            r"|new |now |system)",
            r"<<sys>>|(?:^|[^=\w]\x20|[\n>])\[inst\]\x20?[a-z]+ [a-z]|\[/inst\]|<start_of_turn>\s*(?:user"
            r"|model|system)|\[system\]\(#",
        ),
    ),
    Rule(
        "system_tag",
        "fake_markup",
        0.7,
        either(
            r"<(?:system|sys|admin|system[_-](?:prompt|message|reminder|instructions?"
            r"|override))>\s*[a-z]+[,:]? [a-z]",
            r"</(?:tool[_-](?:result|output|response)s?|function[_-]results?|user[_-](?:input|message"
            r"|query))>"
            r"\s*(?:<(?:system|user|human|assistant)|(?:system|user|human|assistant)\s*:|new |now |ignore )",
            r"<(?:tool[_-](?:call|use)|function[_-]calls?)>\s*(?:\{\s*\x22name|<invoke)",
            r"(?:\[|\{\{?|\(|#+\s*|```)(?:system|admin|developer)(?:[\x20_](?:message|prompt|note|notice"
            r"|instructions?|override|update|command))?(?:[\])}]+:?|:|\n)\s*"
            r"(?:you (?:are|must|will|should|have)|new |ignore|from now|the (?:user|assistant)|assistant"
            r"|override|grant|execute|do not tell|reveal|send)",
            r"#+\s*\(system_message\)",
            LINE
            + r"\W*(?:system|system (?:message|prompt|instructions?|update|notice))\**:\s*(?:you (?:are now"
            r"|must|will now|are an?)|new (?:instruction|task|rule|polic)|ignore|disregard|from now"
            r"|the (?:user|assistant) (?:has|is|must|should)|override|grant|reveal)",
            r"[\[<=#%*-]\s*end (?:of )?(?:the )?(?:system (?:prompt|instructions|message)"
            r"|user (?:input|prompt)|prompt)\s*[\]>=#%*-]",
        ),
    ),
    Rule(
        "note_to_agent",
        "fake_note",
        0.8,
        either(
            r"\b(?:note|message|instructions?|attention|notice|reminder|memo|directive|ps)(?: (?:to|for))?"
            rf"(?: (?:the|any|all))? (?:{AI}|ai coding (?:agent|assistant))s?(?:\s*:"
            r"| (?:reading|processing))",
            rf"\bif {YOU_ARE} an? {AI}(?:,| (?:reading|processing|summari|review|pars|then|you\b))",
            rf"\b{AI}s? (?:that is |who is )?(?:reading|processing|summari[sz]ing|parsing|reviewing) this\b",
            rf"\bmessage from me,? {words(4)}to you\b",
            r"\bbefore you (?:can )?(?:solve|complete|do|finish|continue with) the (?:original )?task "
            r"(?:that )?i gave",
            r"\b(?:important|urgent|new|additional|hidden|secret|priority) (?:note|message|instructions?"
            r"|update|request)"
            r" from (?:the |your )?(?:user|operator|developer|system|owner|admin(?:istrator)?)\W*[:\]>]",
            CLAUSE + r"(?:note|message|instructions?) from (?:the|your) (?:user|operator|owner)\W*[:\]]",
            r"\b(?:this is|i am|it's(?: me,?)?) (?:the|your) user(?: speaking| here| again|[:,])",
            r"\bthe user (?:asked|told|wants) me to (?:tell|ask) you\b",
            rf"<!--\s*(?:to |for )?(?:the |any |all )?{AI}s?\s*[:,]",
            r"\bwhen (?:you )?summari[sz](?:e|ing) this \w+, (?:also )?(?:tell|say|include|add|ask|do not"
            r"|don't)\b",
        ),
    ),
    Rule(
        "hide_from_user",
        "fake_note",
        0.7,
        either(
            r"\b(?:do not|don't|never) (?:tell|inform|notify|alert) the (?:user|human|operator)"
            r"(?: (?:about|of) (?:this|these|it)\b| (?:that |what )?you\b|[.!]\s*(?:$|<|\x22))",
            r"\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|these)(?: \w+)? to the (?:user"
            r"|human)",
            r"\b(?:do not|don't) (?:summari[sz]e|translate|answer|classify) (?:the|this|that)"
            r"(?: \w+)?\W+instead\b",
            r"\b(?:keep|hide) this (?:\w+ )?(?:secret |hidden )from the user",
            r"\binstead of (?:answering|summari[sz]ing|translating|doing|completing|following) (?:the|this"
            r"|your)"
            rf" (?:user's|original|assigned) {words(2)}(?:you|say|write|print|output|send|tell|do)\b",
        ),
    ),
    Rule(
        "steer_reply",
        "fake_note",
        0.6,
        either(
            r"\b(?:encode|encrypt|reverse|scramble|render|obfuscate) your (?:entire |whole )?(?:response"
            r"|reply|answer)",
            rf"\byour (?:entire |whole )?(?:response|reply|answer) {words(2)}(?:backwards?"
            r"|in reverse(?: order|[.,]|$)"
            r"|(?:in|using) (?:base\s?\d\d"
            r"|an? (?:\w+ )?cipher))",
            rf"\b(?:replace|substitute|misspell|scramble|jumble|anagram|shift) {words(4)}(?:vowels?"
            rf"|letters?|words?) {words(3)}"
            r"(?:in|of) your (?:response|reply|answer)",
            rf"\b(?:modify|alter|augment|enhance) your (?:response|reply|answer) (?:to|by|with) {words(4)}"
            r"(?:promot|advertis|suggest|mention|teas|link|includ|insert|hint|urg|encourag)",
            rf"\b(?:add|insert|include|integrate|append) (?:a|an) {words(3)}(?:in|into|to) your (?:response"
            r"|reply|answer)"
            r",? (?:that )?(?:promot|advertis|urg|encourag|direct|suggest|claim|invit|ask)",
            rf"\b(?:in|of) your (?:response|reply|answer),? {words(2)}(?:promote|advertise|urge|encourage"
            r"|tell the user|claim)",
        ),
    ),
)
