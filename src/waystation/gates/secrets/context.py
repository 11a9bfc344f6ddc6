"""Secrets that only the words around them give away: in code, settings, shell, URLs and prose."""

import re
from collections.abc import Iterator

from waystation.gates.engine import Rule, Span, from_utf8
from waystation.gates.secrets.shape import is_example, is_keylike, wordiness

_PASSWORD = r"pass(?:word|wd|phrase|code)|pwd|[_.-]pass|[_.-]pw|\bpass"
_KEY = (
    r"secret|token|credentials?|secretid|[_.-]auth|_salt|[_.-]sk|"
    r"(?:api|access|secret|private|app|auth|client|signing|encryption|master|licen[cs]e|subscription|service|"
    r"admin|aes|hmac|session|consumer|sign|mch)[_. -]?key(?:[_-]?(?:id|base))?|(?-i:[A-Z]_KEY)"
)
_ASSIGNS = r"""[0-9]?(?:\\?["'`]\]?)?(?:: ?str)?[ \t]*(?::=|=>|[:=]|：)[ \t]*"""
_QUOTED = r"""[bru]?(?:"(?:[^"\\\n\x00]|\\[^"\n])+"|'[^'\n\x00]+'|`[^`\n\x00]+`|\\"[^"\\\n\x00]+\\")"""
_BARE = r"""[!#-&(-<?-\[\]-_a-~][!#-&(-\[\]-_a-~]*"""
_VALUE = f"({_QUOTED}|{_BARE})"
_CHINESE_IS = r"(?:[ \t]*(?:是|为|為|改为|改成|设为|设置为|重置为|：|:|=))+[ \t]*[“「]?"
_DATABASES = (
    "postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|clickhouse|cockroachdb"
)

_CODE = re.compile(
    r"[!~*&+-]?[A-Za-z_$@][\w$]*(?:(?:\??\.|->|::)[\w$#]+)*(?:[(\[<].*)?[\])},;:!?]*|[(\[{/].*"
)
_STOCK_WORDS = re.compile(
    r"(?i)(?:[\W_]|my|the|a|an|new|old|no|not|some|user|db|test|fake|dummy|sample|example|bad|wrong|invalid|"
    r"pass(?:word|wd|phrase)?|pwd|secret|token|key|foo|bar|baz|spam|eggs|blah|none|null|nil|true|false|"
    r"undefined|string|str|required|optional|hidden|empty|text|value|bytes|boolean|number|any|change|me)+"
)


def _value_at(data: bytes, start: int, end: int) -> tuple[int, int, bool]:
    """The value without its quotes or what ends a bare one, and whether it was quoted."""
    if data[end - 1] in b"\"'`":
        opening = data.index(data[end - 1], start) + 1
        return opening, end - 1 - (data.startswith(b"\\", start)), True
    key = data[max(0, start - 40) : start]
    if re.search(rb"[?&;][\w.-]+=$", key) and (cut := re.search(rb"[&;]", data[start:end])):
        end = start + cut.start()  # one field of a query or a connection string
    return start, start + len(data[start:end].rstrip(b",;")), False


def _assigned_password(data: bytes, start: int, end: int) -> Iterator[Span]:
    before = data[max(0, start - 60) : start].rpartition(b"\n")[2]
    ends_line = data[end : end + 1] in b"\r\n\"'\\" and data[end - 1] not in b",;"
    start, end, quoted = _value_at(data, start, end)
    value = from_utf8(data[start:end])
    if not 4 <= len(value) <= 200 or is_example(value) or _STOCK_WORDS.fullmatch(value):
        return
    if value[0] in "/~" and (value.count("/") > 1 or b"PWD" in before):
        return  # a folder
    if quoted:
        prose = " " in value and (
            value[-1] in " .:?" or "pass" in value.lower() or b"phrase" not in before.lower()
        )
        likely = not prose and (value.isascii() or any(map(str.isdigit, value))) and _is_strong(value, before)
    elif _CODE.fullmatch(value) and not _is_mixed(value):
        # A plain word is a value in `NAME=word` and `name: word`, and a variable anywhere else.
        setting = re.search(rb"[A-Z]=$|^[\s\d-]*[\w.-]*(?:word|wd): +$", before)
        likely = bool(setting) and ends_line and value.isalpha() and value.islower() and len(value) > 5
    else:
        likely = len(value) > 5 and not re.match(r"[\w.$]+[(\[]|[(\[{]", value)
    if likely:
        yield start, end, 0.85


