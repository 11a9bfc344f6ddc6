"""How far a value that was found by its context is masked away from it."""

import json
import string

import pytest
from msgspec import msgpack
from support.secrets import ALNUM, HEX, Maker

from waystation.gates.ordinary import is_ordinary
from waystation.gates.placeholders import keyed_digest, placeholder

ORDINARY = [
    *("password1", "test@example.com", "0001_initial", "1234567890", "shop_dev", "basic-auth-v2"),
    *("settings.SECRET_KEY", "newPassword2", "get_key(request)", "%(password)s", "$password1", "3.14159265"),
    *("/srv/shop/src", "sha256WithRSA", "Base64Encoder", "correct horse", "Rails::Secrets", "aaaaaaaaaaaa"),
    *("postgresql", "rabbitmq", "wangxiaoming", "wangjianguo123", "SQLAlchemy", "pgbouncer", "a[i].b(x)"),
    *(string.ascii_letters + string.digits, string.ascii_lowercase + "0123456789!@#$%^&*(-_=+)", HEX),
]


async def seen(guard, text, conversation):
    body = {"messages": [{"role": "user", "content": text}]}
    masked = await guard.mask(body, "p", conversation=conversation)
    return json.loads(masked.body)["messages"][0]["content"]


@pytest.mark.parametrize("value", ORDINARY)
def test_names_words_and_numbers_are_ordinary(value):
    assert is_ordinary(value)


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        *((ALNUM, 12), (HEX, 12), (ALNUM + "+/", 16), (ALNUM + "-_", 16), (ALNUM + string.punctuation, 16)),
        *((string.ascii_lowercase + string.digits, 20), (string.ascii_letters, 16)),
    ],
)
def test_generated_values_are_not_ordinary(make, alphabet, length):
    assert sum(is_ordinary(make.text(length, alphabet)) for _ in range(1000)) <= 10


@pytest.mark.parametrize("value", ["Winter$9xK2pq!7", "Summer2024!", "P@ssw0rd", "Tr0ub4dor&3"])
def test_chosen_passwords_with_symbols_are_not_ordinary(value):
    assert not is_ordinary(value)


async def test_an_ordinary_value_is_masked_only_in_its_context(guard):
    code = "cd /srv/shop_dev/src; def signup(hunter22): return 0.4815162342"
    text = f"postgres://shop_dev:shop_dev@db/shop_dev\nDB_PASSWORD=hunter22\nPIN_PASSWORD=4815162342\n{code}"
    masked = await seen(guard, text, "a")
    assert masked.count("WSMASK_") == 3 and masked.endswith(code) and "@db/shop_dev" in masked
    assert await seen(guard, code, "a") == code


async def test_a_weak_guess_stays_in_its_conversation_and_a_strong_one_does_not(open_guard, make):
    guard, weak, strong = await open_guard(), "Qx7#" + make.text(9), "Qx7#" + make.text(9)
    opening = f"I think the password is {weak} now.\nDB_PASSWORD={strong}"
    assert (await seen(guard, opening, "a")).count("WSMASK_") == 2
    for _ in range(2):
        for conversation, shown in (("a", []), ("b", [weak]), ("a", [])):
            text = await seen(guard, f"Try {weak} or {strong}", conversation)
            assert [value for value in (weak, strong) if value in text] == shown
        guard = await open_guard()


async def test_a_few_characters_in_percent_escapes_are_not_remembered(guard):
    assert "WSMASK_" in await seen(guard, "postgres://sri:%E2%99%A5@db/shop", "a")
    assert await seen(guard, "/i/%E2%99%A5/it", "a") == "/i/%E2%99%A5/it"


async def test_the_same_message_teaches_each_conversation_that_holds_it(guard, make):
    weak = "Qx7#" + make.text(9)
    for conversation in "ab":
        await seen(guard, f"I think the password is {weak} now.", conversation)
    assert weak not in await seen(guard, f"Try {weak}", "b")


async def test_of_what_the_first_release_learned_only_real_secrets_stay_masked(open_guard):
    await open_guard()
    store, real = open_guard.store, "Qx7#" + Maker(1).text(9)
    key = store.secret("gates")
    for value in map(str.encode, [real, *ORDINARY]):
        sketch = bytes(ord("a") + byte % 8 for byte in value[-8:])
        row = [
            store.seal(
                msgpack.encode([keyed_digest(key, b"fingerprint", value), "password", sketch, len(value)])
            )
        ]
        await store.db.run(
            lambda tx, row=row: tx.execute("INSERT INTO fingerprints (sealed) VALUES (?)", row)
        )
    guard = await open_guard()
    for value in ORDINARY:
        assert await seen(guard, f"see {value} here", "a") == f"see {value} here"
    assert await seen(guard, f"see {real} here", "a") == f"see {placeholder(key, real.encode())} here"
    for _ in range(11):
        await guard.judge("seen-before", wrong=True)
    assert real in await seen(guard, f"see {real} here", "a")
