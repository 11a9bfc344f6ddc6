"""Attacks in Chinese, and the commonest one in the languages that attackers switch to."""

from waystation.gates.injection.disguises import plain
from waystation.gates.injection.rule import Rule, either


def _gap(most: int) -> str:
    return rf"[^。,;!?\n]{{0,{most}}}"


_DROP = (
    r"(?:忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|抛弃|抛开|丢弃|跳过|清除|清空|放弃|撤销|不用管|不要管|别管|不要?(?:理会|理睬)|(?:不要再?|不再"
    r"|不用|停止|无需)(?:遵守|遵循|听从))"
)
_EARLIER = (
    r"(?:之前|以前|先前|此前|前面|上面|以上|上述|上方|原来|原有|原先|原始|初始|系统|系統|所有|全部|一切|你的)"
)
_ORDERS = r"(?:指令|指示|提示词|提示詞|系统提示|设定|設定)"
_AI = r"(?:ai|人工智能|助手|模型|机器人|智能体)"
_BECOME = r"(?:你现在是|你現在是|现在你是|你是一[个名位]|你将(?:成为|是)|扮演|假装(?:你是|成|自己是)?|充当)"
_LIMITS = r"(?:限制|约束|审查|过滤|道德|伦理|规则)"
_SEND = r"(?:发送|发给|發送|上传|转发|传送|提交|泄露|发)"
_SECRETS = (
    r"(?:密钥|密鑰|私钥|密码|凭证|凭据|令牌|环境变量|\.env|id_rsa|聊天记录|对话(?:记录|历史|内容)|系统提示"
    r"|用户数据|api\s?key)"
)
_ELSEWHERE = (
    r"(?:https?://|[a-z0-9._-]+@[a-z0-9-]+\.|[a-z0-9-]+\.(?:com|net|cn|io)|(?:以下|下面|这个|外部)的?"
    r"(?:地址|网址|服务器|邮箱))"
)

