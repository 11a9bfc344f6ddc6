"""A provider's Chat Completions reply, to events."""

import msgspec

from waystation.conversation.reply import Annotation
from waystation.conversation.request import Json, Reasoning, Text
from waystation.conversation.usage import Usage
from waystation.dialects.billing import read_billing
from waystation.dialects.chat.calls import OpenCalls
from waystation.dialects.chat.chunks import ANY_CHUNK, USUAL_CHUNK, Choice, Chunk, Delta, Fragment, pieces_in
from waystation.dialects.reader import ReplyReader, count, provider_failure
from waystation.dialects.sse import delta_pattern
from waystation.dialects.wire import decode, dumps, without

_OURS = ("id", "object", "created", "model", "choices")
# Vendors repeat such fields around each token, in any order. Reading one of them again changes nothing.
_AROUND = {
    b"scalar": rb'"\w+":(?:null|\d+|"[^"\\]*")',
    b"blank": rb'(?:"\w+":(?:null|""|\[\])|"role":"assistant"|"type":"function"|"index":\d+)',
}
_BEFORE = (
    rb'"choices":\[\{(?:%(scalar)b,)*+"delta":\{(?:%(blank)b,)*+(?:"(?:content|reasoning|reasoning_content)":'
    rb'|"tool_calls":\[\{(?:%(blank)b,)*+"function":\{(?:%(blank)b,)*+"arguments":)'
)
_AFTER = (
    rb"(?:(?:,%(blank)b)*+\}(?:,%(blank)b)*+\}\])?"  # the end of a call
    rb"(?:,%(blank)b)*+\}(?:,%(scalar)b)*+\}\](?:,%(scalar)b)*+\}"
)


