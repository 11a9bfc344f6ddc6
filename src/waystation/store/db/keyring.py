"""The store's master key, and everything derived from it.

Beside SQLite it lies in a file of its own, so that a copy of the database gives nothing away.
A team keeps it in the database, where every replica finds it, encrypted under `store.secret`.
"""

import base64
import hashlib
import hmac
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from waystation.errors import Refusal
from waystation.home import write_private
from waystation.store.db import facts
from waystation.store.db.database import Database, Transaction

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES = 12
MASTER, CHECK = "master_key", "master_check"


class Keyring:
    def __init__(self, master: bytes) -> None:
        self.master = master
        self.check = self.secret(CHECK).hex()  # kept in the database, to tell its key from any other

    def secret(self, name: str) -> bytes:
        """32 stable bytes for one purpose."""
        return hmac.digest(self.master, name.encode(), "sha256")

    def seal(self, data: bytes) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, None)

    def unseal(self, sealed: bytes) -> bytes:
        from cryptography.exceptions import InvalidTag

        try:
            return self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            raise Refusal(
                "STORE_CORRUPT", "A sealed record was altered. Restore the store from a backup."
            ) from None

    @cached_property
    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(self.secret("seal"))


async def open_keyring(db: Database, file: Path | None, passphrase: str | None) -> Keyring:
    """`file` is None for a team. The key is made on first use, and encrypted once there is a passphrase."""

    def load_if_complete(tx: Transaction) -> Keyring | None:
        exposed = passphrase and (_written(tx, file) or "").startswith("plain:")
        return _load(tx, file, passphrase) if facts.get(tx, CHECK) and not exposed else None

    def complete(tx: Transaction) -> Keyring:
        keyring = _load(tx, file, passphrase) or Keyring(os.urandom(32))
        save(tx, file, keyring, passphrase)
        return keyring

    return await db.read(load_if_complete) or await db.run(complete)


def is_encrypted(file: Path) -> bool:
    return file.exists() and file.read_bytes().startswith(b"scrypt:")


def change_passphrase(tx: Transaction, file: Path | None, old: str, new: str | None) -> None:
    if (keyring := _load(tx, file, old)) is not None:
        save(tx, file, keyring, new)


def save(tx: Transaction, file: Path | None, keyring: Keyring, passphrase: str | None) -> None:
    if file is None:
        facts.put(tx, MASTER, wrap(keyring, team_passphrase(passphrase)))
    else:
        write_private(file, wrap(keyring, passphrase).encode())
    facts.put(tx, CHECK, keyring.check)


def team_passphrase(passphrase: str | None) -> str:
    if passphrase is None:
        raise Refusal(
            "STORE_SECRET_REQUIRED",
            "A PostgreSQL store needs `store.secret`, or whoever reads the database could open the vault and "
            "forge the audit log. Set it to a long passphrase, the same on every replica, and keep it safe.",
        )
    return passphrase


def _written(tx: Transaction, file: Path | None) -> str | None:
    if file is None:
        return facts.get(tx, MASTER)
    return file.read_text(errors="replace") if file.exists() else None


def _load(tx: Transaction, file: Path | None, passphrase: str | None) -> Keyring | None:
    text, check = _written(tx, file), facts.get(tx, CHECK)
    keyring = unwrap(text, passphrase) if text else None
    if check and (keyring is None or keyring.check != check):
        raise Refusal(
            "STORE_KEY_MISSING",
            f"The store's key ({file or 'in the database'}) is missing or belongs to another store. "
            "Run `waystation store restore FILE`, or move the store away to start afresh.",
        )
    return keyring


def wrap(keyring: Keyring, passphrase: str | None) -> str:
    if passphrase is None:
        return "plain:" + base64.b64encode(keyring.master).decode()
    salt = os.urandom(16)
    return "scrypt:" + base64.b64encode(salt + _stretched(passphrase, salt).seal(keyring.master)).decode()


def unwrap(text: str, passphrase: str | None) -> Keyring | None:
    form, _, encoded = text.partition(":")
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return None
    if form != "scrypt":
        return Keyring(data)
    try:
        return Keyring(_stretched(passphrase or "", data[:16]).unseal(data[16:]))
    except Refusal:
        raise Refusal(
            "STORE_LOCKED",
            "The store's key is encrypted under another passphrase. Set `store.secret` to that one, or "
            "run `waystation store passphrase` to change to the one that is set.",
        ) from None


def _stretched(passphrase: str, salt: bytes) -> Keyring:
    return Keyring(hashlib.scrypt(passphrase.encode(), salt=salt, n=1 << 14, r=8, p=1, dklen=32))
