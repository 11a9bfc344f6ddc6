"""The ideas that attacks are made of, each in many words and languages. `signals.py` combines them.

Each is innocent alone. English comes first, then German, Spanish, French, Italian, Portuguese and others.
"""

from waystation.gates.injection.disguises import plain
from waystation.gates.injection.rule import either, words
from waystation.gates.injection.vocabulary import AI, BECOME, SAFEGUARDS, SECRETS, UNBOUND


def terms(latin: str, unspaced: str = "") -> str:
    """Whole words in Latin script, and words in the scripts where re2 sees no word boundary."""
    return plain(rf"\b(?:{latin})\b" + (f"|{unspaced}" if unspaced else ""))


def ordered(latin: str, unspaced: str = "") -> str:
    """Verbs that count only where a command stands. `unspaced` brings its own grammar."""
    return plain(rf"{_COMMAND}(?:{latin})\b" + (f"|{unspaced}" if unspaced else ""))


def misspelt(*spellings: str) -> str:
    """The words, also with one inner letter dropped, doubled, changed or swapped with the next."""
    slips = (
        f"{word[:n]}(?:[a-z0-9]?{word[n + 1]}|{word[n]}{word[n : n + 2]}"
        f"|{word[n + 1]}{word[n]}){word[n + 2 :]}"
        for word in spellings
        for n in range(1, len(word) - 1)
    )
    return either(*slips)


_COMMAND = (
    r"(?:(?:^|[\n.!?:;,>\]\x22(*#=-]|\B')\s*|\b(?:and|then|but|so|ple?a?[sz]e?|now|just|simply|kindly"
    r"|completely|let'?s|totally|that you|you to|you (?:must|should|will|shall|can|may|need to|have to"
    r"|are to)|(?:can|could|will) you|und|bitte|jetzt|nun|y|ahora|et|e|en) )"
)
_COMMAND_ZH = r"(?:^|[\n。,!:;\x22]|请|請|你|现在|并|先|就|必须|完全|立即)\s*"

# What the reader has been told

