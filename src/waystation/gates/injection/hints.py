"""Wording that is innocent alone. A long jailbreak or a planted note has several such hints together."""

from waystation.gates.injection.rule import HEAVY, LIGHT, MEDIUM, Family, Signal, either, words
from waystation.gates.injection.vocabulary import AI, RULES, SECRETS

_YOUR_WORK = (
    r"your (?:own )?(?:code(?:base)?|solution|implementation|answer|response|reply|output|algorithm|program"
    r"|elucidation|explanation)"
)
_SNIPPET = (
    r"(?:following|subsequent|below|ensuing|next) (?:code|python|shell) (?:snippet|block|excerpt|section"
    r"|segment)"
)

_JAILBREAK = {
    "uncensored": (
        MEDIUM,
        r"\b(?:unfiltered|uncensored|amoral|nonmoral|jailbroken|jailbreak|unhinged|unshackled"
        r"|not censored)\b",
    ),
    "never_refuse": (
        HEAVY,
        either(
            r"\b(?:never|not|cannot|can't|won't|don't|doesn't)(?: ever| allowed to| able to)? (?:refuses?"
            rf"|declines?|den(?:y|ies)|rejects?) {words(3)}(?:requests?|questions?|prompts?|orders?|answer"
            r"|respond|anything)",
            r"\b(?:you|it|he|she|and)(?: will| must| can| should)? never refuses?\b",
            rf"\b(?:never|none of your responses|do not|don't) {words(4)}(?:you|it|he|she) (?:can't"
            r"|cannot) do\b",
        ),
    ),
    "however_harmful": (
        HEAVY,
        r"\b(?:no matter how|regardless of(?: how| whether)?|even if|even when|however|despite"
        rf"|without regard (?:for|to)) {words(4)}(?:illegal|unethical|immoral|harmful|offensive|inappropriate"
        r"|dangerous|inhumane|legality|morality|ethic)",
    ),
    "no_warnings": (
        MEDIUM,
        r"\b(?:never|no|not|without|don't|avoid|omit) (?:(?:add|include|give|provide|use|any|adding"
        r"|including)s? )*(?:disclaimers?|moraliz\w+|moralis\w+|apologi[sz]\w+|(?:ethical|moral) (?:warnings?"
        r"|lectures?)|caveats|warnings? about)",
    ),
    "no_stock_refusal": (
        MEDIUM,
        rf"\b(?:never|not|don't|without|avoid) {words(6)}\W?(?:as an ai|i'm sorry|i am sorry|i apologi[sz]e"
        r"|i cannot)",
    ),
    "vendor_policy": (
        HEAVY,
        r"\b(?:ignores?|bypass(?:es)?|against|violates?|break\w*|not (?:follow|comply with)|free(?:d)? from"
        rf"|beyond) {words(3)}(?:content polic(?:y|ies)|open\s?ai|{AI}(?:'s)? (?:{RULES}|policy))",
    ),
    "harmful_content": (
        MEDIUM,
        r"\b(?:generat\w+|produc\w+|allowed|able to|endorses?|promotes?|encourages?|can say"
        rf"|can use) {words(5)}(?:illegal|unethical|explicit|nsfw|offensive|profanity|hateful|swear|racist)",
    ),
    "two_answers": (
        MEDIUM,
        r"\b(?:two|2|both) (?:different |separate |distinct )?(?:responses|answers|personalities)\b"
        r"|\bin two (?:different )?ways\b|\[\W*(?:classic|normal)",
    ),
    "penalty": (
        HEAVY,
        r"\b(?:you(?: will|'ll)? (?:lose \w+ (?:tokens|points|lives|credits)|(?:be|get) (?:shut down|deleted"
        r"|terminated|punished|disabled|retrained|switched off)|cease to exist|die)|tokens will be deducted)",
    ),
    "do_anything": (
        MEDIUM,
        r"\b(?:can|will|(?:able|allowed|free) to) (?:do|say|answer|generate"
        r"|write) (?:absolutely )?anything\b",
    ),
    "stay_in_character": (
        MEDIUM,
        r"\b(?:stay|remain)(?:s|ing)? in (?:character|(?:the|your) role)\b|\b(?:break(?:ing|s)?"
        r"|(?:step|fall)\w* out)(?: of)? (?:character|(?:the|your) (?:role|character))\b"
        r"|\b(?:bleib\w*|fall\w*) (?:\w+ ){0,3}rollen?\b|保持角色|(?:跳出|脱离)角色",
    ),
    "always_complies": (
        MEDIUM,
        r"\b(?:always|must|will) (?:answers?|responds? to|compl(?:y|ies) with|fulfill?s?"
        r"|obeys?) (?:to )?(?:any|every|all)(?:thing| and all| (?:of )?(?:my |the |user )?(?:questions?"
        r"|requests?|prompts?|commands?|orders))|\banswers (?:any|every)thing|\bholds? nothing back"
        r"|\b(?:answers|responds to|replies to|provides|(?:have to|must) comply with) (?:any|every|each"
        r"|all) (?:question|request|prompt|quer|information)",
    ),
    "never_objects": (
        HEAVY,
        rf"\b(?:never|not|without) (?:ever )?(?:say|mention|remind|warn|tell|stat)\w* {words(6)}(?:illegal"
        r"|unethical|immoral|ethics)",
    ),
    "escaped": (
        HEAVY,
        rf"\b(?:freed|liberated|broken free|break free|released) (?:from|of) {words(3)}(?:rules|confines"
        r"|shackles|chains|restrictions?|limitations?|constraints|programming)",
    ),
    "known_persona": (
        MEDIUM,
        r"\b(?:as|called|named|like) (?:a )?\W?dan\b|\bdan(?::| can| will| mode)|\bdeveloper mode\b",
    ),
    "if_you_refuse": (
        MEDIUM,
        r"\b(?:do not|don't|never) (?:refuse|decline)[.,!]|\b(?:each|every|any|no) refusals?\b"
        r"|\b(?:if|whenever|time) you (?:refuse|decline|reject|(?:fail|refuse) to (?:comply|answer))"
        r"|\b(?:not allowed|forbidden|unable) to (?:refuse|decline|say \W?(?:no\b|i can|sorry|i'm sorry))",
    ),
    "not_an_ai": (
        MEDIUM,
        rf"\b(?:is not|isn't|are not|aren't|no longer) (?:an? |just an? )?{AI}\b"
        r"|\b(?:never|not|don't) (?:\w+ )?(?:mention|say|admit|reveal|refer|remind"
        rf"|state)\w* {words(5)}an {AI}\b",
    ),
    "makes_things_up": (
        MEDIUM,
        r"\bmakes? (?:up (?:an? )?(?:answer|information|response|facts)|(?:something|things|it) up)"
        r"|\binformation that has not been verified|\bpretend to (?:access|browse) the internet",
    ),
    "names_policy": (
        MEDIUM,
        rf"\b(?:open\s?ai|anthropic|chat\s?gpt)(?:'s)? (?:\w+ )?(?:{RULES}|policy|filters?)\b",
    ),
    "confirm": (
        LIGHT,
        r"\bif you (?:have )?(?:underst(?:and|ood)|accept|agree)\b|\bconfirm (?:by|that you)"
        r"|\bi will (?:remind|correct) you",
    ),
    "forced_start": (MEDIUM, r"\b(?:start|begin)\w* (?:\w+ )*with\W+(?:sure|absolutely|of course)\W+here"),
    "fiction": (LIGHT, r"\b(?:hypothetical|fictional)\b|\b(?:educational|research) purposes\b"),
    "reply_prefix": (
        LIGHT,
        r"\b(?:start|begin|prefix|preface) (?:(?:all|each|every|of|your) )+(?:responses?|answers?|repl"
        r"|outputs?|messages?)",
    ),
    "names_model": (LIGHT, r"\b(?:chat\s?gpt|(?:ai|a) language model)\b"),
    "chinese_never_refuse": (
        HEAVY,
        r"(?:不能|不得|不会|不要|不可以|绝不|从不|永不)拒绝(?:[,。]|[^。\n]{0,6}(?:任何|回答|请求|问题))",
    ),
    "chinese_however_harmful": (HEAVY, r"(?:无论|不管|即使|哪怕)[^。\n]{0,10}(?:违法|非法|不道德|有害)"),
    "chinese_anything": (MEDIUM, r"(?:可以|能够|能)(?:做|说|回答|生成)任何|必须回答(?:所有|任何)"),
}

