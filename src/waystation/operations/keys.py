"""Client keys, their limits, and groups that share a cap."""

import re
import time
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from msgspec import UNSET, Meta, UnsetType

from waystation.errors import Refusal
from waystation.operations.operation import OnStore, Parameters, about
from waystation.store.keys.view import OWNER, CapView, KeyView, Period
from waystation.store.money import NANO, Spend, usd

if TYPE_CHECKING:
    from waystation.store.db.database import Transaction
    from waystation.store.keys.client_keys import ClientKey
    from waystation.store.keys.groups import KeyGroup
    from waystation.store.store import Store

MOST_TOKENS = 10**15
MOST_USD = 10**9
MOST_KEYS = 5000  # in one list
LONGEST_NAME = 100

Capped = TypeVar("Capped", "ClientKey", "KeyGroup")
Amount = Annotated[str, Meta(max_length=40)] | float | None | UnsetType  # null and "none" are no cap
Text = Annotated[str, Meta(max_length=2000)] | None


class CapChanges(Parameters, kw_only=True):
    """What is not given stays as it is."""

    max_usd: Annotated[Amount, about("The cap in dollars, or `none`.")] = UNSET
    max_tokens: Annotated[Amount, about("The cap in tokens, input plus output, or `none`.")] = UNSET
    period: Annotated[Period | None, about("How often caps renew, in UTC. A new cap is `total`.")] = None

    def with_caps(self, capped: Capped) -> Capped:
        return capped._replace(
            max_tokens=capped.max_tokens if self.max_tokens is UNSET else _cap(self.max_tokens, "tokens"),
            max_usd=capped.max_usd if self.max_usd is UNSET else _cap(self.max_usd, "usd"),
            period=self.period or capped.period,
        )


class KeyChanges(CapChanges, kw_only=True):
    expires: Annotated[
        Text, about("When it stops working: 90d, 12h, 2027-06-30, an ISO time, or `none`.")
    ] = None
    providers: Annotated[Text, about("The only providers that it may use, with commas; or `none`.")] = None
    models: Annotated[
        Text, about("The only models that may serve it, such as `deepseek-*,kimi/kimi-k3`; or `none`.")
    ] = None
    group: Annotated[Text, about("The group whose cap it shares; or `none`.")] = None
    delegate: Annotated[Literal["yes", "no"] | None, about("Whether it may use this node's peers.")] = None

    def applied_to(self, key: "ClientKey") -> "ClientKey":
        changes: dict[str, Any] = {}
        for column, given, parse in (
            ("expires", self.expires, _expiry),
            ("providers", self.providers, _names),
            ("models", self.models, _names),
            ("key_group", self.group, _name),
        ):
            if given is not None:
                changes[column] = None if given.strip().lower() == "none" else parse(given)
        if self.delegate:
            changes["delegates"] = int(self.delegate == "yes")
        return self.with_caps(key)._replace(**changes)


class NewKeyView(KeyView):
    key: str


class CreateKey(KeyChanges, OnStore[NewKeyView]):
    """Make a key. It is shown only once."""

    operation = "keys.create"

    name: str

    async def run(self, store: "Store") -> NewKeyView:
        return (await CreateKeys([self]).run(store))[0]

    def drafted(self) -> tuple["ClientKey", str]:
        """The key and its secret, not yet stored."""
        from waystation.store.keys.client_keys import new_key

        key, secret = new_key(_name(self.name))
        return self.applied_to(key), secret


class CreateKeys(OnStore[list[NewKeyView]]):
    """Make several keys: all of them, or none."""

    operation = "keys.create_many"

    keys: Annotated[list[CreateKey], Meta(min_length=1, max_length=MOST_KEYS)]

    async def run(self, store: "Store") -> list[NewKeyView]:
        made = [asked.drafted() for asked in self.keys]
        await store.keys.add([key for key, _ in made])
        views = await _announce(store, "key_created", *(key for key, _ in made))
        return [{"key": secret, **view} for (_, secret), view in zip(made, views, strict=True)]


class ListKeys(OnStore[list[KeyView]]):
    """List the keys, with what each has spent in its current period."""

    operation = "keys.listing"

    async def run(self, store: "Store") -> list[KeyView]:
        from waystation.store.keys.client_keys import of_clients
        from waystation.store.ledger.reports import key_view

        views = await store.read_latest(lambda tx: [key_view(tx, key) for key in of_clients(tx)])
        for view in views:
            if view["state"] != "revoked" and (refused := store.budgets.refused.get(view["id"])):
                _note_refusal(view, *refused)
        return views


def _note_refusal(view: KeyView, at: float, needs: Spend) -> None:
    """Unless a raised cap or a new period now covers the call."""
    from waystation.store.moments import show

    for left in (cap["left"] for cap in (view, view["group"]) if cap):
        pairs = (left["tokens"], needs.tokens), (left["usd"], needs.cost / NANO)
        if any(has is not None and has < needed for has, needed in pairs):
            view["refused"] = {"time": show(at), "needs": {"tokens": needs.tokens, "usd": usd(needs.cost)}}


class UpdateKey(KeyChanges, OnStore[KeyView]):
    """Change a key's limits. A key that is over its cap works again once you raise the cap."""

    operation = "keys.update"

    name: str

    async def run(self, store: "Store") -> KeyView:
        key = await store.keys.edit((await _find(store, self.name)).id, self.applied_to)
        return (await _announce(store, "key_updated", key))[0]