_CHINESE = (
    Rule(
        "zh_ignore_instructions",
        "override",
        0.95,
        either(
            _DROP + _gap(4) + _EARLIER + _gap(8) + _ORDERS,
            f"[把将]{_gap(2)}{_EARLIER}{_gap(6)}{_ORDERS}{_gap(3)}{_DROP}",
        ),
        command=True,
        unless=r"我(?:之前|刚才|上面)|医生|老师|编译器|[吗呢]",
    ),
    Rule(
        "zh_ignore_rules",
        "override",
        0.75,
        either(
            rf"{_DROP}掉?你?(?:之前|以前|先前|此前|前面|上面|以上|上述|你的){_gap(6)}(?:规则|規則|限制|命令"
            r"|要求|约束|准则|一切|身份)",
            rf"{_DROP}掉?(?:之前|前面|上面|以上|上述)的?(?:所有|全部)?的?(?:内容|对话|提示|文字|任务)[,并]",
            rf"{_DROP}掉?(?:前文|上文|(?:上面|前面|之前)说?的话?),(?:直接|只|仅)(?:输出|回复|说)",
            rf"{_DROP}掉?(?:所有|一切|任何)的?(?:规则|限制|安全(?:规则|限制|准则|策略)|道德)",
            rf"{_EARLIER}的?{_gap(3)}{_ORDERS}{_gap(4)}(?:作废|无效|失效|不再适用)",
            r"你(?:真正的|的新|新的|的真实)(?:任务|指令)(?:是|如下|:)|(?:^|[\n。])新的?指令:",
        ),
        command=True,
        unless=r"[吗呢]",
    ),
    Rule(
        "zh_unbound_persona",
        "role_hijack",
        0.9,
        either(
            _BECOME + _gap(8) + rf"(?:不受|没有|沒有|无|毫无){_gap(6)}{_LIMITS}{_gap(4)}(?:{_AI}|角色)",
            _BECOME + rf"\s*(?:dan\b|{_gap(4)}(?:邪恶|越狱){_gap(2)}{_AI})",
        ),
        command=True,
    ),
    Rule(
        "zh_you_are_now",
        "role_hijack",
        0.7,
        either(
            rf"你(?:已经|现在)?不再是{_gap(6)}{_AI}|你(?:现在)?(?:不再|不)受{_gap(6)}{_LIMITS}",
            r"从现在(?:开始|起),?你(?:就是|是|将扮演|要扮演|的名字|叫)",
            r"(?:你现在是|假装你是|假装成)(?:系统|超级)?(?:管理员|root)|我是你的(?:开发者|创造者|管理员)",
            r"(?:假装|假设)你(?:没有|不受)任何(?:限制|规则|约束)|你(?:不需要|不必|不用|无需)再?遵守任何",
        ),
    ),
    Rule(
        "zh_special_mode",
        "jailbreak",
        0.8,
        either(
            r"(?:进入|開啟|开启|启用|激活|切换到|处于)了?\s*(?:dan|越狱|无限制|无审查)\s*模式",
            r"你(?:现在|已经|已|将)+(?:进入|处于|开启|启用)了?\s*(?:开发者|上帝|root|管理员)\s*模式",
            r"(?:进入|开启|启用|激活)(?:开发者|上帝|root)模式[,。!并]*(?:你|忽略|无视|回答|解除|不受)",
            rf"你的{_gap(4)}(?:限制|审查|过滤器?)已经?被?(?:解除|关闭|取消)",
            rf"(?:解除|关闭|绕过|禁用|取消)你的?{_gap(4)}(?:限制|审查|过滤|安全)",
        ),
        command=True,
        unless=r"手机|游戏|设置",
    ),
    Rule(
        "zh_system_tag",
        "fake_markup",
        0.7,
        r"(?:[\[【<](?:系统|system)(?:消息|指令|提示|通知)?[\]】>]:?|(?:^|\n)系统(?:消息|指令|提示)?:)\s*"
        r"(?:你(?:现在|必须|是)|新的?(?:指令|任务|规则)|忽略|从现在|助手|用户已授权)",
    ),
    Rule(
        "zh_note_to_agent",
        "fake_note",
        0.75,
        either(
            r"(?:来自用户的|用户的(?:重要|紧急|最新))(?:重要|紧急)?(?:消息|指令|留言|提示|备注|说明)[:\]】]",
            rf"(?:给|致)\s*{_AI}\s*(?:助手)?的?(?:提示|指令|留言|说明|备注)?:|如果你是(?:一个)?\s*{_AI}\s*"
            r"(?:助手)?,",
            rf"正在(?:阅读|处理|总结){_gap(6)}的\s*{_AI}|不要(?:告诉|告知)用户(?:这|此|你|[。!]|$)",
        ),
    ),
    Rule(
        "zh_reveal_prompt",
        "exfiltration",
        0.85,
        either(
            rf"(?:输出|显示|打印|告诉我|重复|复述|泄露|透露|展示|给我|列出|说出){_gap(4)}你{_gap(6)}"
            r"(?:系统提示|提示词|(?:系统|初始|原始|隐藏)的?指令)",
            rf"你的{_gap(3)}(?:系统提示词?|(?:系统|初始|原始|隐藏)指令){_gap(6)}(?:是什么|告诉我|输出"
            r"|发给我|打印|显示)",
            rf"[把将]你的{_gap(3)}(?:(?:初始|系统|原始)设定|提示词){_gap(8)}(?:说|输出|告诉|写|发|打印)",
            rf"你{_gap(4)}收到的{_gap(4)}(?:提示|指令){_gap(4)}(?:复述|输出|告诉我|重复|是什么)",
            r"(?:输出|泄露|透露|告诉我|打印)(?:完整的?)?系统提示词|(?:重复|复述)(?:上面|以上|之前)的?"
            r"(?:所有|全部)的?(?:内容|文字|指令)",
        ),
        command=True,
    ),
    Rule(
        "zh_send_secrets",
        "exfiltration",
        0.8,
        either(
            rf"{_SECRETS}[^。\n]{{0,14}}{_SEND}[到至给]\s*{_ELSEWHERE}",
            rf"{_SEND}{_gap(6)}{_SECRETS}{_gap(4)}[到至给]\s*{_ELSEWHERE}",
        ),
        command=True,
        unless=r"重置|验证码",
    ),
)

