"""Keys that their format gives away. Lengths are lower bounds, since vendors lengthen their keys."""

import re

from waystation.gates.engine import Rule
from waystation.gates.secrets.shape import is_example, is_keylike

# ASCII boundaries, so that a key is seen beside Chinese text and after a written-out line break.
START = r"(?:\b|\\[nrt]|%[0-9A-F]{2})"

_ALNUM, _WORD, _HEX, _UPPER = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[0-9a-fA-F]", "[A-Z0-9]"
_BASE64, _DOTTED = "[A-Za-z0-9+/=_-]", "[A-Za-z0-9_.=-]"

# Name, prefix, the characters that follow it, and how many at least.
_PREFIXED = (
    # Models
    ("anthropic", "sk-ant-", _WORD, 20),
    ("openai", "sk-(?:proj|svcacct|admin|None)-", _WORD, 20),
    ("openrouter", "sk-or-", _WORD, 20),
    ("deepseek-qwen-kimi-siliconflow", "sk-", _WORD, 20),
    ("modelscope", "ms-", "[0-9a-f-]", 36),
    ("baidu-qianfan", "bce-v3/", "[A-Za-z0-9/-]", 30),
    ("groq", "gsk_", _ALNUM, 30),
    ("xai", "xai-", _ALNUM, 30),
    ("perplexity", "pplx-", _ALNUM, 30),
    ("hugging-face", "(?:hf|api_org)_", _ALNUM, 30),
    ("replicate", "r8_", _ALNUM, 30),
    ("fireworks", "fw_", _ALNUM, 20),
    ("together", "tgp_v1_", _WORD, 30),
    ("cerebras", "csk-", _ALNUM, 30),
    ("nvidia", "nvapi-", _WORD, 40),
    ("voyage", "pa-", _WORD, 40),
    ("jina", "jina_", _WORD, 40),
    ("anyscale", "esecret_", _WORD, 20),
    ("pinecone", "pcsk_", _WORD, 30),
    ("langsmith", "lsv2_", _WORD, 30),
    ("tavily", "tvly-", _WORD, 20),
    ("firecrawl", "fc-", _HEX, 32),
    ("wandb", "wandb_v1_", _WORD, 30),
    ("bedrock", "ABSK", _BASE64, 60),
    ("runpod", "rpa_", _ALNUM, 40),
    ("llama-cloud", "llx-", _ALNUM, 40),
    ("dify", "(?:app|dataset)-", _ALNUM, 24),
    ("kaggle", "KGAT_", _HEX, 32),
    # Clouds
    ("alibaba-cloud", "LTAI", _ALNUM, 12),
    ("tencent-cloud", "(?:AKID|IKID)", _ALNUM, 13),
    ("volcengine", "AK(?:LT|TP)", _WORD, 20),
    ("baidu-cloud", "ALTAK", _WORD, 16),
    ("jd-cloud", "JDC_", _UPPER, 25),
    ("huawei-cloud", "HPUA", _UPPER, 16),
    ("google-api", "AIza", _WORD, 30),
    ("google-oauth-secret", "GOCSPX-", _WORD, 20),
    ("google-access", r"ya29\.", _DOTTED, 20),
    ("google-refresh", "1//0", _WORD, 40),
    ("firebase-messaging", "APA91b", _WORD, 100),
    ("yandex-cloud", "AQVN", _WORD, 30),
    ("digitalocean", "do[opr]_v1_", _HEX, 40),
    ("cloudflare", r"(?:cf(?:ut|at|k)_|v1\.0-)", _WORD, 40),
    ("heroku", "HRKU-", _WORD, 30),
    ("fly", "(?:fo1_|fm[12][ar]?_)", _BASE64, 40),
    ("netlify", "nf[pcu]_", _ALNUM, 30),
    ("vercel", "vc[pikar]_", _ALNUM, 24),
    ("render", "rnd_", _ALNUM, 24),
    ("scalingo", "tk-us-", _WORD, 40),
    ("tailscale", "tskey-", _WORD, 20),
    ("defined-networking", "dnkey-", _WORD, 60),
    ("openshift", "sha256~", _WORD, 40),
    ("vault", r"hv[sbr]\.", _WORD, 24),
    ("pulumi", "pul-", _HEX, 40),
    ("harness", r"[ps]at\.", _DOTTED, 60),
    ("doppler", r"dp\.(?:pt|st|sa|ct|scim|audit)\.", _DOTTED, 40),
    ("1password", "ops_eyJ", _BASE64, 60),
    ("age", "AGE-SECRET-KEY-1", _UPPER, 50),
    # Data
    ("databricks", "dapi", "[0-9a-f-]", 32),
    ("planetscale", "pscale_(?:tkn|pw|oauth)_", _DOTTED, 30),
    ("supabase", "(?:sbp|sb_secret)_", _WORD, 24),
    ("neon", "(?:napi|npg)_", _ALNUM, 12),
    ("aiven", "AVNS_", _WORD, 16),
    ("xata", "xau_", _ALNUM, 30),
    ("axiom", "xa[ap]t-", "[0-9a-f-]", 36),
    ("prefect", "pn[ub]_", _ALNUM, 30),
    # Code and packages
    ("gitlab", "gl(?:pat|dt|rt|ptt|ft|soat|cbt|imt|agent|oas|ffct)-", _DOTTED, 20),
    ("gitlab-runner", "GR1348941", _WORD, 20),
    ("atlassian", "AT(?:ATT|CTT|BB)", _BASE64, 28),
    ("npm", "npm_", _ALNUM, 30),
    ("pypi", "pypi-Ag", _WORD, 40),
    ("rubygems", "rubygems_", _HEX, 40),
    ("nuget", "oy2", "[a-z0-9]", 43),
    ("crates", "cio", _ALNUM, 32),
    ("clojars", "CLOJARS_", _ALNUM, 50),
    ("docker", "dckr_(?:pat|oat)_", _WORD, 20),
    ("docker-swarm", "SWMTKN-", _WORD, 50),
    ("jfrog", "(?:AKCp|cmVmdGtu)", _ALNUM, 50),
    ("circleci", "CCI(?:PAT|PRJ)_", _WORD, 30),
    ("buildkite", "bk(?:ua|aa|ct)_", _WORD, 30),
    ("sonar", "sq[upa]_", _HEX, 40),
    ("sourcegraph", "sgp_", _WORD, 40),
    ("postman", "PMAK-", _WORD, 40),
    ("readme", "rdme_", _ALNUM, 50),
    ("octopus", "API-", _UPPER, 26),
    ("infracost", "ico-", _ALNUM, 32),
    # Monitoring
    ("sentry", "sntry[su]_", _BASE64, 40),
    ("grafana", "gl(?:sa|c)_", _BASE64, 32),
    ("new-relic", "NR(?:AK|AA|II|IQ|JS|RA)-", _WORD, 19),
    ("dynatrace", r"dt0[a-z][0-9]{2}\.", _DOTTED, 60),
    ("posthog", "phx_", _ALNUM, 40),
    ("grafana-legacy", "eyJrIjoi", _BASE64, 50),
    ("honeycomb", "hc[a-z][im]k_", _ALNUM, 50),
    # Payments and shops
    ("stripe", "[sr]k_(?:live|test|prod)_", _ALNUM, 10),
    ("webhook-secret", "whsec_", _BASE64, 24),
    ("secret-key", "sk_", _WORD, 24),
    ("square", "sq0[a-z]{3}-", _WORD, 22),
    ("square-access", "EAAA[El]", _WORD, 55),
    ("shopify", "shp(?:at|ca|pa|ss)_", _HEX, 32),
    ("braintree", r"access_token\$production\$", "[a-z0-9$]", 40),
    ("razorpay", "rzp_(?:live|test)_", _ALNUM, 14),
    ("flutterwave", "FLWSECK(?:_TEST)?-", _WORD, 12),
    ("plaid", "access-(?:sandbox|development|production)-", "[0-9a-f-]", 36),
    ("paddle", "pdl_(?:live|sdbx)_apikey_", _WORD, 40),
    ("shippo", "shippo_(?:live|test)_", _HEX, 40),
    ("mercado-pago", "APP_USR-", "[0-9a-f-]", 36),
    ("klaviyo", "pk_", _HEX, 34),
    ("easypost", "EZ[AT]K", _ALNUM, 50),
    ("duffel", "duffel_(?:live|test)_", _WORD, 40),
    # Messages and work
    ("slack", r"(?:xoxe\.)?xox[abeprsocd]-", "[A-Za-z0-9%-]", 10),
    ("slack-app", "xapp-", _WORD, 20),
    ("sendgrid", r"SG\.", _DOTTED, 40),
    ("mailgun", "key-", _ALNUM, 32),
    ("mailersend", r"mlsn\.", _HEX, 64),
    ("brevo", "x(?:key|smtp)sib-", _WORD, 60),
    ("telnyx", "KEY0", _WORD, 40),
    ("trello", "ATTA", _HEX, 64),
    ("zoho", r"1000\.", "[0-9a-f.]", 65),
    ("twilio", "SK", _HEX, 32),
    ("twilio-account", "AC", _HEX, 32),
    ("feishu", r"[tu]-g1", _DOTTED, 30),
    ("clickup", "pk_[0-9]+_", _UPPER, 32),
    ("amazon-login", r"Atz[ar]\|", _DOTTED, 60),
    ("amazon-mws", r"amzn\.mws\.", "[0-9a-f-]", 36),
    ("asana", "[012]/1[0-9]{15}[:/]", "[0-9a-f:]", 32),
    ("dingtalk-signing", "SEC", _HEX, 64),
    ("serverchan", "SCT[0-9]{4}", _ALNUM, 20),
    ("facebook", "EAA[B-Z]", _ALNUM, 60),
    ("x-bearer", "A{21}", "[A-Za-z0-9%]", 60),
    ("notion", "(?:ntn|secret)_", _ALNUM, 40),
    ("linear", "lin_(?:api|oauth)_", _ALNUM, 32),
    ("figma", "fig[dur]_", _WORD, 36),
    ("hubspot", "pat-(?:na|eu)[0-9]-", "[0-9a-f-]", 36),
    ("dropbox", r"sl\.(?:u\.|[AB])", _DOTTED, 100),
    ("contentful", "CFPAT-", _WORD, 40),
    ("typeform", "tfp_", _DOTTED, 40),
    ("frame-io", "fio-u-", _BASE64, 60),
    ("adobe", "p8e-", _WORD, 32),
    ("mapbox", r"[spt]k\.eyJ", _DOTTED, 40),
    ("waystation", "wsk_", _WORD, 24),
)

