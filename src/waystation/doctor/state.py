"""Checks on what the settings point to on this machine: the store, the gates' policy and directories."""

from collections.abc import Iterator

from waystation.always_on.setup import set_up_clients
from waystation.config.config import Config
from waystation.doctor.check import Check
from waystation.errors import Refusal
from waystation.gates.policy_file import load_policy
from waystation.guard.policy_source import policy_path
from waystation.home import state_dir
from waystation.server.access import is_loopback
from waystation.store.store import Store


async def check_store(config: Config) -> list[Check]:
    settings = config.settings
    try:
        store = await Store.open(state_dir(), settings)
    except Refusal as refusal:
        return [Check("problem", "store", refusal.message)]
    await store.close()
    checks = [Check("ok", "store", "It opens.")]
    if not is_loopback(settings.server.host) and not store.keys.exist:
        message = f"The daemon does not listen on {settings.server.host} without a client key."
        checks.append(Check("problem", "keys", message, "Run `waystation keys create NAME`."))
    if settings.store.url and not settings.store.secret:
        message = "Whoever can read the database can read its master key."
        checks.append(Check("warning", "store", message, "Set `store.secret` on every replica."))
    return checks


def check_policy(config: Config) -> Iterator[Check]:
    try:
        load_policy(policy_path(config.settings))
    except Refusal as refusal:
        yield Check("problem", "gates", refusal.message)


def check_profiles(config: Config) -> Iterator[Check]:
    for root, name in config.roots:
        if not root.is_dir():
            yield Check("warning", f"profile {name}", f"{root} is no directory.", "Check its spelling.")
    for name, profile in config.settings.profiles.items():
        for client in set_up_clients() if profile.providers is not None else ():
            message = f"Its limit on providers does not hold for {client}, unless a launcher starts that."
            yield Check("warning", f"profile {name}", message, f"Run `waystation setup {client} --undo`.")
