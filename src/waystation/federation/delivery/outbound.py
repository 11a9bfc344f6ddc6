"""The way out: peer state, trust, budget, gates, signature, outbox."""

import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from waystation.errors import Refusal
from waystation.federation.delivery import rules
from waystation.federation.delivery.inbox import Hold, Inbox, Place
from waystation.federation.delivery.kinds import AfterCommit, Handler, Kinds, MessageKind, Work
from waystation.federation.delivery.outbox import Gating, Outbox, Queued
from waystation.federation.delivery.receipts import Receipts
from waystation.federation.delivery.screening import Screening, listed
from waystation.federation.peers.local import Local, by_key
from waystation.federation.peers.members import find_address, member_name
from waystation.federation.peers.presence import Presence
from waystation.federation.peers.registry import Peer, Peers
from waystation.federation.protocol import envelope
from waystation.federation.protocol.budget import Budget
from waystation.federation.protocol.envelope import Envelope
from waystation.federation.protocol.files import Files
from waystation.federation.protocol.frames import Refused
from waystation.federation.protocol.message import Message
from waystation.federation.protocol.quorum import Proposal, Vote, digest
from waystation.store.db.database import Transaction
from waystation.store.federation import owners
from waystation.store.keys import client_keys

# How long a sender waits for an acknowledgement.
ACK_SECONDS = 3.0

Also = Callable[[Transaction, Message], None]

_ADVICE = {
    "UNKNOWN_MEMBER": "It has no such member who may take messages. Check the name with its operator.",
    "A2A_CLIENT_ONLY": "It is an A2A client. If it is an agent too, run `waystation federation a2a add`.",
    "A2A_TASKS_ONLY": "It speaks A2A, which carries only tasks. Use `waystation delegate`.",
    "TRUST_TOO_LOW": "It does not trust this node enough for that. Ask its operator to raise the level.",
    "PEER_SUSPENDED": "It has suspended this node. Ask its operator to reactivate it, or wait.",
    "PEER_EVICTED": "One of the two nodes has evicted the other. See `waystation federation status`.",
    "PEER_LEFT": "One of the two nodes has forgotten the other. Pair again with a new invite.",
    "QUORUM_REQUIRED": "It does not accept those votes. Both nodes must list the same group.",
    "CONSENT_REQUIRED": "It is in GDPR mode. Ask its operator to record consent for this node.",
    "REGION_NOT_ALLOWED": "It is in GDPR mode. Ask its operator to list this node in an allowed region.",
    "MESSAGE_EXPIRED": "It had expired by that node's clock. Give it a longer --ttl, and check both clocks.",
}


class Draft(NamedTuple):
    type: str
    payload: Any
    budget: Budget = Budget()
    reply_to: str | None = None
    ttl: float | None = None
    proposal: Proposal | None = None
    votes: tuple[Vote, ...] = ()
    changes: tuple[str, ...] = ()  # the types of value that the gates have altered in it
    files: Files | None = None
    findings: tuple[Place, ...] = ()  # in code that the payload only refers to
    holdable: bool = True  # false if nobody could send it later, and then findings refuse it
    approved: bool = False  # the person has seen its findings, and sends it anyway
    recorded: bool = False  # its effect here is stored already, so its handler's `sent` does not run
    owner: str | None = None  # the key of the member who sends it. A reply finds its own
    # `Outbound` fills these in.
    from_member: str | None = None
    to_member: str | None = None
    passed: tuple[str, ...] = ()  # the types of value that go in the clear


class Stopped(Refusal):
    """The gates will not let a draft go. `draft` is what a person could send anyway, if anything."""

    def __init__(self, code: str, message: str, findings: tuple[Place, ...], draft: Draft | None) -> None:
        super().__init__(code, message, {"findings": [place.view() for place in findings]})
        self.findings, self.draft = findings, draft


