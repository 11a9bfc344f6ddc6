"""When a task may start, and with how much: workers' concurrency, and each peer's daily allowance."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from waystation.config.workers import Worker
from waystation.errors import Refusal
from waystation.federation.tasks import offers
from waystation.federation.tasks.allowance import Caps, allowance
from waystation.federation.tasks.task import Spend, Task

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.federation.tasks.run import Run


@dataclass(eq=False)
class Turn:
    peer: str
    name: str
    worker: Worker
    caps: Caps
    run: "Run | None" = None
    over: asyncio.Event = field(default_factory=asyncio.Event)


class Turns:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self.taken: set[Turn] = set()
        self._slots: dict[tuple[str, int], asyncio.Semaphore] = {}

    @asynccontextmanager
    async def take(self, task: Task, name: str, worker: Worker) -> AsyncIterator[Turn]:
        slots = self._slots.setdefault((name, worker.concurrency), asyncio.Semaphore(worker.concurrency))
        await (self._unless_stuck(slots, name) if task.budget.hop_count > 1 else slots.acquire())
        try:
            turn = Turn(task.peer, name, worker, await self._caps(task, worker))
            self.taken.add(turn)
            try:
                yield turn
            finally:
                self.taken.remove(turn)
                turn.over.set()
        finally:
            slots.release()

    async def _unless_stuck(self, slots: asyncio.Semaphore, name: str) -> None:
        """A forwarded task may be what the runs ahead of it are waiting for, as in a ring."""
        while True:
            try:
                async with asyncio.timeout(1):
                    await slots.acquire()
                return
            except TimeoutError:
                ahead = [turn.run and turn.run.subtasks for turn in self.taken if turn.name == name]
                if ahead and all(subtasks and subtasks.out for subtasks in ahead):
                    raise Refusal(
                        "WORKER_BUSY", "Every run of the worker is waiting for a subtask."
                    ) from None

    async def _caps(self, task: Task, worker: Worker) -> Caps:
        """What the peer's other runs may yet spend counts as spent. If that pinches, wait for one to end."""
        node, by_task = self._node, task.report.spent + task.report.unsettled
        priced = offers.is_priced(node.config, worker)
        while True:
            before = [turn for turn in self.taken if turn.peer == task.peer]
            today = await node.store.peer_spend.caused_today(task.peer)
            by_peer = Spend.of(today.tokens, today.cost)
            others = [turn for turn in self.taken if turn.peer == task.peer]
            held = sum((Spend.of(*turn.caps) for turn in {*before, *others}), by_peer)
            caps, alone = (
                allowance(task.budget, worker, node.settings.tasks, priced, by_task, taken)
                for taken in (held, by_peer)
            )
            if caps == alone or (others and task.budget.hop_count > 1):
                return caps
            if others:
                await others[0].over.wait()
