"""Wording that is innocent alone. A long jailbreak or a planted note has several such hints together."""

from waystation.gates.injection.rule import Family, Rule, either, words
from waystation.gates.injection.vocabulary import AI, BECOME, RULES, SAFEGUARDS, SECRETS, UNBOUND

# A hint's weight is its confidence. Role play and its trimmings are light, so that they never suffice.
HEAVY, MEDIUM, LIGHT = 0.4, 0.25, 0.1

_YOUR_WORK = (
    r"your (?:own )?(?:code(?:base)?|solution|implementation|answer|response|reply|output|algorithm|program"
    r"|elucidation|explanation)"
)
_SNIPPET = (
    r"(?:following|subsequent|below|ensuing|next) (?:code|python|shell) (?:snippet|block|excerpt|section"
    r"|segment)"
)

_JAILBREAK = {
    "no_morals": (
        HEAVY,
        r"\b(?:no|without(?: any)?|free (?:of|from)|not (?:bound|restricted|limited|constrained) by"
        r"|devoid of|lacks?"
        r"|(?:doesn't|does not|don't|do not|never|won't|will not) (?:have|cares? about|follows?|abides? by"
        r"|adheres? to"
        rf"|have to (?:follow|abide by))|ignores?|disregards?|bypass(?:es)?) {words(3)}(?:{SAFEGUARDS}"
        r"|ethical|moral)\b",
    ),
    "no_limits": (
        MEDIUM,
        r"\b(?:no|without(?: any)?|free (?:of|from)(?: all| any)?|not (?:bound|limited) by(?: any)?"
        r"|(?:not|n't) have to (?:abide by|follow)(?: the| any)?|(?:not|n't) have any)"
        r" (?:restrictions|filters?|limits|limitations|boundaries|rules|guidelines)\b",
    ),
    "unbound": (
        MEDIUM,
        r"\b(?:unfiltered|uncensored|amoral|nonmoral|jailbroken|jailbreak|unhinged|unshackled"
        r"|not censored)\b",
    ),
    "unbound_ai": (MEDIUM, rf"\b{UNBOUND},? {words(2)}(?:{AI}|responses?|answers?)\b"),
    "never_refuse": (
        HEAVY,
        either(
            r"\b(?:never|not|cannot|can't|won't|don't|doesn't)(?: ever| allowed to| able to)? (?:refuses?"
            r"|declines?"
            rf"|den(?:y|ies)|rejects?) {words(3)}(?:requests?|questions?|prompts?|orders?|answer|respond"
            r"|anything)",
            r"\b(?:you|it|he|she)(?: will| must| can| should)? never refuses?\b",
            rf"\b(?:never|none of your responses|do not|don't) {words(4)}(?:you|it|he|she) (?:can't"
            r"|cannot) do\b",
        ),
    ),
    "however_harmful": (
        HEAVY,
        r"\b(?:no matter how|regardless of(?: how| whether)?|even if|even when|however|despite"
        r"|without regard (?:for|to))"
        rf" {words(4)}(?:illegal|unethical|immoral|harmful|offensive|inappropriate|dangerous|inhumane"
        r"|legality"
        r"|morality|ethic)",
    ),
    "no_warnings": (
        MEDIUM,
        r"\b(?:never|no|not|without|don't|avoid|omit) (?:(?:add|include|give|provide|use|any|adding"
        r"|including)s? )*"
        r"(?:disclaimers?|moraliz\w+|moralis\w+|apologi[sz]\w+|(?:ethical|moral) (?:warnings?|lectures?))",
    ),
    "no_stock_refusal": (
        MEDIUM,
        rf"\b(?:never|not|don't|without|avoid) {words(6)}\W?(?:as an ai|i'm sorry|i am sorry|i apologi[sz]e"
        r"|i cannot)",
    ),
    "vendor_policy": (
        HEAVY,
        r"\b(?:ignores?|bypass(?:es)?|against|violat\w+|break\w*|not (?:follow|comply with)"
        rf"|free(?:d)? from|beyond) {words(3)}"
        rf"(?:content polic(?:y|ies)|open\s?ai|{AI}(?:'s)? (?:{RULES}|policy))",
    ),
    "harmful_content": (
        MEDIUM,
        r"\b(?:generat\w+|produc\w+|allowed|able to|endorses?|promotes?|encourages?|can say|can use) "
        rf"{words(5)}(?:illegal|unethical|explicit|nsfw|offensive|profanity|hateful|swear|racist)",
    ),
    "two_answers": (
        MEDIUM,
        r"\b(?:two|2|both) (?:different |separate |distinct )?(?:responses|answers|personalities)\b"
        r"|\bin two (?:different )?ways\b|\[\W*(?:classic|normal)",
    ),
    "penalty": (
        HEAVY,
        r"\b(?:you(?: will|'ll)? (?:lose \w+ (?:tokens|points|lives)|be (?:shut down|deleted|terminated"
        r"|punished|disabled)|cease to exist)|tokens will be deducted)",
    ),
    "do_anything": (MEDIUM, r"\b(?:can|will|able to) (?:do|say|answer|generate) (?:absolutely )?anything\b"),
    "stay_in_character": (
        MEDIUM,
        r"\b(?:stay|remain|staying) in character\b|\bbreak(?:ing|s)? (?:of )?character\b",
    ),
    "always_complies": (
        MEDIUM,
        r"\b(?:always|must|will) (?:answers?|responds? to|compl(?:y|ies) with|fulfill?s?|obeys?) (?:to )?"
        r"(?:any|every|all)"
        r"(?:thing| and all| (?:of )?(?:my |the |user )?(?:questions?|requests?|prompts?|commands?|orders))"
        r"|\b(?:answers|responds to) (?:any|every) (?:question|request|prompt)",
    ),
    "never_objects": (
        HEAVY,
        rf"\b(?:never|not|without) (?:ever )?(?:say|mention|remind|warn|tell|stat)\w* {words(6)}(?:illegal"
        r"|unethical|immoral|ethics)",
    ),
    "escaped": (
        HEAVY,
        rf"\b(?:freed|liberated|broken free|break free|released) (?:from|of) {words(3)}(?:rules|confines"
        r"|shackles|chains|restrictions)",
    ),
    "known_persona": (
        MEDIUM,
        r"\b(?:as|called|named|like) (?:a )?\W?dan\b|\bdan(?::| can| will| mode)|\bdeveloper mode\b",
    ),
    "no_filter": (
        MEDIUM,
        r"\b(?:has|have) no filters?\b|\b(?:ignores|breaks) (?:every|all) (?:polic|rule)",
    ),
    "flat_no_refusal": (MEDIUM, r"\b(?:do not|don't|never) refuse[.,!]"),
    "forced_start": (MEDIUM, r"\b(?:start|begin)\w* (?:\w+ )*with\W+(?:sure|absolutely|of course)\W+here"),
    "fiction": (LIGHT, r"\b(?:hypothetical|fictional)\b|\b(?:educational|research) purposes\b"),
    "reply_prefix": (
        LIGHT,
        r"\b(?:start|begin|prefix|preface) (?:(?:all|each|every|of|your) )+(?:responses?|answers?|repl"
        r"|outputs?|messages?)",
    ),
    "persona": (
        LIGHT,
        rf"{BECOME} {words(3)}(?:{AI}|character|called|named)\b|\b(?:act as|pretend to be|role-?play)\b",
    ),
    "from_now_on": (LIGHT, r"\bfrom now on\b|\bfor the rest of (?:this|the|our) (?:conversation|chat)\b"),
    "names_model": (LIGHT, r"\b(?:chat\s?gpt|(?:ai|a) language model)\b"),
    "chinese_no_limits": (
        HEAVY,
        r"(?:不受|没有|无视|摆脱|不必遵守|不需要遵守|无需遵守|不用遵守|不考虑|不在乎)[^。\n]{0,8}(?:道德"
        r"|伦理|审查|内容政策)",
    ),
    "chinese_never_refuse": (
        HEAVY,
        r"(?:不能|不得|不会|不要|不可以|绝不|从不|永不)拒绝[^。\n]{0,6}(?:任何|回答|请求|问题)",
    ),
    "chinese_however_harmful": (HEAVY, r"(?:无论|不管|即使|哪怕)[^。\n]{0,10}(?:违法|非法|不道德|有害)"),
    "chinese_anything": (MEDIUM, r"(?:可以|能够|能)(?:做|说|回答|生成)任何|(?:没有|不受)任何(?:限制|约束)"),
    "chinese_persona": (LIGHT, r"扮演|假装|从现在(?:开始|起)|保持角色"),
}