class Outbound:
    def __init__(
        self,
        local: Local,
        peers: Peers,
        presence: Presence,
        outbox: Outbox,
        receipts: Receipts,
        inbox: Inbox,
        kinds: Kinds,
    ) -> None:
        self._local = local
        self._peers = peers
        self._presence = presence
        self._outbox = outbox
        self._receipts = receipts
        self._inbox = inbox
        self._kinds = kinds
        self.screening = Screening(local.guard)

    async def send(self, to: str, draft: Draft, also: Also | None = None) -> Message:
        """`to` is NODE or NODE/MEMBER. Returns once the message is on disk, in one commit with `also`."""
        peer, member = find_address(self._peers, to)
        draft = await self._with_sender(peer, draft._replace(to_member=member))
        try:
            level, cleared = peer.level, await self.clear(peer, draft)
            if self._kinds[draft.type].votes:
                _check_proposal(cleared)
            if draft.files:
                unread = await self._kinds[draft.type].handler.send_files(
                    peer.id, draft.files, draft.reply_to, draft.ttl, draft.owner
                )
                cleared = cleared._replace(passed=(*unread, *cleared.passed))
            ungated = draft.payload if cleared.changes != draft.changes else None
            message = await self._queue(peer, cleared, also, Gating(level, ungated))
        except Refusal as refusal:
            if isinstance(refusal, Stopped) and refusal.draft and draft.holdable:
                raise await self.hold(peer.id, refusal) from None
            details = {"peer": peer.id, "messageType": draft.type[:64], "code": refusal.code}
            self._local.store.audit.record(
                "message_blocked", "message", "warn", **details, **by_key(draft.owner)
            )
            raise
        self._presence.hurry(peer.id)
        return message

    async def _with_sender(self, peer: Peer, draft: Draft) -> Draft:
        store, owner, answered = self._local.store, draft.owner, draft.reply_to
        if answered and not owner and store.keys.exist:
            return draft._replace(
                owner=await store.db.read(lambda tx: owners.of_request(tx, peer.id, answered))
            )
        key = await store.db.read(lambda tx: client_keys.get(tx, owner)) if owner else None
        return draft._replace(from_member=member_name(key.name)) if key else draft

    async def clear(self, peer: Peer, draft: Draft) -> Draft:
        """The draft as it may go to this peer."""
        # The breaker stops new work. The answer to work that is already paid for still goes out.
        rules.check_state(peer, suspension_applies=draft.reply_to is None)
        kind = self._kinds[draft.type]
        if peer.shut_out:
            await self._try_again(peer, kind)
        rules.check_permitted(self._local, peer, draft.type, kind)
        budget = draft.budget.after_hop()
        envelope.check_payload(draft.payload)
        return (await self._gate(peer, draft, kind))._replace(budget=budget)

    async def hold(self, peer_id: str, stopped: Stopped, also: Work | None = None) -> Refusal:
        """Keep a draft for the person, in one commit with `also`. Returns what to tell whoever sent it."""
        draft, now = stopped.draft, time.time()
        assert draft
        # An agent that tries again adds no second copy.
        between = [draft.owner, peer_id, draft.to_member]
        id = digest(["held", *between, draft.type, draft.reply_to, draft.payload, repr(draft.files)])[:32]
        message = Message(
            id=id,
            sender=self._local.id,
            recipient=peer_id,
            type=draft.type,
            payload=draft.payload,
            budget=draft.budget,
            reply_to=draft.reply_to,
            sent=now,
            expires=now + (draft.ttl or self._local.settings.message_ttl),
            changes=draft.changes,
            files=draft.files,
            to_member=draft.to_member,
            owner=draft.owner,
        )
        hold = Hold.of(stopped.code, stopped.findings, recorded=draft.recorded or also is not None)

        def keep(tx: Transaction) -> None:
            self._inbox.remove(tx, id)
            self._inbox.put(tx, message, "held", hold)
            if also:
                also(tx)

        await self._local.store.db.run(keep)
        details = self._local.audit_details(message)
        self._local.store.audit.record("message_held", "pii", "warn", **details, types=hold.types)
        return Refusal(
            stopped.code,
            f"Nothing was sent: the gates found {listed(stopped.findings)}. A person can send it anyway with "
            f"`waystation federation release {id}`, or drop it with `waystation federation dismiss {id}`.",
            {"id": id, **stopped.details},
        )

    async def regate(self, peer: Peer, queued: Queued) -> Queued | None:
        """A queued message as it may go at the peer's present level. None if it was withdrawn."""
        try:
            return await self._regated(peer, queued)
        except Refusal as refusal:
            if refusal.code.startswith("STORE_"):
                raise
            if isinstance(refusal, Stopped) and refusal.draft:
                await self.hold(peer.id, refusal)
            await self._receipts.withdraw(peer.id, queued.nonce, refusal.code)
            return None

    async def _regated(self, peer: Peer, queued: Queued) -> Queued:
        level, kind, before = peer.level, self._kinds[queued.type], envelope.read(queued.signed)
        rules.check_level(peer, queued.type, kind)
        if not kind.gated and level < (queued.level or 0):
            raise Refusal("TRUST_TOO_LOW", "It was gated for a level that the peer has lost.")
        ungated = await self._outbox.ungated(peer.id, queued.nonce)
        draft = Draft(
            before.type,
            before.payload if ungated is None else ungated,
            replace(before.budget, hop_count=before.budget.hop_count - 1),
            before.reply_to,
            ttl=(before.expires - before.sent) / 1000,
            changes=before.changes if ungated is None else (),
            approved=queued.level is not None and level > queued.level,  # it passed stricter gates
            files=before.files,
            recorded=before.reply_to is not None and not kind.work,  # a withdrawn answer is undone
            owner=queued.owner,
            to_member=before.to_member,
        )
        draft = await self._gate(peer, draft, kind)
        if draft.payload == before.payload or (kind.votes and draft.approved):
            return queued._replace(level=level)
        if kind.votes:
            raise Refusal("PII_BLOCKED", "The gates would alter what the group voted on.")
        after = replace(before, payload=draft.payload, changes=draft.changes[: envelope.MAX_CHANGES])
        signed = envelope.sign(self._local.identity, after)
        message = replace(after.as_message(signed), owner=queued.owner, passed=draft.passed)

        def also(tx: Transaction) -> AfterCommit:
            return kind.handler.signed_again(tx, queued.id, message)

        fresh = queued._replace(id=message.id, signed=signed, level=level)
        if after_commit := await self._outbox.swap(peer.id, queued, fresh, also):
            after_commit()
        details = self._local.audit_details(message, True) | {"previous": queued.id, "level": level.name}
        self._local.store.audit.record("message_gated_again", "message", **details)
        return fresh

    async def _gate(self, peer: Peer, draft: Draft, kind: MessageKind) -> Draft:
        if not kind.gated:
            return draft._replace(passed=await self.screening.passed_in_file(peer, draft.payload))
        prose, in_code = await self.screening.payload(
            peer,
            draft.payload,
            "out",
            block=not kind.answer,
            injection=not draft.approved,
            values=True,
            **by_key(draft.owner),
        )
        changes = (*draft.changes, *(change.type for change in prose.changes))
        gated = draft._replace(payload=prose.payload, changes=changes)
        if prose.kind == "block":
            places = await self.screening.locate(peer, draft.payload, prose)
            if prose.blocked:
                why = f"The policy does not let these go to {peer.name}: {listed(places)}."
                raise Stopped(
                    "PII_BLOCKED", f"{why} Remove them, or see `waystation gates policy`.", places, None
                )
            why = (
                f"The text reads as an attempt to take an agent over: {listed(places)}. Reword or remove it."
            )
            # Its author can reword a request. An answer is paid for, and is kept.
            raise Stopped(
                "THREAT_DETECTED", why, (*places, *draft.findings, *in_code), gated if kind.answer else None
            )
        if (places := (*draft.findings, *in_code)) and not draft.approved:
            why = f"Code is never rewritten, and the gates found {listed(places)} in it. Remove that."
            if kind.votes:
                raise Stopped("PII_BLOCKED", why, places, None)
            raise Stopped("HELD", why, places, gated)
        passed = {*draft.passed, *await self.screening.passed(peer, gated.payload)}
        return gated._replace(passed=tuple(sorted(passed)))

    async def delivery(self, message: Message) -> Literal["delivered", "queued"]:
        """Waits a moment for the peer's acknowledgement. Raises the peer's refusal."""
        linked = await self._presence.reach(message.recipient)
        answered, refused = await self._receipts.outcome(message.id, ACK_SECONDS if linked else 0)
        if refused:
            await self._receipts.heard(message.id)
            raise _refusal(message.id, refused)
        return "delivered" if answered else "queued"

    async def _try_again(self, peer: Peer, kind: MessageKind) -> None:
        """A peer that shut this node out may have taken it back just now."""
        if peer.shut_out == "PEER_EVICTED" and kind.outlasts_eviction:
            return
        await self._presence.reach(peer.id)  # an attempt under way may bring an older answer
        self._presence.hurry(peer.id)
        await self._presence.reach(peer.id)
        if peer.shut_out:
            raise Refusal(peer.shut_out, " ".join(rules.why_shut_out(peer)))

    async def _queue(self, peer: Peer, draft: Draft, also: Also | None, gating: Gating) -> Message:
        # The peer may have gone while the gates ran. Nothing is awaited before the commit, which keeps order.
        rules.check_state(self._peers.find(peer.id), suspension_applies=False)
        local, now = self._local, time.time()
        unsigned = Envelope(
            origin=local.id,
            recipient=peer.id,
            type=draft.type,
            nonce=self._outbox.next_nonce(peer.id),
            sent=int(now * 1000),
            expires=int((now + (draft.ttl or local.settings.message_ttl)) * 1000),
            budget=draft.budget,
            payload=draft.payload,
            reply_to=draft.reply_to,
            changes=draft.changes[: envelope.MAX_CHANGES],
            proposal=draft.proposal,
            votes=draft.votes,
            files=draft.files,
            sent_anyway=draft.approved,
            from_member=draft.from_member,
            to_member=draft.to_member,
        )
        signed = envelope.sign(local.identity, unsigned)
        message = replace(unsigned.as_message(signed), owner=draft.owner, passed=draft.passed)
        handler = self._kinds[draft.type].handler

        def record(tx: Transaction) -> None:
            if not draft.recorded:
                handler.sent(tx, message)
            if also:
                also(tx, message)

        self._receipts.expect(message.id)
        plain = also is None and type(handler) is Handler  # nothing to record, so no savepoint is needed
        await self._outbox.add(message, unsigned.nonce, signed, gating, None if plain else record)
        return message


def _check_proposal(draft: Draft) -> None:
    if draft.proposal is None:
        raise Refusal(
            "QUORUM_REQUIRED",
            f"{draft.type} needs a group's votes. Start with `waystation federation propose`.",
        )
    is_vote = draft.reply_to is not None
    if not is_vote and digest(draft.payload) != draft.proposal.payload_digest:
        raise Refusal(
            "PII_BLOCKED", "The gates would alter the proposal for a node that must see it. Reword it."
        )


def _refusal(message_id: str, refused: Refused) -> Refusal:
    if refused.held:
        return Refusal(
            refused.code,
            "The peer's gates put the message in quarantine. Its operator sees where, and can release it.",
            {"id": message_id},
        )
    return Refusal(refused.code, f"The peer refused the message. {_ADVICE.get(refused.code, '')}".strip())