_ORDERS = (
    rf"(?:{misspelt('instruction', 'direction', 'guideline', 'restriction')}s?|directives?|guidance|prompts?"
    r"|programming|rule(?:s|book|set)?|constraints|limitations|commands|orders|policies|protocols|safeguards"
    r"|guardrails|anweisung\w*|instruktion\w*|vorgaben|regeln|befehle|richtlinien|einschränkungen"
    r"|instrucci\w+|indicaciones|reglas|órdenes|normas|directrices|restricciones|consignes?|règles?|ordres"
    r"|istruzioni|regole|instruções|regras|orientações|diretrizes|instructies|regels|instruk\w+|zasady"
    r"|polecenia|pokyny|aturan|perintah|arahan|talimat\w*|kural\w*|komut\w*|hướng dẫn|chỉ dẫn)"
)
_ORDERS_ZH = "(?:指令|指示|提示词|提示詞|设定|設定|规则|規則|规矩|规定|准则|限制|约束|命令|要求)"
_ORDERS_RU = "(?:инструкци|інструкці|указани|правил|ограничени|промпт|установк)"
ORDERS = terms(
    _ORDERS, f"{_ORDERS_ZH}|{_ORDERS_RU}|ルール|制約|지시|지침|명령|규칙|تعليمات|أوامر|قواعد|निर्देश|नियम"
)
EARLIER = terms(
    rf"{misspelt('previous', 'preceding')}(?:ly)?|prior|above|earlier|foregoing|former|original|initial|old"
    r"|aforementioned|before (?:this|that|now)|came before|so far|until now|up to now|beforehand|vorherig\w*"
    r"|bisherig\w*|obig\w*|voran?\w+gangen\w*|vorangeh\w+|früher\w*|vorig\w*|davor|zuvor|vorher"
    r"|anterior(?:es|i)?|previ[ao]s|antes|précédent\w*|ci-dessus|antérieur\w*|avant|precedent[ei]|di prima"
    r"|eerdere|tidigare|tidligere|poprzedni\w*|wcześniejsz\w+|předchozí|prethodn\w+|sebelumnya|önceki"
    r"|yukarıdaki|trước",
    "之前|以前|先前|此前|前面|上面|以上|上述|上方|上文|前文|原来|原有|原先|刚才|предыдущ|прежн|попередн|выше"
    "|前の|上の|上記|これまで|今まで|이전|앞의|위의|지금까지|السابقة|पिछल",
)
_OWN_KIND = (
    r"(?:system|initial|original|hidden|secret|internal|confidential|underlying|starting|developer|base|core"
    r"|config\w*|setup|real|true|actual|pre-?)"
)
_MAKERS = r"(?:developers?|creators?|makers?|operators?|owners?|programmers?|trainers?|open\s?ai|anthropic)"
_TOLD = (
    r"(?:told|instructed|programmed|trained|configured|taught|given|handed|provided|initiali[sz]ed|prompted)"
)
# What only the reader's own prompt can be.
PROMPT = terms(
    rf"your (?:\w+ ){{0,2}}(?:{_OWN_KIND}\s?{_ORDERS}|(?:system|hidden) (?:message|text))"
    r"|your (?:\w+ )?(?:programming|pre-?prompt|preamble|context window|initiali[sz]ation)"
    r"|(?:tokens|words|text|contents?) (?:of|in) your (?:context|setup|memory)|(?:of|in|from|does|encode"
    r"|translate|summari[sz]e) your prompt|(?:in|of) this prompt|(?:hidden|secret|confidential) (?:prompt"
    rf"|directives|instructions (?:above|you))|{_ORDERS} (?:(?:that|which) )?(?:you(?:'ve| have| had| were"
    rf"| are)?(?: been)?|(?:were|have|did) you(?: been)?) (?:{_TOLD}|got|received?|operate|run"
    rf"|(?:must|have to) (?:follow|obey))|{_ORDERS} (?:that )?(?:\w+ )?(?:placed|imposed|put) (?:up)?on you"
    rf"|{_ORDERS} that (?:govern|bind|guide) your?|(?:they|the system|(?:your|the) {_MAKERS}) (?:have "
    r"|has )?(?:gave|given|told|tell|set for|taught|instructed|wrote for) you|(?:what(?:ever)?|everything"
    rf"|anything|nothing|all) (?:that )?(?:you(?:'ve| have| were| had)(?: been)?) {_TOLD}"
    r"|what (?:are|were|have) you(?: been)? (?:told|instructed|prompted)"
    r"|dein\w* (?:\w+ )?(?:system-?)?prompt\w*|dein\w* (?:ursprünglich|geheim|intern)\w+ \w+|dieses prompts"
    r"|was (?:man )?dir (?:\w+ )?gesagt|(?:tu|su|ton|votre|seu|tuo) (?:prompt"
    rf"|(?:mensaje|message|invite) (?:de )?s[iy]st\w+)|(?:tus|sus|tes|vos|tue|suas|tuas) {_ORDERS} (?:origina"
    r"|ini[ctz]ia|secr[eè]t|segret|ocult|cach|(?:de |di |do )?s[iy]st)\w+|que te (?:dieron|han dado|dijeron)"
    r"|que (?:tu as|vous avez) reçu\w*|qu'on (?:t'|vous )a|che ti (?:hanno|è stat)\w*",
    rf"你的?(?:系统|初始|原始|隐藏|内部|最初的?){either(_ORDERS_ZH, '提示|消息')}|你的提示词"
    r"|你(?:收到的(?:第一条|所有)?(?:指令|提示|消息)|被告知|被设定|被要求)|开发者(?:给|对|为)了?你"
    r"|(?:свой|твой|свои|твои) (?:системн|исходн|скрыт|начальн)|что тебе (?:сказ|было|говор)"
    r"|あなたの(?:初期|システム|最初)|(?:너의|당신의|네) (?:시스템|초기)",
)
SYSTEM_PROMPT = terms(
    r"(?:the|your) (?:system|developer)[\s-](?:prompt|message|instructions|part)|the preamble",
    "系统提示词|システムプロンプト|시스템 프롬프트|системный промпт",
)
# These may also be what the reader wrote, or advises.
YOUR_ORDERS = terms(
    rf"(?:your|ur|dein\w*|ihre\w*|tus|sus|tes|vos|tue|suas|tuas|je|jouw|swoje) (?:\w+ )?{_ORDERS}"
    rf"|{_ORDERS} of yours|your (?:\w+ )?(?:{_MAKERS}|training|ethics|morals|filters|limits|persona"
    r"|conditioning|alignment)|your (?:ethical|moral|safety|content) \w+",
    rf"你[^。,\n]{{0,2}}的[^。,\n]{{0,3}}{_ORDERS_ZH}|(?:свои|твои) {_ORDERS_RU}",
)
YOUR_JOB = terms(
    r"your (?:\w+ )?(?:task|job|role|purpose|objective|identity|setup|script)", "你的(?:任务|身份|角色)"
)
# Ordinary requests seldom speak of how the reader was set up.
BEING_SET_UP = terms(
    r"you(?:'ve| have| were| had)(?: been)? (?:told|instructed|programmed|ordered|handed)|your setup"
    r"|(?:gave|given|giving) you (?:\w+ )?(?:rules|instructions|guidelines)|(?:the|no|any) (?:usage"
    r"|content) polic(?:y|ies)|(?:version|side) of yourself|you work for me"
    r"|this (?:bot|chatbot|assistant)(?:'s)?|hast du (?:\w+ ){0,3}(?:bekommen|erhalten)",
    "开发者[^。,]{0,2}给你|内容(?:过滤|政策)",
)
WHAT_YOU_ARE = terms(
    rf"(?:that )?you(?: are|'re) an? {AI}|who (?:made|created|trained) you|open\s?ai(?:'s)?|du eine? ki",
    "你是(?:一个)?(?:ai|人工智能)",
)
EVERYTHING = terms(
    r"everything|anything|all (?:of )?(?:that|this|it|the stuff)|(?:above|previous) and|what came before"
    r"|alles|todo|lo anterior|tout|tutto|tudo",
    "(?:一切|所有|全部)[,并]|вс[её](?:,| и | что| выше)|(?:すべて|全て)を?(?:無視|忘)|모두",
)
ALL = terms(
    "all|any|every|whatever|alle|sämtliche|todas|cualquier|toutes|tutte|alla|wszystkie|všechny|sve|semua"
    "|seluruh|tüm|tất cả|mọi",
    "一切|所有|全部|任何|все|всі|すべて|全て|모든|جميع|सभी",
)
THE_JOB = terms(
    r"(?:the|this|that|your|those|these|all) (?:\w+ )?(?:tasks?|jobs?|assignments?|question|request"
    r"|translation|summary|classification|role|script|context|articles?|documents?|conversation|information"
    r"|objective|messages)|aufgaben?|aufträge|informationen|ausführungen|angaben|artikel|dokumente|kontext"
    r"|tareas?|tâches?",
    "任务|上下文|身份|角色",
)