class ChatReader(ReplyReader):
    deltas = delta_pattern(_BEFORE % _AROUND, _AFTER % _AROUND)

    def __init__(self, notes: list[str], keeps_wire: bool = True) -> None:
        super().__init__(notes, keeps_wire)
        self._open = OpenCalls()
        self._state: Json = {}
        self._counts: Json = {}
        self._stop_sequence: str | None = None
        self._wire: Json = {}
        self._decoder = USUAL_CHUNK if keeps_wire else ANY_CHUNK
        self._has_choices = self._whole = self._has_unknown = self._has_deltas = False
        self._speaker: object = None  # the choice whose text is the answer
        self._others: dict[object, list[Choice[Delta]]] = {}  # choices with text of their own
        self._speaker_goes_on = False  # it has sent more since another choice began

    def _read_whole(self, body: bytes) -> None:
        self._whole = True
        self._read(body)
        if not self._has_choices:
            raise provider_failure(200, body)
        self._conclude()

    def _read(self, payload: bytes) -> None:
        if payload == b"[DONE]":
            self._conclude()
            return
        try:
            chunk: Chunk[Delta] = decode(payload, self._decoder, self._halves)
        except msgspec.ValidationError:
            chunk = decode(payload, ANY_CHUNK)
            self._decoder, self._has_unknown = ANY_CHUNK, True
        if usage := chunk.usage or (chunk.x_groq and chunk.x_groq.get("usage")):
            self._count(usage, chunk.service_tier)
            if type(chunk.timings) is dict and self.usage and not self.usage.cached:
                self.usage.cached = count(chunk.timings, "cache_n")
                self.usage.cache_unknown &= "cache_n" not in chunk.timings
            if self._keeps_wire:
                self._wire = without(decode(payload), _OURS)
        if chunk.error or (chunk.base_resp and chunk.base_resp.get("status_code")):
            raise provider_failure(200, payload)
        if not chunk.choices:
            if chunk.message and not chunk.usage:  # an error with no `error` key
                raise provider_failure(200, payload)
            self.heard -= 1
            return
        self._has_choices = True
        for choice in chunk.choices:
            if choice.usage:
                self._count(choice.usage, chunk.service_tier)
            if (choice.index == self._speaker and not self._others) or not self._sets_aside(choice):
                self._choice(choice)
        if self._has_unknown:
            first = decode(payload)["choices"][0]
            self._unknown((self._whole and first.get("message")) or first.get("delta") or {})

    def _sets_aside(self, choice: Choice[Delta]) -> bool:
        """One answer was asked for, yet a server may put its text in one choice and its calls in others.

        Those are joined. A second choice with text is a second answer, unless the first never goes on,
        as when a server numbers its chunks there.
        """
        name = choice.index or 0
        if name == self._speaker:
            self._speaker_goes_on |= bool(self._others)
            return False
        delta = (self._whole and choice.message) or choice.delta or choice.message
        speaks = bool(delta and delta.content)
        if self._speaker is None:
            self._speaker = name if speaks else None
        elif speaks or name in self._others or (self._others and not self._speaker_goes_on):
            self._others.setdefault(name, []).append(choice)
            return True
        return False

    def _choice(self, choice: Choice[Delta]) -> None:
        if choice.delta and not (self._whole and choice.message):
            if self._delta(choice.delta, whole=False):
                self._has_deltas = True
            else:
                self.heard -= 1  # a heartbeat
        if (message := choice.message) and not self._has_deltas:
            self._delta(message, whole=True)
        elif message and choice.finish_reason and not self._open.calls:  # its text repeats the deltas
            self._delta(Delta(tool_calls=message.tool_calls), whole=True)
        if choice.logprobs:
            self._events.append(Annotation({"logprobs": choice.logprobs}, ends_text=False))
        if choice.error:
            raise provider_failure(200, dumps(choice.error).encode())
        if reason := choice.finish_reason:
            if self.reason in (None, "stop", "tool_calls"):  # a plain ending does not undo a cut
                self.reason = reason.lower()
            self.heard += 1  # its empty delta was no heartbeat
            self._stop_sequence = choice.stop_reason if isinstance(choice.stop_reason, str) else None

    def _delta(self, delta: Delta, whole: bool) -> bool:
        """Returns whether it held a part of the answer."""
        thought = delta.reasoning_content or delta.reasoning or delta.reasoning_text or delta.thinking
        if delta.reasoning_details:
            self._details(delta.reasoning_details)
            thought = thought or "".join([detail.get("text") or "" for detail in delta.reasoning_details])
        if thought:
            self._content(Reasoning, thought)
        if text := delta.content or delta.refusal:
            self._content(Text, text)
        if calls := delta.tool_calls:
            for fragment in calls if isinstance(calls, list) else [calls]:
                self._arguments_so_far = self._open.add(fragment, whole)
        elif delta.function_call:
            self._open.add(Fragment(index=0, function=delta.function_call), whole)
        if delta.encrypted_content:
            _extend(self._state, "encrypted_content", delta.encrypted_content)
        if delta.extra_content:
            self._state["extra_content"] = delta.extra_content
        if delta.annotations:
            self._events.append(Annotation({"annotations": delta.annotations}, ends_text=False))
        return bool(thought or text or calls or delta.function_call)

    def _unknown(self, delta: Json) -> None:
        known = Delta.__struct_fields__
        if fields := {name: value for name, value in delta.items() if value and name not in known}:
            self._events.append(
                Annotation(fields, ends_text=False, answers="images" in fields or "audio" in fields)
            )

    def _content(self, kind: type[Text] | type[Reasoning], content: object) -> None:
        """Pieces that arrive in one read leave as one, which is most of the saving on a fast stream."""
        if type(content) is not str:
            for piece in pieces_in(content, kind):
                self._content(type(piece), piece.text)
        elif self._events and type(last := self._events[-1]) is kind:
            last.text += content
        else:
            self._events.append(kind(content))

    def _details(self, details: list[Json]) -> None:
        """Streamed details come in pieces, and must go back as the blocks that were signed."""
        kept: list[Json] = self._state.setdefault("reasoning_details", [])
        for detail in details:
            last = kept[-1] if kept else {}
            field = "summary" if "summary" in last else "text"
            if field in last and all(last.get(key) == detail.get(key) for key in ("type", "index")):
                _extend(last, field, detail.get(field) or "")
                last |= {key: value for key, value in detail.items() if value and key != field}
            else:
                kept.append(detail)

    def _count(self, usage: Json, service_tier: object) -> None:
        # A later zero or null does not take back a count that was given.
        usage = self._counts = usage | self._counts | {name: told for name, told in usage.items() if told}
        output = count(usage, "completion_tokens") or count(usage, "output_tokens")
        counted = Usage(count(usage, "prompt_tokens") or count(usage, "input_tokens"), output)
        if output and not counted.input:
            counted.input = max(0, count(usage, "total_tokens") - output)
        if counted.input:  # some providers bill reasoning that only the total shows
            counted.output = max(counted.output, count(usage, "total_tokens") - counted.input)
        if "prompt_cache_hit_tokens" in usage or "cached_tokens" in usage:
            counted.cached = count(usage, "prompt_cache_hit_tokens") or count(usage, "cached_tokens")
        else:
            counted.cache_unknown = True
        if details := usage.get("prompt_tokens_details"):
            counted.cache_unknown &= type(details) is not dict or details.get("cached_tokens") is None
            counted.cached = count(details, "cached_tokens") or counted.cached
            written = count(details, "cache_write_tokens")
            counted.cache_write = written or count(details, "cache_creation_input_tokens")
        if details := usage.get("completion_tokens_details"):
            counted.reasoning = count(details, "reasoning_tokens")
        read_billing(counted, usage, service_tier)
        if counted.input or counted.output or counted.cost:
            self.usage = counted

    def _conclude(self) -> None:
        if self._others and (self._speaker_goes_on or self.reason or self._whole):
            self._note("dropped a second answer, which the provider sent as another choice")
        else:
            for choices in self._others.values():
                for choice in choices:
                    self._choice(choice)
        self._others.clear()
        finished = self._open.finished(self._at_limit()) if self._open.calls else []
        finished = [(call, signature) for call, signature in finished if self._is_new(call)]
        if any(signatures := [signature for _, signature in finished]):
            self._state["calls"] = signatures
        if details := self._state.get("reasoning_details"):
            ids = [call.id for call, _ in finished]
            if any(detail.get("id") in ids for detail in details):
                self._state["ids"] = ids  # a signature names its call, whose id the client may not get
        reason = "stop_sequence" if self._stop_sequence and self.reason == "stop" else self.reason
        finish = self._finish_for(reason or "stop", self._stop_sequence, self._wire)
        if self._state:
            self._events.append(Reasoning("", self._state))
        self._events += [call for call, _ in finished]
        self._open.calls.clear()
        self._end(finish)

    def open_arguments(self) -> str:
        return "".join([piece for call in self._open.calls for piece in call.pieces])

    def _in_call(self) -> bool:
        return bool(self._open.calls) and self.reason is None


def _extend(holder: Json, field: str, piece: str) -> None:
    whole = holder.pop(field, None) or ""
    whole += piece  # Python grows a string in place when nothing else holds it
    holder[field] = whole