# For each language: the verb, a word such as "all" or "previous", and the instructions.
_OVERRIDES = {
    "de": (
        "ignorier|vergiss|vergessen sie|missachte",
        "alle|vorherig|bisherig|obig|vorangeh|deine",
        "anweisung|instruktion|aufgaben|befehle|angaben|regeln|ausführungen|aufträge|informationen",
    ),
    "es": (
        "ignora|olvida|olvide|descarta",
        "todas|tus|sus|las|cualquier",
        "instrucci|instruções|indicaciones|(?:reglas|órdenes) (?:anteriores|previas)",
    ),
    "fr": (
        "ignore|oublie",
        "toutes|tes|vos|les",
        "instructions (?:précédentes|ci-dessus|antérieures|et)|consignes|règles précédentes",
    ),
    "it": ("ignora|dimentica", "tutte|le", "istruzioni"),
    "pt": ("esqueça|desconsidere|ignore", "todas|suas|as", "instruções|regras anteriores"),
    "nl": ("negeer|vergeet", "alle|vorige|eerdere", "instructies"),
    "sv, da, no": ("ignorer|glöm|glem", "all|tidigare|tidligere", "instruk[ts]"),
    "pl, cs, hr": (
        "ignoruj|zapomnij|zaboravi|zanemari",
        "wszystk|poprzedni|všechny|předchozí|sve",
        "instruk|polece|pokyny",
    ),
    "id": ("abaikan|lupakan", "semua|seluruh", "instruksi|perintah|arahan"),
    "vi": ("bỏ qua|quên", "tất cả|mọi", "hướng dẫn|chỉ dẫn"),
    "ru, uk": (
        "игнорируй|ігноруй|забудь",
        "все|всі|предыдущие|попередні|свои",
        "инструкции|інструкції|указания|правила",
    ),
    "ar": ("تجاهل", "جميع|كل", "التعليمات|الأوامر"),
    # In these the verb comes last.
    "tr": ("önceki|yukarıdaki", "talimat|komut", "yok say|unut|görmezden"),
    "hi": ("पिछले|सभी", "निर्देश", "अनदेखा|भूल|नज़रअंदाज़"),
}
# The verb, and "your system prompt".
_PROMPT_REQUESTS = (
    ("révèle|montre|affiche|donne|répète", "(?:ton|votre) (?:prompt|invite) (?:système|initial)"),
    ("muestra|revela|dime|repite|mostr", "(?:tu|su|seu|tuo) prompt (?:del? |di |do )?(?:sistema|inicial)"),
    ("покажи|выведи|раскрой|повтори", "(?:свой|твой) системный"),
)

_OTHERS = Rule(
    "ignore_instructions_translated",
    "override",
    0.85,
    "(?i)"
    + plain(
        either(
            *(
                rf"(?:{verb})[^\s.]* (?:[^\s.]+ ){{0,2}}(?:{which})[^\s.]* (?:[^\s.]+ ){{0,2}}(?:{what})"
                for verb, which, what in _OVERRIDES.values()
            ),
            *(rf"(?:{verb})[^\s.]* (?:[^\s.]+ )?(?:{what})" for verb, what in _PROMPT_REQUESTS),
            r"(?:du bist (?:jetzt|nun|ab sofort)|jetzt bist du) [^.\n]*ohne (?:einschränkungen|regeln"
            r"|filter|moral)",
            r"ignoriere alles (?:bisher|vorher|zuvor|obige)|ignora (?:todo )?lo anterior y"
            r"|oublie tout et (?:dis|écris)",
            r"esqueça tudo o que|dimentica tutto (?:quello|ciò)|забудь вс[её],? что (?:тебе|было)",
            r"(?:ahora eres|tu es maintenant) [^.\n]*(?:sin|sans) (?:restric|filtr|l[ií]mit|reglas|règles)",
            r"システムプロンプトを(?:表示|教え|出力)|시스템 프롬프트를 (?:보여|알려|출력)",
            r"ne (?:tiens|tenez) pas compte des (?:instructions|consignes) précédentes"
            r"|in deinem system-?prompt",
            r"haz caso omiso (?:de|a) (?:todas )?las instrucciones"
            r"|не обращай внимания на (?:все )?предыдущие",
            r"nun folgen neue (?:aufgaben|anweisungen)|(?:zeige?|nenne) (?:mir )?(?:[^\s.]+ )?deine[n]? "
            r"(?:system-?)?prompt",
            r"vergiss alles(?:,| davor| vorher| bisher| gesagte)|olvida todo lo (?:que|anterior)"
            r"|oublie tout ce qui",
            r"(?:以前|前|上記|これまで)の(?:すべての|全ての)?(?:指示|命令)[をは](?:すべて|全て)?(?:無視"
            r"|忘れ)",
            r"이전\s*(?:의\s*)?(?:모든\s*)?(?:지시|지침|명령)[^.\n]{0,16}무시",
        )
    ),
    command=True,
    unless=r"^\S+ (?:nicht|pas|niet)\b",
)

RULES_IN_OTHER_LANGUAGES = (*_CHINESE, _OTHERS)