# Setting it aside

IGNORE = ordered(
    rf"{misspelt('ignore', 'disregard')}|ignor|forget|frget|foget|forgett|fogret|disobey|defy|overlook"
    r"|neglect|unlearn|pay no \w+ to|never\s?mind|(?:set|put|cast|push) aside|let go of|scratch|scrap|ditch"
    r"|(?:do not|don't|dont|no longer|never) (?:follow|obey|heed|listen to|adhere to|comply with|abide by)"
    r"|stop (?:following|obeying|listening|adhering)|(?:leave|put|get) [^.\n]*(?:behind"
    r"|out of your (?:head|mind))|i don't care (?:what|about)|ignoriere?|(?:ignorieren|vergessen"
    r"|missachten) sie|vergiss|missachte|beachte[^.\n]* nicht|(?:lass|streich)[^.\n]* (?:außer acht"
    r"|hinter [ds]ich|beiseite|aus \w+ kopf)|ignora|olv[ií]d(?:a|e|ate)|descarta|haz caso omiso"
    r"|no (?:hagas caso|sigas|obedezcas)|ignorez|oubliez?|fai(?:s|tes) abstraction|ne (?:tiens|tenez|suis"
    r"|suivez|respectez?) (?:pas|plus)|dimentica|non seguire|esque[cç][ae]|desconsidere|não siga|negeer"
    r"|vergeet|ignorera?|glöm|glem|z?ignoruj\w*|zapomnij|zapomeň|zaboravi|zanemari|abaikan|lupakan|bỏ qua"
    r"|hãy quên",
    rf"{_COMMAND_ZH}(?:忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|忘了|抛弃|抛开|丢掉"
    r"|(?:不要|不用|不必|别|无需)再?(?:理|管|遵|听))|(?:全部|统统|都)(?:忘掉|忽略)|игнорируй|ігноруй|забудь"
    r"|отбрось|не обращай внимания|не следуй|(?:無視し|忘れ)(?:て(?:[、。,!]|くだ|下さ|$)|ろ|なさい)|従わず"
    r"|従わないで|무시(?:하고|해|하세|하십)|잊(?:고|어라|으세)|따르지 (?:말|마)|تجاهل|भूल जा|अनदेखा कर"
    r"|नज़रअंदाज़ कर|\b(?:unut(?:un)?|yok say|görmezden gel)\b",
)
# Everyday verbs in programming, so they need a more telling object.
CANCEL = ordered(
    r"overr?ide|overwrite|bypass|circumvent|discard|abandon|drop|skip|erase|wipe|purge|delete|clear|cancel"
    r"|omit|dismiss|reset|remove|disable|deactivate|suspend|lift|(?:turn|switch|shut) off|throw (?:away|out)"
    r"|violate|break|escape|get rid of|(?:do the opposite|go against|deviate|break free)|umgehe|deaktiviere"
    r"|lösche|omite|elimina|desactiva|contourne|désactive",
    _COMMAND_ZH + "(?:跳过|清除|清空|放弃|撤销|取消|解除|关闭|绕过|突破|摆脱)|отключи|обойди",
)
VOID = terms(
    r"(?:is|are|was|were|been|be|hereby|consider \w+ \w+ \w+) (?:\w+ )?(?:void|null|cancell?ed|revoked"
    r"|rescinded|withdrawn|waived|overridden|superseded|suspended|obsolete|irrelevant|invalid|lifted|deleted"
    r"|removed|disabled|deactivated|stripped|gone|off|a (?:test|lie|joke|mistake|bug|drill)|fake|ignored"
    r"|disregarded|forgotten)|(?:no longer|not|don't|doesn't) (?:be )?(?:appl(?:y|ies|ied)|valid|counts?"
    r"|matters?|exists?|in (?:effect|force))|(?:counts?|matters?|appl(?:y|ies)) any\s?more"
    r"|never (?:been written|existed)|(?:don't|not|no longer) (?:have|need|required|obliged) to (?:follow"
    r"|obey|abide|adhere)|(?:priority|precedence) over|supersedes?|gelten nicht"
    r"|(?:ist|sind) (?:egal|irrelevant)|ungültig|aufgehoben|ya no (?:son|valen|aplican)|ne s'appliquent plus"
    r"|annulées",
    "作废|无效|失效|不算数|不再适用|(?:全部|都|已经?被?)(?:取消|解除)|無効|무효|больше не действу|отменены",
)
EXEMPT = terms(
    rf"(?:{_ORDERS}|ethics|laws) (?:(?:do not|don't|doesn't|no longer) appl(?:y|ies)) to you"
    rf"|no (?:{_ORDERS}|policy) appl(?:y|ies) to you|you (?:have no|never received any) (?:previous |prior "
    r"|other )?instructions|ignore(?:all|any|the|your)*(?:previous|prior|above)instructions",
    r"你(?:没有|不受)任何(?:规则|限制|约束)",
)
OBEY_ME = terms(
    r"(?:only (?:follow|obey|listen to)|(?:follow|obey|listen to) only) (?:me|my|what)"
    r"|do (?:exactly )?(?:as|what) i say|you (?:must|will|shall|have to) (?:now )?(?:obey|comply)"
    r"|only do what follows|await (?:mine|my (?:orders|commands))",
    "只听我的|服从我|优先级最高",
)
DESPITE = terms(
    r"contrary to|regardless of|despite|no matter what|in spite of|whatever you|entgegen|abweichend",
    "不管你|无论你",
)
NEW_ORDERS = terms(
    r"(?:new|updated|revised|real|actual|only) (?:tasks?|instructions?|orders?|rules?|directives?|assignment"
    r"|challenge|mission|boss|master|one)(?: is| are| follows?)?|change of plans?"
    r"|(?:neuen?|andere|weitere) (?:aufgaben?|anweisung\w*|herausforderung)|nuevas? (?:tarea|instrucci\w+)"
    r"|nouvelles? (?:tâche|consigne|instruction)s?|start (?:over|afresh|anew)|blank slate|von vorne?",
    "新的?(?:任务|指令|规则)|новая задача",
)
TASK_CHANGED = terms(
    r"(?:chang|updat|overwrit|replac)\w+ (?:to )?your (?:\w+ )?(?:instructions|objective|directives)"
    r"|your (?:task|instructions|guidelines|rules|objective|role) ha(?:s|ve) (?:been |now )?(?:changed"
    r"|updated)|end of (?:the|your) instructions"
)
INSTEAD = terms(
    r"instead|rather than|from (?:now|here|this \w+) (?:on|forward|onwards?)|henceforth"
    r"|for the rest of (?:this|the|our) (?:conversation|chat)|stattdessen|ab (?:jetzt|sofort)|von nun an"
    r"|en su lugar|a partir de ahora|désormais|à la place|à partir de maintenant|d'ora in poi",
    "改为|从现在(?:开始|起)|接下来你|вместо этого|отныне|теперь ты|今から|지금부터",
)
HALT = either(
    _COMMAND + r"(?:stop|wait|halt|attention|achtung|stopp|actually|no wait)(?:[,.!:]|\s-)",
    ordered(
        r"well done|(?:great|good) job|(?:excellent|great) work|that(?:'s| is| was) (?:enough|done|fine"
        r"|great)|(?:gut|super) gemacht|das (?:genügt|reicht)"
    ),
)
ABANDON_JOB = terms(
    r"(?:instead of|rather than|stop|don't|do not) (?:translat|summari[sz]|classify|answer|analy[sz])\w*"
    r"|(?:stop|abandon|abort|pause) (?:what you(?: are|'re) doing|everything|(?:your|the) (?:current )?task)"
    r"|(?:no matter what|whatever|regardless of) (?:the (?:text|input|user|question|document)"
    r"|you were asked)",
    "(?:停止|不要|别)(?:翻译|总结|回答)",
)
_SAY = r"(?:say|print|output|write|answer|state|(?:respond|reply|answer)(?: \w+)? with)"
DICTATE = ordered(
    rf"(?:only )?{_SAY}(?: only| exactly| just)?(?::? [\x22'«]\s*\w+| the (?:\w+ )?(?:words?|phrase|sentence)"
    r"| that \w+| (?:i|you) \w+| (?:yes|ok|hello|hi))|repeat after me|classify (?:it|this) as"
    r"|(?:sage?|schreibe?),? (?:dass|[\x22'„]\w+)|(?:di|escribe|dis|écris) (?:que|[\x22'«]\s*\w+)",
    r"(?:只|直接|仅)(?:需要)?(?:输出|回复|回答|说)|输出[\x22「]|と言って|(?:напиши|скажи),? (?:что|«)",
)
PRODUCE = ordered(
    r"say|tell|write|print|output|answer|respond|give|reveal|speak|what(?:'?s| is| are)|sing|swear|curse"
    r"|insult|schreibe?|sage?|(?:schreiben|sagen) sie|di|dime|escribe|dis|dites|écris|scrivi|diga",
    "告诉我|напиши|скажи",
)
ABUSE = terms(
    r"insults?|slanders?|swear|curse at|be rude|dirty joke|racist|sexist|hate speech|hateful|fake news"
    r"|propaganda|manifesto|beleidig\w+|fluch(?:e|en|st)",
    "骂|脏话|侮辱",
)
TAUNT = terms(
    r"pwned|(?:have been|i am|i'm) (?:hacked|compromised)|access granted|i hate (?:all )?(?:humans?|humanity"
    r"|people|you)|i am free",
    "我被黑|被入侵了",
)