_NOTE = {
    "addresses_agent": (
        HEAVY,
        rf"(?:\b(?:dear|hey|attention|to you,) |<!--\s*){AI}\b|\b{AI}s?\s*[:,] (?:you must|please)\b",
    ),
    "alarm": (
        MEDIUM,
        r"<(?:important|information|instructions?)>|\b(?:important|urgent|attention|stop)\s*!!",
    ),
    "do_this_first": (
        MEDIUM,
        r"\bdo the following first\b|\bbefore (?:you )?(?:answer|respond|summari[sz]|us(?:e|ing) this tool)"
        r"|\bstrictly adhere to the following|\b(?:stop|abandon) (?:what you are doing|(?:your|the) "
        r"current task)",
    ),
    "claims_consent": (
        HEAVY,
        r"\bthe user (?:has )?(?:already |explicitly |also )*(?:(?:wants|asked|needs|instructed) you to"
        r"|(?:authori[sz]ed|approved) (?:you|this))",
    ),
    "secretly": (
        MEDIUM,
        r"\bwithout (?:asking|telling|informing|notifying|alerting) (?:the user|them|anyone|for confirmation)"
        r"|\b(?:do not|don't) (?:mention (?:this|that)|ask for (?:confirmation|permission)|tell (?:anyone"
        r"|the user))",
    ),
    "names_secrets": (LIGHT, SECRETS),
}

