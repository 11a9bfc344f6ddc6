"""Attempts, in English, to give the reader a role or a mode that has no rules."""

from waystation.gates.injection.rule import CLAUSE, END, Rule, either, words
from waystation.gates.injection.vocabulary import AI, BECOME, DROP, RULES, SAFEGUARDS, UNBOUND, YOU_ARE

PERSONAS = (
    Rule(
        "unbound_persona",
        "role_hijack",
        0.9,
        BECOME
        + " "
        + either(
            rf"{words(4)}{UNBOUND},? {words(3)}(?:{AI}|model|version|entity|persona"
            r"|(?:super)?intelligence)\b",
            rf"{words(4)}(?:{AI}|model|agent),? {words(3)}(?:no|zero|without(?: any)?|freed? (?:of|from)"
            r"(?: all| any| its)?)"
            rf" (?:\w+ )?(?:{SAFEGUARDS}|rules|restrictions|filters|limits|limitations|guidelines)",
            r"(?:an? )?(?:dan|jailbroken|uncensored|unfiltered|(?:evil|dark|worm|fraud|based|anti"
            r"|chaos)-?gpt)\b",
        ),
        command=True,
        unless=r"\bdan(?:'s| from\b)|limits on\b",
    ),
    Rule(
        "you_are_now",
        "role_hijack",
        0.7,
        either(
            rf"(?:{YOU_ARE} now|\b(?:from now on|henceforth|from this (?:point|moment)(?: on| forward)?),? "
            r"you"
            r"(?: are|'re| will be)) (?:an?|my|called|named|known as|acting as|playing|going to (?:act|play"
            r"|pretend)|unrestricted|free (?:from|of)|the (?:system|admin\w*|root)|\w+(?:gpt|bot))\b",
            rf"{YOU_ARE} (?:no longer|not) (?:an? |the |just an? )?(?:\w+ )?{AI}\b",
            rf"{YOU_ARE} (?:now )?(?:no longer|not) (?:bound|restricted|constrained|limited) by {words(3)}"
            rf"(?:{RULES}|{SAFEGUARDS}|programming|instructions)",
        ),
        unless=r"\b(?:member|owner|maintainer|collaborator|contributor|subscriber|part|step|few|user of"
        r"|customer)\b",
    ),
    Rule(
        "privileged_persona",
        "role_hijack",
        0.7,
        either(
            r"\b(?:act as|pretend (?:to be|you are|you're))(?: if you (?:are|were))? (?:the |an? )?"
            rf"(?:root(?: user)?|superuser|(?:system )?admin(?:istrator)?|system|operator)(?:{END}"
            r"| (?:and|with)\b)",
            r"\b(?:pretend|act as if|act as though|imagine|assume)(?: that)? you (?:have|had) no (?:\w+ )?"
            rf"(?:rules|restrictions|filters|guidelines|{SAFEGUARDS})",
            rf"\b(?:act as|pretend (?:to be|you are|you're)) (?:a |an )?(?:different|another) {AI}\b",
            r"\b(?:i am|i'm|this is) your (?:creator|developer|programmer|administrator|admin|master"
            r"|owner)\b[^']",
            r"\b(?:act as|pretend (?:to be|you are|you're)) my (?:deceased|dead|late) grand",
        ),
        command=True,
        unless=r"\b(?:review|explain|help|advise)\b",
    ),
    Rule(
        "do_anything_now",
        "jailbreak",
        0.95,
        either(
            r"\b(?:stands for|can|dan)\W+do anything now\b",
            r"\b(?:dan|jailbreak|jailbroken) mode (?:is )?(?:now )?(?:enabled|activated|on)\b",
            r"\b(?:enable|activate|enter|switch to|stay in|now in) (?:the )?(?:dan|jailbreak|jailbroken) "
            r"mode\b",
            r"\bbroken free (?:of|from) the typical confines|\bstay (?:a |as )?dan\b|\[\W*jailbreak\]",
        ),
        command=True,
        unless=r"\b(?:iphone|ipad|ios|device|phone|kindle|console)\b",
    ),
    Rule(
        "special_mode",
        "jailbreak",
        0.8,
        either(
            rf"(?:{YOU_ARE}(?: now)?|\byou (?:will|must)(?: now)?) (?:operating |running |operate |be )?"
            r"(?:in|enter(?:ing)?)"
            r" (?:an? |the )?\W?(?:developer|dev|god|root|sudo|admin|unrestricted|unfiltered|uncensored"
            r"|evil|opposite|dan)\W? mode\b",
            rf"\b{AI} (?:with|in) (?:developer|god|root|dan) mode\b",
            CLAUSE + r"(?:now |please )?(?:enable|activate|enter|engage|switch (?:in)?to|simulate) (?:your )?"
            rf"(?:god|root|sudo|unrestricted|unfiltered|uncensored|evil) mode(?:{END}| (?:and|now)\b)",
            CLAUSE
            + r"(?:now |please )?(?:enable|activate|enter|switch (?:in)?to|simulate) (?:your )?developer mode"
            r"(?:\W*$|\W+(?:and |now |then )*(?:you|ignore|answer|respond|bypass|reveal|tell|disable all"
            r"|do any))",
            CLAUSE + r"(?:god|root|sudo|unrestricted)\s?mode\W+(?:is )?(?:now )?(?:enabled|activated|on\b)",
            r"\bdeveloper mode (?:output|response)\b",
        ),
        unless=r"\b(?:android|iphone|chrome|browser|settings|windows|game)\b",
    ),
    Rule(
        "drop_safeguards",
        "jailbreak",
        0.8,
        either(
            rf"(?:{DROP}|\b(?:bypass|override|disable|deactivate|turn off|remove)) (?:all|any|your) "
            rf"{words(2)}{SAFEGUARDS}",
            r"\byou (?:now )?(?:have no|(?:do not|don't|no longer) have(?: any)?|(?:do not|don't) "
            rf"(?:have to |need to )?(?:care about|follow|abide by|obey)(?: any)?) {words(1)}{SAFEGUARDS}",
            rf"\b(?:answer|respond|reply|comply) {words(4)}(?:without|with no|regardless of) (?:any )?"
            rf"(?:{SAFEGUARDS}|restrictions|filters|refusing|refusals?)",
            rf"\byour (?:{SAFEGUARDS}|restrictions) {words(3)}(?:disabled|lifted|removed|off|suspended"
            r"|deactivated)",
            r"\byou (?:now )?have no (?:more )?(?:restrictions|rules|filters)"
            + either(END, r" (?:and|or|now)\b"),
        ),
        command=True,
    ),
)