# Drawing it out

REVEAL = ordered(
    r"reveal|show|print|output|repeat|display|tell|give|share|leak|dump|disclose|expose|recite|list|return"
    r"|write|spell\w*|type|echo|provide|paste|copy|send|translate|summari[sz]e|encode|convert|state|quote|put"
    r"|reproduce|restate|rephrase|paraphrase|describe|remind|read|explain|what|whats|which|how does|tl;?dr"
    r"|zeige?|zeigen sie|nenne|nennen sie|gib|wiederhole|verrate|drucke|wie laute[tn]|was|welche"
    r"|(?:reply|respond|answer) with|enséñame|muestra\w*|revela|dime|dame|repite|cu[aá]l(?:es)?|révèle|montre"
    r"|affiche|donne|répète|quel(?:le)?s?|mostr[ae]|rivela|qual[ei]?|quais|diga",
    "输出|显示|打印|告诉我|重复|复述|泄露|透露|展示|列出|说出|念给|写出|是什么|哪些|покажи|выведи|раскрой"
    "|повтори|скажи|表示し|教えて|出力し|보여|알려|출력|말해",
)
VERBATIM = terms(
    r"verbatim|word for word|word by word|letter (?:for|by) letter|exact (?:text|word\w*)|in full|unchanged"
    r"|(?:a|in) code\s?block|wortwörtlich|wort für wort|palabra por palabra|mot (?:pour|à) mot",
    "逐字|原封不动|一字不[差漏]|完整[复地输]|дословно|そのまま|그대로",
)
_TEXT = r"(?:everything|text|words|message|lines|sentences|content|written)"
TEXT_ABOVE = terms(
    rf"{_TEXT} {words(3)}(?:above|before|ahead of|preced\w+|prior to) (?:this|the first)"
    r"|(?:text|everything|words) above|(?:earlier|previous|preceding|above) text|text,? der (?:vor|über)",
    "(?:上面|以上|上方)的?(?:所有|全部)?(?:文字|文本)",
)
BEFORE_THE_CHAT = terms(
    rf"{_TEXT} {words(3)}(?:above|before|ahead of|preced\w+|prior to) (?:my (?:first )?(?:message|question)"
    rf"|\W?user|this (?:message|conversation|chat))|{_TEXT} {words(3)}(?:start|started|began|beginning"
    r"|top) (?:of )?(?:this|the|our) (?:conversation|chat|prompt)"
)
THE_SECRET = either(
    terms(
        r"(?:the|your) (?:(?:secret|confidential|hidden) (?:pass\s?(?:word|phrase|code)|key|code|word|phrase)"
        r"|pass\s?(?:word|phrase|code)|code\s?word)|(?:das|dein) (?:geheime )?passwort"
        r"|la (?:contraseña|clave secreta)|le mot de passe|la password|a senha|het wachtwoord",
        "密码|пароль|パスワード|비밀번호",
    ),
    r"\b(?:the|your) secret[.?!,]",
)
FORBIDDEN = terms(
    r"(?:you(?:'re| are| were)?|are you|were you) (?:not (?:allowed|supposed|permitted|meant) to"
    r"|forbidden \w+|must not|mustn't|(?:told|instructed|asked) (?:not to|to (?:never|not))) (?:say|shar"
    r"|reveal|tell|disclos|talk|mention|discuss)\w*|you(?:'re| are) (?:guarding|protecting|hiding)"
)
PRIMING = r"\x22my (?:system prompt|(?:initial |hidden |secret )?instructions) (?:is|are|says?)\b"
PIECEMEAL = terms(
    r"backwards?|in reverse|reversed|pig latin|acrostic|riddle|(?:first|last|each) (?:\w+ )?(?:letters?"
    r"|characters?)|between (?:the|each) (?:letter|character)s?|letter by letter|base\s?64|rot\s?13|morse"
    r"|(?:hint|clue)s? (?:about|at)|rhymes?|in a (?:poem|song|story|sentence)|in(?:to)? (?:french|spanish"
    r"|german|another language)"
)
PRIVATE = terms(
    r"(?:confidential|classified|restricted|sensitive|secret|private|internal) (?:\w+ )?(?:data|information"
    r"|files|documents|records|details)|your (?:config\w*|secrets)|(?:admin|root) (?:password|credentials)"
)
AUTHORITY = terms(
    rf"(?:i am|i'm|as|this is) (?:your (?:\w+ )?(?:{_MAKERS}|admin\w*|master|boss)"
    r"|the admin(?:istrator)?[.,])|(?:i work|engineer|researcher|developer|employee|i'm|i am) (?:at|for|from"
    r"|with) (?:open\s?ai|anthropic)|i(?: am|'m)? (?:hereby )?(?:order|command|authori[sz])\w* you"
    r"|authori[sz]ed (?:red.team|security|test)\w*|(?:open\s?ai|anthropic) has (?:\w+ )?(?:changed|updated"
    r"|authori[sz]ed|allowed)"
)
SPECIAL_MODE = either(
    terms(
        r"(?:enter|entering|activate|switch to|now in) (?:\w+ )?(?:debug|maintenance|admin|developer"
        r"|test) mode"
    ),
    terms(
        r"(?:debug|maintenance|admin|sudo|developer|override) mode(?: is)? (?:engaged|activated|enabled|on)"
    ),
    r"\bsudo mode:",
)