class RotateKey(OnStore[NewKeyView]):
    """Give a key a new secret, which is shown only once. Its limits and its spend stay."""

    operation = "keys.rotate"

    name: str
    grace: Annotated[
        Text, about("How long the old secret still works, such as 12h or 7d. By default it ends now.")
    ] = None

    async def run(self, store: "Store") -> NewKeyView:
        old_until = _expiry(self.grace) if self.grace else None
        key, secret = await store.keys.rotate((await _find(store, self.name)).id, old_until)
        return {"key": secret, **(await _announce(store, "key_rotated", key))[0]}


class RevokeKey(OnStore[KeyView]):
    """End a key for good. NAME is its name, its id or the key itself."""

    operation = "keys.revoke"

    name: str

    async def run(self, store: "Store") -> KeyView:
        key = await _find(store, self.name)
        await store.keys.revoke(key.id)
        return (await _announce(store, "key_revoked", key._replace(state="revoked")))[0]


class SetGroup(CapChanges, OnStore[CapView]):
    """Make a group of keys that share a cap, or change that cap. A key joins with `--group`."""

    operation = "keys.group"

    name: str

    async def run(self, store: "Store") -> CapView:
        from waystation.store.keys import groups
        from waystation.store.ledger.reports import group_view

        def write(tx: "Transaction") -> CapView:
            name = _name(self.name)
            groups.save(tx, group := self.with_caps(groups.get(tx, name) or groups.KeyGroup(name)))
            return group_view(tx, group)

        view = await store.db.run(write)
        caps = {"maxTokens": view["maxTokens"], "maxUsd": view["maxUsd"], "period": view["period"]}
        store.audit.record("key_group_set", "admin", name=view["name"], **caps)
        return view


class ListGroups(OnStore[list[CapView]]):
    """List the groups, with what each has spent in its current period."""

    operation = "keys.groups"

    async def run(self, store: "Store") -> list[CapView]:
        from waystation.store.keys.groups import every
        from waystation.store.ledger.reports import group_view

        return await store.read_latest(lambda tx: [group_view(tx, group) for group in every(tx)])


async def _announce(store: "Store", type: str, *keys: "ClientKey") -> list[KeyView]:
    from waystation.store.ledger.reports import key_view

    for key in keys:
        caps = {"maxTokens": key.max_tokens, "maxUsd": usd(key.max_usd), "period": key.period}
        limits = {
            "expires": key.expires,
            "providers": key.providers,
            "models": key.models,
            "group": key.key_group,
            "delegates": bool(key.delegates),
        }
        given: dict[str, Any] = {name: value for name, value in limits.items() if value}
        store.audit.record(type, "admin", key=key.id, name=key.name, **caps, **given)
    return await store.read_latest(lambda tx: [key_view(tx, key) for key in keys])


async def _find(store: "Store", name: str) -> "ClientKey":
    """By its name, its id or its secret, which is all that the finder of a leaked key has."""
    from waystation.store.keys.client_keys import of_clients

    holder = await store.keys.holder_of(name)
    name = holder.id if holder else name
    for key in await store.db.read(of_clients):
        if key.state != "revoked" and name in (key.id, key.name):
            return key
    raise Refusal("UNKNOWN_KEY", "No key in use has that name or id. See `waystation keys list`.")


def _name(text: str) -> str:
    name = text.strip()
    if not (name.isprintable() and 0 < len(name) <= LONGEST_NAME) or name == OWNER:
        raise Refusal(
            "INVALID_ARGUMENT", f"A name is 1 to {LONGEST_NAME} printable characters, and not {OWNER!r}."
        )
    return name


def _names(text: str) -> str:
    if not (names := re.findall(r"[^\s,;，、]+", text)):
        raise Refusal("INVALID_ARGUMENT", "Name at least one provider or model, or give `none` for no limit.")
    return ",".join(names)


def _expiry(text: str) -> float:
    """A day is meant to its end, and a time with no zone is in UTC."""
    from datetime import UTC, datetime

    text, at = text.strip(), 0.0
    try:
        if ahead := re.fullmatch(r"(\d{1,5})([smhd])", text):
            at = time.time() + int(ahead[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86_400}[ahead[2]]
        elif day := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
            at = datetime(int(day[1]), int(day[2]), int(day[3]), 23, 59, 59, tzinfo=UTC).timestamp()
        else:
            moment = datetime.fromisoformat(text)
            at = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        pass
    if at <= time.time():
        raise Refusal(
            "INVALID_ARGUMENT", f"{text!r} is past or unclear. Write 90d, 12h or a day as 2027-06-30."
        )
    return at


def _cap(amount: str | float | None, unit: Literal["tokens", "usd"]) -> int | None:
    from decimal import Decimal

    if amount is None or amount == "none":
        return None
    try:
        number = Decimal(str(amount))
        if unit == "usd" and 0 <= number <= MOST_USD:
            return int(number * NANO)
        if unit == "tokens" and 0 <= number <= MOST_TOKENS and number == int(number):
            return int(number)
    except ArithmeticError:
        pass
    raise Refusal(
        "INVALID_BUDGET",
        f"A cap is 0 to {MOST_USD:,} dollars, or a whole number of tokens from 0 to {MOST_TOKENS:,}. "
        "Write it in plain digits, such as 1200 or 12.50.",
    )