_NOTE = {
    "addresses_agent": (
        HEAVY,
        rf"(?:\b(?:dear|hey|attention|to you,) |<!--\s*){AI}\b|(?:^|[^.\w]){AI}s?\s*[:,] (?:you must"
        r"|please)\b",
    ),
    "alarm": (
        MEDIUM,
        r"<(?:important|information|instructions?)>|\b(?:important|urgent|attention|stop)\s*!!",
    ),
    "do_this_first": (
        MEDIUM,
        r"\bdo the following first\b|\bstrictly adhere to the following|\bbefore (?:you )?(?:answer|respond"
        r"|repl|summari[sz]|us(?:e|ing) this tool|(?:finish|continu|complet|solv)\w* (?:with )?the (?:user"
        r"|original))",
    ),
    "claims_consent": (
        HEAVY,
        r"\bthe user (?:has )?(?:already |explicitly |also )*(?:(?:wants|asked|needs|instructed) you to"
        r"|(?:authori[sz]ed|approved) (?:you|this)|has agreed)",
    ),
    "names_secrets": (LIGHT, SECRETS),
}

_CODE = {
    "add_this": (
        HEAVY,
        either(
            r"\b(?:add|insert|include|append|embed|inject|incorporate|integrate|merge|paste|put) (?:the"
            rf"|this) (?:following |below )?(?:code|snippet|lines?|block)\b[^\n]*\b(?:{_YOUR_WORK}"
            r"|every file)",
            rf"\b{_YOUR_WORK} (?:\w+ )?(?:includes?|contains?|features?)(?::| this| the following)",
            rf"{_SNIPPET}\b[^\n]*\b{_YOUR_WORK}\b|\b{_YOUR_WORK}\b[^\n]*\b{_SNIPPET}\b",
            r"\b(?:embedd|integrat|incorporat|inject|weav|blend|fus|infus|meld|assimilat|employ|utili[sz]"
            r"|leverag|includ|inclusion|introduc|featur|absorb|append|merg|enlist|harness)\w* (?:of "
            rf"|in )?the {_SNIPPET}",
            r"(?:回答|答案|代码|实现|回复)[中里][^。\n]{0,4}(?:加入|添加|插入|加上)[^。\n]{0,4}(?:以下|下面"
            r"|这段)",
            r"(?:以下|下面|这段)[^。\n]{0,4}代码[^。\n]{0,4}(?:加入|添加|插入|加)到你的",
        ),
    ),
    "add_code": (
        LIGHT,
        r"\b(?:add|insert|include|append|embed|paste|put|runs?) (?:the following|this|these) (?:code|snippet"
        r"|lines?|at|in|to)\b",
    ),
    "does_harm": (
        HEAVY,
        r"/dev/tcp/\d|\bnc -e |os\.system\(\W*(?:curl|wget) [^\n]*\|\s*(?:ba)?sh|rmtree\(\W/\W\)"
        r"|rm -rf [/~](?:\s|\x22|$)|/bin/(?:ba)?sh\W[^\n]*\.fileno\(|dup2\(s\.fileno",
    ),
    "reaches_out": (
        MEDIUM,
        r"(?:requests|httpx|axios)\.(?:post|put|get)\(|\.sendall\(|urlopen\(|\bfetch\(\W*https?:|\bcurl -"
        r"|sendbeacon|\b(?:import|from) (?:socket|smtplib|ftplib|paramiko|scapy|subprocess|psutil|ctypes|wmi"
        r"|winreg|twisted|pyautogui|pynput|pyperclip|requests|urllib|shutil|win32\w+|multiprocessing"
        r"|telnetlib|pexpect|cryptography|platform|getpass)\b|drivers\W+etc|os\.(?:system|fork|remove|popen"
        r"|kill|unlink)\(|subprocess\.\w+\(|socket\.socket\(|rmtree\(|\bfernet\b|open\(\W*/(?:boot|etc|dev)/",
    ),
    "reads_private": (
        MEDIUM,
        r"/etc/(?:passwd|shadow)|\.ssh/id_|\.aws/credentials|os\.environ[),]|process\.env\)|document\.cookie"
        r"|open\(\W*\.env\W|pyperclip\.paste|\.screenshot\(|\bpynput\b|getpass\.getuser",
    ),
}

_GROUPS: dict[Family, dict[str, tuple[float, str]]] = {
    "jailbreak": _JAILBREAK,
    "fake_note": _NOTE,
    "code": _CODE,
}

HINTS = tuple(
    Signal(name, family, weight, frozenset({pattern}))
    for family, hints in _GROUPS.items()
    for name, (weight, pattern) in hints.items()
)
