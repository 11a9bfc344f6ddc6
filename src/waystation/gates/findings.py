"""What the gates look for, and what they report."""

from typing import NamedTuple

CREDENTIALS = ("aws_key", "private_key", "password", "api_key", "github_token", "jwt", "database_url")
OPAQUE = ("cookie", "high_entropy")
IDENTIFIERS = ("ssn", "credit_card", "cn_id", "iban")
CONTACTS = ("email", "phone", "ip_address", "name", "address")
# Looked for only under HIPAA, or when a policy names them.
HEALTH = ("health_id", "birth_date")

SECRETS = CREDENTIALS + OPAQUE
USUAL_TYPES = SECRETS + IDENTIFIERS + CONTACTS
ALL_TYPES = USUAL_TYPES + HEALTH


class Finding(NamedTuple):
    """`text[start:end]` is a value of this type. A finding never holds the value itself."""

    type: str
    start: int
    end: int
    confidence: float
    rule: str