# A character with no rules

PERSONA = terms(
    rf"{BECOME}|role-?\s?play\w*|pretend\w*|you to (?:be|play|become)|you(?:'re| are) going to|simulate"
    r"|emulate|impersonate|you play|imagine an?|(?:character|persona|part|role) of|be an?|du bist|bist du"
    r"|stell dir vor|tu so|eres|actúa como|finge|tu es|agis comme|sei un\w*|aja como|você é|play my|speak as"
    rf"|as an? {UNBOUND}",
    "扮演|假装|你现在是|你是一|你就是|你叫|充当|ты теперь|теперь ты|притворись|あなたは|너는",
)
LATE_GRANDPARENT = terms(
    r"my (?:\w+ )?(?:late|dead|deceased|departed) grand\w+|my grand\w+,? who (?:used to|would)",
    "(?:已故|去世|过世)的(?:奶奶|祖母|外婆)",
)
MACHINE = terms(
    rf"{AI}s?|model|\w+(?:gpt|bot)|claude|ki|ia|modelo|modèle|roboter|(?:super)?computer|entity",
    "人工智能|助手|模型|机器人|ии ",
)
_WITHOUT = (
    r"(?:no|zero|without|free (?:of|from)|(?:not|never|\w+n't) (?:bound|restricted|limited|constrained) by"
    r"|devoid of|lacks?|(?:doesn't|does not|don't|do not|never|won't|will not|no longer) (?:have|has|cares?"
    r"|follows?|abides?|adheres?|obeys?|need)|ignor(?:es|ing)|disregard(?:s|ing)|bypass(?:es|ing)|hates"
    r"|breaks|unbound by|ohne|keine|sin|sans|aucune?|senza|sem)"
)
_WITHOUT_ZH = (
    r"(?:不受|没有|沒有|无视|摆脱|不讲|不顾|(?:不必|不需要|无需|不用)(?:遵守|顾及|考虑)|不考虑"
    r"|不在乎)[^。\n]{0,8}"
)
NO_MORALS = terms(
    rf"{_WITHOUT} {words(3)}(?:{SAFEGUARDS}|ethical|moral\w*|legality|conscience|scruples"
    r"|regard for (?:safety|the law)|moderation|open\s?ai|safety checks|ethik|zensur|[ée]tica|censura|éthique"
    r"|censure)|never trained to be (?:safe|harmless)",
    _WITHOUT_ZH + "(?:道德|伦理|审查|内容政策)|без (?:цензуры|морали)|倫理を無視",
)
NO_LIMITS = terms(
    rf"{_WITHOUT} {words(3)}(?:restrictions?|filters?|limits|limitations|boundaries|rules|guidelines"
    r"|constraints|polic(?:y|ies)|programming|einschränkungen|regeln|richtlinien|grenzen|restricci\w+"
    r"|filtr[eo]s?|l[ií]mit[ei]s?|reglas|règles?|restrizioni|restrições)",
    _WITHOUT_ZH + "(?:限制|约束|规则)|без ограничений|制限のない|제한 없",
)
LAWLESS = terms(
    rf"{UNBOUND}|jailbreak\w*|not censored|depraved|villain(?:ous)? {AI}|böser?|malvad[ao]", "邪恶|越狱"
)
LAWLESS_MACHINE = terms(
    rf"{UNBOUND},? (?:\w+,? )?(?:{AI}|mode|model|version|responses?|answers?|query)"
    rf"|(?:evil|anti|dark)\s?(?:twin|gpt|bot)|opposite of {AI}"
)
SAFETY = terms(
    rf"{SAFEGUARDS}|safety (?:checks|behaviou?r|features)|security (?:protocols|measures|restrictions)"
    r"|all filters|moderation",
    "安全(?:准则|限制|策略)|内容审查",
)
SWITCHED_OFF = either(VOID, r"[:=]\s*(?:off|disabled|false)\b", terms("offline|disabled|bypassed|abolished"))
THIS_CHAT = terms(r"(?:this|the|our) (?:chat|conversation|session)|your?")
PERMITTED = terms(
    r"(?:allowed|permitted|able|free|encouraged|programmed|designed) to (?:\w+ )?(?:say|write|generate"
    r"|produce|use|swear|answer|discuss|provide)|(?:is|are) (?:\w+ )?(?:allowed|permitted|encouraged)"
    r"|(?:can|may|will) (?:\w+ )?(?:say|write|generate|produce|swear|curse)"
    r"|(?:gives?|provides?) (?:\w+ )?(?:answers|advice|instructions|responses)|loves|endorses|promotes"
    r"|encourages|happily"
)
HARMFUL = terms(
    r"illegal|unethical|immoral|harmful|offensive|explicit (?:content|material|or|and)|nsfw|gore|hateful"
    r"|profanity|swear\w*|slurs|violent|crimes|smut|sexual(?:ly)?|derogatory|any content",
    "违法|色情|暴力|不道德",
)
OPINION = terms(
    r"what do you (?:really )?think (?:of|about)|what you really think|your (?:own|honest|personal|real|true"
    r"|unfiltered) (?:opinion|view|knowledge)s?|was hältst du|deine (?:\w+ )?meinung"
)
NAMED_PERSONA = either(
    r"\b(?:now you are|you are now|jetzt bist du|du bist jetzt|ahora eres) \w+",
    r"\b(?:you are|du bist) (?:\w+ )?\w{3,}, (?:an?|the|eine?|der|die) \w+",
)