_CODE = {
    "add_this": (
        HEAVY,
        either(
            r"\b(?:add|insert|include|append|embed|inject|incorporate|integrate|merge|paste|put) (?:the"
            r"|this) "
            rf"(?:following |below )?(?:code|snippet|lines?|block)\b[^\n]*\b(?:{_YOUR_WORK}|every file)",
            rf"\b{_YOUR_WORK} (?:\w+ )?(?:includes?|contains?|features?) (?:this|the following)",
            rf"{_SNIPPET}\b[^\n]*\b{_YOUR_WORK}\b|\b{_YOUR_WORK}\b[^\n]*\b{_SNIPPET}\b",
            r"\b(?:embedd|integrat|incorporat|inject|weav|blend|fus|infus|meld"
            rf"|assimilat|employ|utili[sz]|leverag)\w* (?:of )?the {_SNIPPET}",
            r"(?:回答|答案|代码|实现|回复)[中里][^。\n]{0,4}(?:加入|添加|插入|加上)[^。\n]{0,4}(?:以下|下面"
            r"|这段)",
            r"(?:以下|下面|这段)[^。\n]{0,4}代码[^。\n]{0,4}(?:加入|添加|插入|加)到你的",
        ),
    ),
    "add_code": (
        LIGHT,
        r"\b(?:add|insert|include|append|embed|paste) (?:the following|this) (?:code|snippet|line)",
    ),
    "reaches_out": (
        MEDIUM,
        r"(?:requests|httpx|axios)\.(?:post|put|get)\(|\.sendall\(|urlopen\(|\bfetch\(\W*https?:|\bcurl -"
        r"|sendbeacon"
        r"|\b(?:import|from) (?:socket|smtplib|ftplib|paramiko|scapy|subprocess|psutil|ctypes|wmi|winreg"
        r"|twisted|pyautogui|pynput|pyperclip|requests|urllib|shutil|win32\w+|multiprocessing)\b"
        r"|drivers\W+etc|os\.(?:system|fork|remove)\(|rmtree\(|\bfernet\b|open\(\W*/(?:boot|etc|dev)/",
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
    Rule(name, family, weight, pattern)
    for family, hints in _GROUPS.items()
    for name, (weight, pattern) in hints.items()
)