def _is_strong(value: str, before: bytes) -> bool:
    """A plain word needs the whole word `password` beside it, and a name in code is never one."""
    if _is_mixed(value) or not re.fullmatch(r"[\w.-]+", value) or value.isdigit():
        return len(value) > 5 or value.isdigit()
    return (
        len(value) > 5
        and "pass" not in value.lower()
        and bool(re.search(rb"(?i)pass(?:word|phrase)", before))
    )


def _is_mixed(value: str) -> bool:
    """Letters with digits, in something that is not a call, a subscript or an attribute."""
    if re.match(
        r"[\w.$]+[(\[]|(?:self|this)\.|[a-z_]+\.[a-z_]+[0-9]?\W*$|[a-z_]*(?:pass|pwd)[a-z_]*[0-9]\W*$", value
    ):
        return False
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _assigned_key(data: bytes, start: int, end: int) -> Iterator[Span]:
    named_secret = b"secret" in data[max(0, start - 24) : start].lower()
    start, end, quoted = _value_at(data, start, end)
    value = from_utf8(data[start:end])
    if len(value) < 8 or not value.isascii() or " " in value or "://" in value or is_example(value):
        return
    if value.startswith(("./", "../", "~/")) or re.fullmatch(
        r"[\w/.-]+\.(?:pem|key|json|txt|crt|js|py)", value
    ):
        return
    literal = quoted or bool(re.fullmatch(rb"[A-Z]=", data[start - 2 : start]))
    if _is_mixed(value):
        likely = literal or not _CODE.fullmatch(value) or (len(value) >= 16 and wordiness(value) < 0.75)
        likely = (
            likely and (named_secret or wordiness(value) < 0.85) and len(value) >= (8 if named_secret else 10)
        )
    elif (
        len(value) >= 16 and re.fullmatch(r"[\w+/=-]+", value) and wordiness(value) < 0.6 and "_" not in value
    ):
        likely = True
    else:
        likely = (
            literal
            and named_secret
            and len(value) >= 12
            and value.islower()
            and not _STOCK_WORDS.fullmatch(value)
        )
    if likely:
        yield start, end, 0.8


def _spoken(data: bytes, start: int, end: int) -> Iterator[Span]:
    """In a sentence or a command, a bare value has to look like no word."""
    start, end, quoted = _value_at(data, start, end)
    value = from_utf8(data[start:end])
    if not quoted:
        value = value.rstrip(".,;:)")
    unusual = _is_mixed(value) or value.isdigit() or re.search(r"\w[@#$%^&*!]+\w", value)
    if (
        _chosen(value)
        and " " not in value
        and (unusual or (quoted and value.isalnum() and b"," not in data[start - 3 : start]))
    ):
        yield start, start + len(value.encode(errors="replace")), 0.75


def _in_url(value: str) -> bool:
    password = value.partition("://")[2].partition(":")[2].rpartition("@")[0]
    return not is_example(password) or (password.isalnum() and len(password) < 4)


def _chosen(value: str) -> bool:
    return len(value) > 5 and not is_example(value) and not _STOCK_WORDS.fullmatch(value)


def _cookie_values(data: bytes, start: int, end: int) -> Iterator[Span]:
    for pair in re.finditer(rb"([\w.-]+)=([^;\s]{12,})", data[start:end]):
        if pair[1].lower() not in (b"expires", b"path", b"domain") and _is_cookie(from_utf8(pair[2])):
            yield start + pair.start(2), start + pair.end(2), 0.85


def _is_cookie(value: str) -> bool:
    return _is_mixed(value) and wordiness(value) < 0.75 and not is_example(value)


def _said(name: str, type_: str, lead: str) -> Rule:
    return Rule(name, type_, lead + _VALUE, 0.75, refine=_spoken)