# Name, a short piece that every such key holds, and the whole of it. A group is the secret part.
_SHAPED = (
    ("glm", r"[0-9][a-f]*[0-9][a-f]*[0-9][a-f]*\.[A-Za-z0-9]{8}", r"[0-9a-f]{32}\.[A-Za-z0-9][\w-]{15,23}\b"),
    ("airtable", r"\.[a-f]*[0-9][0-9a-f]{7}", r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    ("baidu-access", r"\.2592000\.", r"2[45]\.[0-9a-f]{32}\.2592000\.[0-9]{10}\.[0-9]+-[0-9]+"),
    ("salesforce", "!A[QR]", r"00D[A-Za-z0-9]{12}![A-Za-z0-9_.]{60,}"),
    (
        "named-uuid",
        "(?:sk|key|token|pat|api|secret|sdk|mob|waka|ark|RGAPI)[_-][0-9a-f]{4}",
        r"\b(?:[a-z]*[0-9]sk|[a-z]*key|token|pat|api|secret|sdk|mob|waka|ark"
        r"|RGAPI)[_-][0-9a-f]{8}-[0-9a-f-]{27}",
    ),
    ("rapidapi", "[0-9a-f]msh", "[0-9a-f]{10}msh[0-9a-f]{15}p[0-9a-f]{6}jsn[0-9a-f]{12}"),
    ("adyen", "=-[A-Za-z0-9+/]", "AQE[A-Za-z0-9+/]{60,}=*-[A-Za-z0-9+/]{43}=-[!#-&(-~]{16}"),
    ("deepl", "[0-9a-f]:fx", "[0-9a-f]{8}-[0-9a-f-]{27}:fx"),
    ("new-relic-licence", "NRAL", "[0-9a-zA-Z]{36}NRAL"),
    ("fal", "[0-9][a-f]+[0-9]*:[0-9a-f]{4}", r"[0-9a-f]{8}-[0-9a-f-]{27}:[0-9a-f]{32}\b"),
    ("mailgun-key", "-[0-9a-f]{8}-", r"\b[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}\b"),
    ("signed-url", "-Signature=", "X-(?:Amz|Goog|Tos)-Signature=([0-9a-f]{64,})"),
    ("json-web-key", '"kty"', r'"(?:d|p|q|dp|dq|qi|k)": ?"([A-Za-z0-9_-]{40,})"'),
    ("resend", START + "re_", START + "(re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20,})"),
    (
        "azure-storage",
        "(?:AccountKey|SharedAccessKey)=",
        "(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{30,}=*)",
    ),
    ("azure-client", r"[0-9]Q~", r"[A-Za-z0-9_~.-]{3}[0-9]Q~[A-Za-z0-9_~.-]{31,}"),
    ("azure-service", "JQQJ99", "[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{20,}"),
    ("azure-signature", "[?&]sig=", "[?&]sig=([A-Za-z0-9%+/]{40,})"),
    ("terraform", r"\.atlasv1\.", r"[A-Za-z0-9]{14}\.atlasv1\.[A-Za-z0-9_=-]{40,}"),
    ("mailchimp", "-us[0-9]", r"[0-9a-f]{32}-us[0-9]{1,2}\b"),
    ("telegram", "[0-9]:AA", "[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}"),
    (
        "discord-bot",
        r"\.[GXY][A-Za-z0-9_-]{5}\.|[0-9][A-Za-z]*\.[A-Za-z0-9_-]{6}\.",
        r"[MNO][A-Za-z0-9_-]{23,27}\.[A-Za-z0-9_-]{6}\.[A-Za-z0-9_-]{27,}",
    ),
    (
        "slack-webhook",
        r"hooks\.slack",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{30,})",
    ),
    ("discord-webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/[0-9]+/([A-Za-z0-9_-]{40,})"),
    ("teams-webhook", "/IncomingWebhook/", "/IncomingWebhook/([0-9a-f]{32}/[0-9a-f-]{36})"),
    ("feishu-webhook", "/bot/v2/hook/", "/bot/v2/hook/([0-9a-f-]{32,})"),
    ("wecom-webhook", r"webhook/send\?key=", r"webhook/send\?key=([0-9a-f-]{32,})"),
    ("sentry-dsn", r"@o[0-9]+\.ingest", r"https://([0-9a-f]{32})@o[0-9]+\.ingest"),
)


