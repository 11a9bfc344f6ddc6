"""Numbers that identify a person or an account. These run on all model traffic, most of which is code."""

import re
from collections.abc import Iterator

from waystation.gates.engine.context import after, before, stands_alone
from waystation.gates.engine.scanner import Span
from waystation.gates.pii.rulebook import RuleFile, any_of

_FILE = RuleFile("identifiers")

_CARD_WORD = re.compile(
    r"(?<!dis)(?<!wild)card(?!inal)|(?<![a-z])(?:cc|ccn|pan|visa|amex|maestro|jcb|diners|unionpay|credit"
    r"|debit)(?![a-z])|卡|银行|账[号户]",
    re.IGNORECASE,
)
_CHINESE_CARD_LABEL = re.compile(r"(?:卡号|银行卡|信用卡|借记卡|储蓄卡)[是为：: ]*$")
# Prefixes and lengths that are in wide use. A number of any other shape needs a word such as "card".
_ISSUED = re.compile(
    r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35[2-8]\d|6011|6[45]\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}"
    r"|62\d{14}(?:\d{3})?"
)
_TIMESTAMP = re.compile(r"1[0-7]|19|20[0-3]\d[01]\d[0-3]\d")
_OTHER_LABEL = re.compile(
    r"(?:(?:\b|_)(?i:ids?|ts|time|timestamp|nonce|seed|size|offset|inode|hash|seq|serial|imei|isbn|order"
    r"|tracking|invoice|part|sku|ticket|ref|version|bytes|ns|us|ms)|[a-z]I[dD]s?|订单号?|单号|流水号)"
    r"(?: (?i:number|no\.?))?[\"']?\s*[:=#：]?\s*[\"']?$"
)
_GOODS_LABEL = re.compile(
    r"(?i)\b(?:order|part|sku|ticket|invoice|serial|tracking)(?: number| no\.?)?\W{0,4}$"
)
_IN_CODE = re.compile(r"(?:[\w\])] [-+*/%<>=!&|^]=? |[(\[*]-?|\breturn |\d, -?|\n {4,}-?| -)$")

_CN_ID = _FILE.compile(r"<<province>>\d{4}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dX]")
_CN_ID_LABEL = re.compile(
    r"(?:身份证|身份證|证件|身份号|(?i:id.?card|(?:resident|national|citizen).?id))\D{0,12}$"
)

_IBAN_LENGTHS = {
    country: length for length, countries in _FILE.data.iban_lengths.items() for country in countries.split()
}
_FILE.pieces["country"] = any_of(frozenset(_IBAN_LENGTHS))
_FILE.pieces["country_in_lower_case"] = _FILE.pieces["country"].lower()


def _passes_luhn(digits: str) -> bool:
    doubled = digits[-2::-2].translate(str.maketrans("0123456789", "0246813579"))
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


def _compact(value: bytes) -> str:
    return value.translate(None, b" -.").decode().upper()


def _card(data: bytes, start: int, end: int) -> Iterator[Span]:
    digits = _compact(data[start:end])
    if len(digits) == 19 and end - start > 19 and not _passes_luhn(digits):
        # Four groups, and then the security code.
        digits, end = digits[:16], end - 4
    if _TIMESTAMP.match(digits) or len(set(digits)) < 2 or not stands_alone(data, start, end):
        return
    lead = before(data, start, 80)
    if not _passes_luhn(digits):
        if digits.startswith("62") and len(digits) >= 16 and _CHINESE_CARD_LABEL.search(lead):
            yield start, end, 0.7
    elif label := _OTHER_LABEL.search(lead[-24:]):
        if _CARD_WORD.search(lead[-24:][: label.start()][-8:]) and _ISSUED.fullmatch(digits):
            yield start, end, 0.7
    elif _CARD_WORD.search(lead) or _CARD_WORD.search(after(data, end)):
        yield start, end, 0.95
    elif _ISSUED.fullmatch(digits) and (len(digits) < end - start or not _IN_CODE.search(lead[-16:])):
        yield start, end, 0.85


def _ssn(data: bytes, start: int, end: int) -> Iterator[Span]:
    area, group, serial = data[start:end].split(b"-")
    issued = b"000" < area < b"900" and area != b"666" and group != b"00" and serial != b"0000"
    if issued and stands_alone(data, start, end) and not _GOODS_LABEL.search(before(data, start, 24)):
        yield start, end, 0.85


def _cn_id(data: bytes, start: int, end: int) -> Iterator[Span]:
    value = _compact(data[start:end])
    if _CN_ID.fullmatch(value):
        total = sum(int(digit) << (17 - place) for place, digit in enumerate(value[:17]))
        if "10X98765432"[total % 11] == value[17]:
            yield start, end, 0.99
            return
    if _CN_ID_LABEL.search(before(data, start)):
        yield start, end, 0.96


def _iban(data: bytes, start: int, end: int) -> Iterator[Span]:
    # The match may have run on into the next word, so the country's length decides where the value ends.
    length = _IBAN_LENGTHS[data[start : start + 2].decode().upper()]
    places = [place for place in range(start, min(start + 2 * length, len(data))) if data[place] not in b" -"]
    if len(places) < length:
        return
    end = places[length - 1] + 1
    if not data[start:end].translate(None, b" -").isalnum() or data[end : end + 1].isalnum():
        return
    value = _compact(data[start:end])
    is_digest = re.fullmatch(rb"[0-9a-f]{4,}[a-f][0-9a-f]*", data[start:end])
    if not is_digest and int("".join(str(int(char, 36)) for char in value[4:] + value[:4])) % 97 == 1:
        yield start, end, 0.99


def _has_area(ssn: str) -> bool:
    return not ssn.startswith("000")


RULES = _FILE.rules(card=_card, ssn=_ssn, has_area=_has_area, cn_id=_cn_id, iban=_iban)