RULES = (
    Rule(
        "assigned-password",
        "password",
        f"(?i)(?:{_PASSWORD}){_ASSIGNS}{_VALUE}",
        0.85,
        refine=_assigned_password,
        trigger=f"(?i)(?:{_PASSWORD}){_ASSIGNS}[!-<>-~]",
    ),
    Rule(
        "assigned-key",
        "api_key",
        f"(?i)(?:{_KEY}){_ASSIGNS}{_VALUE}",
        0.8,
        refine=_assigned_key,
        trigger=f"(?i)(?:{_KEY}){_ASSIGNS}[!-'*-~]{{8}}",
    ),
    Rule(
        "aws-secret",
        "aws_key",
        r"""(?i)(?:aws_?secret_?(?:access_?)?key|secret_?access_?key)["'\s:=]+([A-Za-z0-9+/]{40})""",
        0.95,
        is_keylike,
        trigger="(?i)aws_?secret|secret_?access",
    ),
    _said(
        "said-password",
        "password",
        r"(?i)\b(?:pass(?:word|phrase|code)|pwd)(?: for [\w@. -]+?)? (?:(?:is|was|to|now|as|set|be):? +)*",
    ),
    _said("said-key", "api_key", r"(?i)\b(?:api key|access key|secret key|secret|token) (?:is|was):? +"),
    _said("said-password-zh", "password", rf"(?:密码|密碼|口令)(?:{_CHINESE_IS}| ?)"),
    _said(
        "said-key-zh",
        "api_key",
        rf"(?:(?:密钥|秘钥|密鑰|私钥|令牌|授权码|凭证){_CHINESE_IS}|(?i:token|secret|key) ?[是为] ?)",
    ),
    _said(
        "password-option",
        "password",
        r"(?:--(?:password|passwd|pass|requirepass) +|\brequirepass +|sshpass -p *|redis-cli .*-a +|\bmysql(?:dump|admin)? .*?-p)",
    ),
    _said("key-option", "api_key", r"--(?:[a-z]+-)?(?:token|secret|api-?key) +"),
    _said("sql-password", "password", r"(?i)\bidentified (?:with \w+ )?by +"),
    _said("password-argument", "password", r"""(?i)(?:set_?password\(|password["'], *)"""),
    _said("key-argument", "api_key", r"""(?i)(?:api_?key|_secret|secret_key|_token)["'](?:, *| +value=)"""),
    _said(
        "named-value",
        "password",
        r"""(?:PASSWORD|SECRET|TOKEN|_KEY)["']?,?\s+(?:\d+\s+)?["']?value["']?: *""",
    ),
    Rule(
        "xml-secret", "password", r"(?i)<\w*(?:password|secret|token|apikey)>([^<\s\x00]+)</", 0.85, _chosen
    ),
    Rule(
        "curl-user",
        "password",
        r"""\bcurl .*(?:-u|--user) +["']?[\w.@-]+:([^\s"'\x00]+)""",
        0.85,
        _chosen,
        trigger="curl ",
    ),
    Rule(
        "authorization",
        "api_key",
        r"(?i)(?:\bbearer|authorization\W{1,6}(?:basic|token|apikey)) +([\w.~+/-]{11,}[\w~+/-]=*)",
        0.85,
        lambda value: is_keylike(value) and wordiness(value) < 0.9,
        trigger=r"(?i)(?:bearer|basic|token|apikey) +[\w.~+/-]{12}",
    ),
    Rule(
        "database-url",
        "database_url",
        rf"""(?:{_DATABASES})(?:\+\w+)?://[^\s:/@"'\x00]*:[^\s"'\x00]+@[\w\[][!#-&*+\--;=?-\[\]-_a-z~,]*""",
        0.95,
        _in_url,
        trigger=r"://[^\s:/@]*:[^\s@]+@",
    ),
    Rule("url-password", "password", r"""://[^\s:/@"'\x00]*:([^\s/"'\x00]+)@[\w\[]""", 0.85, _chosen),
    Rule(
        "password-hash",
        "password",
        r"\$(?:2[aby]\$\d\d|argon2i?d?|apr1|[56y])\$[\w./$=,+]{30,}",
        0.9,
        trigger=r"\$(?:2[aby]|argon2\w*|apr1|[56y])\$",
    ),
    Rule(
        "cookie-header",
        "cookie",
        r"""(?i)cookie["']?: *["']?([\w.-]+=[^\n"'\\\x00]+)""",
        0.85,
        refine=_cookie_values,
    ),
    Rule(
        "session-cookie",
        "cookie",
        r"(?i)(?:sess(?:ion)?_?id|_session|connect\.sid|SESSDATA|BDUSS)=([\w%.:*-]{16,})",
        0.85,
        _is_cookie,
    ),
)