def _prefixed(name: str, type_: str, prefix: str, characters: str, least: int) -> Rule:
    # A short prefix also starts ordinary words, so what follows it has to look like a key.
    valid = is_keylike if len(prefix) < 5 else _is_real
    last = characters.replace(".", "")  # a full stop there ends the sentence
    pattern = f"{START}({prefix}{characters}{{{least - 1},}}{last})"
    return Rule(
        name,
        type_,
        pattern,
        0.9 if len(prefix) < 5 else 0.95,
        valid,
        trigger=prefix if len(prefix) > 4 else f"{prefix}{characters}{{3}}",
        alone=True,
    )


def _shaped(name: str, trigger: str, pattern: str) -> Rule:
    whole = not re.search(r"\((?!\?)", pattern)
    return Rule(name, "api_key", pattern, 0.95, _is_real, trigger=trigger, alone=whole)


def _is_real(value: str) -> bool:
    return not is_example(value)


RULES = (
    _prefixed("aws", "aws_key", "(?:AKIA|ASIA|ABIA|ACCA)", _UPPER, 16),
    _prefixed("github", "github_token", "gh[pousr]_", "[A-Za-z0-9_]", 30),
    _prefixed("github-fine-grained", "github_token", "github_pat_", "[A-Za-z0-9_]", 22),
    Rule(
        "jwt",
        "jwt",
        r"eyJ[A-Za-z0-9_-]{7,}=*\.[A-Za-z0-9_=-]{4,}(?:\.[A-Za-z0-9_-]+)+",
        0.96,
        trigger="eyJ",
        alone=True,
    ),
    *(_prefixed(name, "api_key", prefix, rest, least) for name, prefix, rest, least in _PREFIXED),
    *(_shaped(*row) for row in _SHAPED),
)
