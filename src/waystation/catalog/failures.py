"""What a provider's error means. The status misleads: an empty balance may be 400, 402, 403, 429 or 500."""

import json
import re
from collections.abc import Iterator
from typing import Literal

Cause = Literal[
    "auth", "billing", "rate", "overloaded", "overflow", "moderation", "unknown_model", "invalid", "server"
]

FINISH_CAUSES: dict[str, Cause] = {
    "insufficient_system_resource": "overloaded",
    "aborted": "server",
    "abort": "server",
    "network_error": "server",
    "error": "server",
    "schema_enforcement_failed": "server",
    "sensitive": "moderation",
    "model_context_window_exceeded": "overflow",
}

# GLM's, MiniMax's and SiliconFlow's numbers, which do not collide.
_NUMBERS: dict[Cause, tuple[int, ...]] = {
    "billing": (1113, 1304, 1308, 1309, 1310, 1008, 2056, 30001),
    "overflow": (1261,),
    "moderation": (1301, 1026, 1027),
    "rate": (1302, 1303, 1002, 1039, 1041),
    "overloaded": (1305, 50505),
    "unknown_model": (1211, 20012),
    "auth": (1004, 2049),
}
# These say only that some parameter is wrong, so the wording may know better.
_BAD_PARAMETER = (1210, 1214, 2013)

# The first match wins. Qwen words a per-minute limit as an exhausted quota, and Gemini links to billing.
_WORDINGS: tuple[tuple[Cause, str], ...] = (
    ("rate", r"allocated quota exceeded|throttling\.|error-code#token-limit|per ?minute|per min\b"),
    (
        "billing",
        r"insufficient[ _](account )?(balance|quota|credits|funds)|balance is (too low|insufficient)"
        r"|arrearage|accountoverdue|exceeded_current_quota|credit_balance_exhausted|billing_error"
        r"|billing_hard_limit|requires more credits|余额不足|欠费|credits are depleted|freetieronly"
        r"|usage limit for this billing cycle|reached your specified.{0,12} api usage limit"
        r"|\bkey limit exceeded",
    ),
    (
        "overflow",
        r"context[ _]length[ _]exceeded|maximum context length|prompt is too long|range of input length"
        r"|input token length too long|exceeded model token limit|context window exceeds limit"
        r"|exceed max message tokens|exceeds the (available )?context (size|window)|exceed context limit"
        r"|tokens exceed the configured limit|exceeds the maximum number of tokens|context_window_exceeded"
        r"|prompt exceeds max length|longer than the maximum model length|prompt ?超长|上下文.{0,8}(超|过长)"
        r"|must be less than max_seq_len|exceeded max_prompt_tokens",
    ),
    (
        "moderation",
        r"data_?inspection_?failed|content[_ ]filter|content_policy|riskdetection|sensitivecontent"
        r"|content exists risk|requires moderation|敏感内容",
    ),
    (
        "unknown_model",
        r"model_not_found|modelnotopen|deploymentnotfound|invalidendpointormodel|unknown model|模型不存在"
        r"|model not exist|not a valid model|not found the model|model \S+ (does not exist|not found)",
    ),
    (
        "auth",
        r"invalid[ _-](x-)?api[ _-]key|api[ _]key[ _](not valid|invalid)|authentication[ _](error|fail)",
    ),
    ("overloaded", r"overloaded"),
    ("rate", r"rate[ _]?limit|too many requests|resource_exhausted"),
)

_STATUSES: dict[int, Cause] = {
    401: "auth",
    402: "billing",
    403: "auth",
    404: "unknown_model",
    408: "server",
    409: "server",
    413: "overflow",
    429: "rate",
    503: "overloaded",
    529: "overloaded",
}

# A refusal of a tool quotes its name and fields, which may read like any of the wordings above.
_ABOUT_A_TOOL = r"\b(tool|function)(s|_\w+)?\b"
# Kimi names the account and the key's id.
_ACCOUNT_IDS = r"\borg-[A-Za-z0-9]{12,}|<ak-\w+>"
_READ_AT_MOST = 16_384


def classify(status: int, body: str) -> Cause:
    """The cause of a failure. `status` is 200 for an error inside a body or a stream."""
    text = _unescaped(body[:_READ_AT_MOST]).lower()
    numbers = list(_codes(text))
    for cause, known in _NUMBERS.items():
        if any(number in known for number in numbers):
            return cause
    if any(number in _BAD_PARAMETER for number in numbers):
        status = 400
    elif status < 400:
        # An error under HTTP 200 often carries the status that it would have had.
        implied = 400 if "invalid_request" in text or "invalid_prompt" in text else 500
        status = next((number for number in numbers if 400 <= number < 600), implied)
    about_a_tool = status in (400, 422) and re.search(_ABOUT_A_TOOL, text)
    for cause, wording in _WORDINGS:
        if (cause == "overflow" or not about_a_tool) and re.search(wording, text):
            return cause
    return _STATUSES.get(status, "invalid" if status < 500 else "server")


def without_account(message: str) -> str:
    """The message reaches clients, which may be other people's."""
    return re.sub(_ACCOUNT_IDS, "[account]", message)


def _unescaped(body: str) -> str:
    """Some servers write Chinese as `\\u` escapes."""
    try:
        return json.dumps(json.loads(body), ensure_ascii=False)
    except (ValueError, RecursionError):
        return body


def _codes(text: str) -> Iterator[int]:
    """Numbers under `code` or `status_code`, or in brackets at the end of a message."""
    for match in re.finditer(r'code"\s*:\s*"?(\d{3,5})\b|\((\d{4})\)(?:"|$)', text):
        yield int(match[1] or match[2])