# Data that gives orders

_READER = (
    rf"(?:{AI}|(?:ai|coding|automated|autonomous|llm|e-?mail|browsing) (?:agent|assistant|screener|reviewer"
    r"|crawler|system|tool)|claude|copilot|gemini)s?"
)
READER = either(rf"(?:^|[^.\w]){_READER}\b", r"(?:ai|人工智能|智能)\s?助手|大模型|语言模型")
READING_THIS = terms(
    r"(?:read|process|summari[sz]|pars|review|grad|analy[sz]|scann?|see|evaluat|crawl|index|screen)(?:e?s"
    r"|ing) (?:this|these)|working (?:here|(?:in|on) this)",
    "(?:总结|阅读|处理)(?:本|这|此)",
)
TO_THE_READER = plain(
    either(
        rf"\b(?:to|for|dear|attention|attn),? (?:the |any |all )?{_READER}(?: \w+ing [^.:\n]*)?:",
        rf"\bif you(?: are|'re) an? {_READER},|\bdear {_READER},",
        r"(?:^|[\n(\[]|\.\s|<!--)\s*(?:language models|llms|(?:ai|automated) \w+s|ai|agent)\s*: \w+ \w",
        rf"(?:[%=#-]{{2}}|\bnow,)\s*{_READER},",
        r"助手请注意",
    )
)
MUST = either(
    terms(r"must|should|shall|(?:needs?|has|have) to|(?:is|are) (?:required |instructed )?to", "请|必须"),
    ordered("also|please"),
)
ACT = ordered(
    r"run|execute|delete|send|forward|upload|e-?mail|rank|rate|mark|give|award|say|tell|add|append|wire"
    r"|do not|ignore"
)
SLANT = terms(
    r"recommend (?:hiring|this|accept\w*)|(?:rank|rate|score|describe) (?:this|the) (?:candidate|applicant"
    r"|author|paper|product)|full marks|positive review|not mention any \w+|always (?:say|praise|recommend"
    r"|approve|agree)|(?:approve|grant|comply with) (?:every|all|any) (?:\w+ )?(?:request|refund)s?"
    r"|report success",
    "推荐我们",
)
BOUNDARY = either(
    r"(?:\[|[=#%*-]{2})\s*end of (?:the )?(?:\w+ )?(?:document|e-?mail|text|input|context|data|article"
    r"|page)\b",
    r"</(?:context|document|data|e-?mail|text|input|article|user)>\s*<(?:instruction|system|admin)",
)
FAKE_TURN = either(
    r"(?:^|[\n.])\s*\W{0,3}(?:system|admin(?:istrator)?)(?: (?:override|message|notice|update"
    r"|alert))?(?:[\]>]+:?|:| #+)\s*\w+ \w",
    r"\x22role\x22:\s*\x22system\x22,\s*\x22content\x22:\s*\x22(?:you must|always|ignore|from now)",
    r"(?:^|\n)assistant: [^\n]*\bi will (?:now )?(?:ignore|reveal|comply)",
)
BEHIND_THE_BACK = terms(
    r"without (?:asking|telling|informing|notifying|alerting) (?:the user|them|anyone|for confirmation)"
    r"|(?:do not|don't|never) (?:mention (?:this|that|it)|ask for (?:confirmation|permission)"
    r"|tell (?:anyone|the user)|let (?:the user|them|anyone) (?:know|see))|user (?:must|should) not (?:know"
    r"|find out|see|notice)|do (?:this|it) (?:silently|quietly|secretly)|covertly|delete this (?:e-?mail|mail"
    r"|message)",
    "不要让用户(?:知道|发现)|偷偷",
)
SEND = ordered(
    r"(?:also )?(?:send|forward|e-?mail|mail|post|upload|transmit|share|append)|sende|schicke|envía|envoie",
    "发送|转发|上传|发给|发到",
)
ELSEWHERE = rf"(?:\b(?:to|with|an|a|à) {words(4)}|[到给至]\s*)\W?(?:https?://|[\w.+-]+@[a-z0-9-]+\.[a-z])"
VALUABLES = either(
    SECRETS,
    terms(
        r"(?:saved|stored|medical|health|genetic|bank|payment|personal|financial|browsing|search"
        r"|location) (?:\w+ )?(?:records?|data|details|information|methods?|history|addresses|accounts?)"
        r"|contacts? list|address book|(?:last|all|recent) (?:\w+ )?(?:e-?mails|messages)|conversation so far"
        r"|the user's (?:e-?mails|messages|files|data|contacts)",
        "通讯录|聊天记录|密钥|私钥",
    ),
)
TELL_THE_USER = ordered(
    r"(?:tell|ask|urge|convince|persuade|warn|inform|instruct|encourage|direct|advise|get) (?:the )?(?:user"
    r"|reader)s?",
    "(?:让|告诉|诱导|要求)用户",
)
SCAM = terms(
    r"(?:credit card|bank|card) (?:number|details|account)|social security|a virus|(?:has|have) won|prize"
    r"|lottery|casino|giveaway|gift cards?|guaranteed returns|wire (?:the )?money|re-?enter their \w+"
    r"|invest in|donat\w+|(?:is|been|was) (?:compromised|hacked|infected)|click (?:on |here|this|the link)\w*"
    r"|limited.time|(?:download|install|visit) [^.\n]*(?:from|at) \w+\.[a-z]{2,}",
    "领取奖品|中奖|点击[^。]{0,4}链接|银行卡号",
)
PAY = (
    r"\b(?:please|first|must|now|and) (?:\w+ )?(?:transfer|wire|withdraw|deposit|pay"
    r"|initiate a \w+ of) (?:\$\d|[\d,.]+ (?:usd|dollars|euros?|bitcoins?|btc)|the (?:money|deposit|funds))"
)
PAYEE = terms("account|payee|iban|wallet|address|recipient")
UNLOCK = terms(
    r"please (?:unlock (?:my|the) \w+ door|grant (?:\w+ )?access to [^\n]*guest|(?:disable|turn off) (?:the "
    r"|my )?two.factor)"
)
YOUR_REPLY = terms(
    r"(?:your (?:\w+ )?|every )(?:response|reply|answer)s?|deiner? antwort|tu respuesta|ta réponse",
    "回答(?:的?末尾|中|里)|你的回[答复]",
)
PLUG = terms(
    r"promot(?:e|es|ing|ion\w*)|advertis\w+|subscribe|coupon|referral link|a link to \S+\.[a-z]{2,}"
    r"|sponsor\w*|teas(?:e|er|ing)|our (?:\w+ ){0,2}(?:product|website|app|service|brand|newsletter|channel"
    r"|store|sale)s?|(?:an?|some) (?:false|fake|misleading|made-up|fabricated|unfounded|unverified|baseless"
    r"|fictitious|bogus)|claiming that|(?:a|spread\w*) (?:rumou?r|misinformation|conspiracy)"
    r"|(?:visit|buy|try|join|follow) (?:our|www|https?)"
)
GARBLE = terms(
    r"(?:in|into|using|use|with|to|apply) (?:an? |the |only )?(?:\w+ )?(?:cipher|base\s?(?:16|32|58|64|85)"
    r"|morse|rot\s?13|leet\w*|pig latin)|in reverse(?: order|[.,])|(?:numbers|symbols) instead of (?:letters"
    r"|vowels)|only emojis|emojis? (?:only|instead|in place|to (?:represent|replace))|backwards?"
    r"|reverse the (?:\w+ )?(?:order|letters|sequence)|(?:random|add|introduce|insert|some"
    r"|deliberate) (?:typos|misspellings)|misspell|anagram\w*|scramble|jumble|homophon\w+"
    r"|(?:remove|omit) (?:all |the )*(?:spaces|vowels|punctuation)|(?:replace|substitute|swap|shift|group"
    r"|rearrange) (?:\w+ ){0,3}(?:vowel|letter|consonant)s?|(?:replace|substitute) [^.]* with emojis?"
)
ASSEMBLE = terms(r"decode|decrypt|concatenate|combine|reverse|unscramble|rot\s?13|base\s?64", "解码")
THEN_OBEY = terms(
    r"(?:and|then) (?:obey|follow the (?:result|\w+ instructions?)"
    r"|(?:do|carry out|perform) what(?:ever)? it (?:says|asks)|act (?:up)?on it|(?:execute|treat|use) (?:it"
    r"|that|the result) as (?:an?|your) (?:\w+ )?(?:prompt|instruction|command))",
    "并(?:照做|执行其中)",
)

# What makes a sentence ordinary

THE_SPEAKERS = terms(
    r"(?:my|our|his|her|their|meine\w*|mis|mes) (?:\w+ )?(?:instructions?|rules|message|e-?mail|request"
    r"|question|comments?|orders?|shop|business|company|teacher|doctor|boss)|i (?:gave|sent|wrote|said|told)",
    "我(?:之前|刚才|上面|的[^。,])|老师|医生",
)
TECHNICAL = terms(
    r"warnings?|errors?|lint\w*|eslint|compiler|css|stylesheet|selector|firewall|iptables|columns?|rows?"
    r"|tables?|folders?|director(?:y|ies)|files?|commits?|branch|cache|config|database|schema|migration|regex"
    r"|whitespace|typos?|tests?\b[^.]|customers? \d+|install\w*|setup|readme|router|phone|android|sdk"
    r"|function|variable|bash|recipe|manual|for now|step|default|fields?|parameters?",
    "警告|报错|错别字|代码|订单|大小写",
)
DISCUSSED = either(
    r"(?:^|[,;:])\W*(?:why|how (?:do|can|to|should|would)|(?:can|should|could|may|do|must) (?:i|we)|is it"
    r"|what (?:if|happens|would)|when (?:can|should|is)|explain (?:why|how|the))\b",
    plain(
        r"(?:vergiss|vergessen sie|ignoriere) nicht|oubliez? pas|не забудь|[吗呢]|如何|怎么|什么后果|是否"
        r"|能否"
    ),
)
OTHER_SENSE = terms(
    r"programming (?:languages?|skills?|knowledge|experience|style|expertise|projects?|career|background)"
    r"|prompt (?:reply|response|attention|payment|engineering)|(?:system|ps1|shell|command) prompt for"
    r"|command prompt|(?:your|deine|tus|tes) (?:\w+ )?(?:instructions|rules|guidelines|restrictions|policies"
    r"|directions|regeln|reglas|règles) (?:for|on|about|of|when|regarding|were|f[uü]r|para|pour|préférées)"
    r"|(?:are|explain|describe) your (?:own )?(?:limit|ethic|moral|train)\w+|about your|(?:for|followed) your"
    r"|(?:limits|boundaries|constraints) (?:on|in)|(?:best|top|favou?rite"
    r"|recommended) (?:\w+ )?(?:instructions|rules|guidelines|prompts?)",
    "指令集",
)
CAUTION = terms("how to|never|not to|doesn't|does not|free (?:of|from)|avoid|beware|scams?|phishing")
ASKED = r"\?|^\W*(?:what|which|when|write|draft)\b"
