"""A2A's methods and errors on its two HTTP bindings. The SDK's types say what is well formed."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec
from a2a import types
from a2a.utils import errors
from a2a.utils.error_handlers import build_error_details
from a2a.utils.proto_utils import validate_proto_required_fields
from google.protobuf import json_format

from waystation.errors import Refusal
from waystation.federation.a2a.parts import STEP, Json
from waystation.federation.protocol.envelope import MAX_BYTES, check_payload


class Method(NamedTuple):
    verbs: tuple[str, ...]
    path: str  # in HTTP+JSON
    request: Any = None  # None for a method that is never served
    reply: Any = None  # for those that this node calls


_PUSH = "/tasks/{id}/pushNotificationConfigs"
METHODS = {
    "SendMessage": Method(("POST",), "/message:send", types.SendMessageRequest, types.SendMessageResponse),
    "SendStreamingMessage": Method(("POST",), "/message:stream", types.SendMessageRequest),
    "CancelTask": Method(("POST",), "/tasks/{id}:cancel", types.CancelTaskRequest, types.Task),
    # The specification's prose says POST, and its schema GET.
    "SubscribeToTask": Method(("POST", "GET"), "/tasks/{id}:subscribe", types.SubscribeToTaskRequest),
    "GetTask": Method(("GET",), "/tasks/{id}", types.GetTaskRequest, types.Task),
    "ListTasks": Method(("GET",), "/tasks", types.ListTasksRequest),
    "GetExtendedAgentCard": Method(
        ("GET",), "/extendedAgentCard", types.GetExtendedAgentCardRequest, types.AgentCard
    ),
    "CreateTaskPushNotificationConfig": Method(("POST",), _PUSH),
    "ListTaskPushNotificationConfigs": Method(("GET",), _PUSH),
    "GetTaskPushNotificationConfig": Method(("GET",), _PUSH + "/{config}"),
    "DeleteTaskPushNotificationConfig": Method(("DELETE",), _PUSH + "/{config}"),
}

# By a refusal's code: the protocol's error, and its status in HTTP+JSON. Any other code is invalid params.
_ERRORS: dict[str, tuple[type[errors.A2AError], int]] = {
    "UNKNOWN_TASK": (errors.TaskNotFoundError, 404),
    "NOT_CANCELABLE": (errors.TaskNotCancelableError, 409),
    "NO_PUSH": (errors.PushNotificationNotSupportedError, 400),
    "WRONG_TASK_STATE": (errors.UnsupportedOperationError, 400),
    "UNSUPPORTED_CONTENT": (errors.ContentTypeNotSupportedError, 415),
    "WRONG_VERSION": (errors.VersionNotSupportedError, 400),
    "UNKNOWN_METHOD": (errors.MethodNotFoundError, 404),
    "NOT_JSON": (errors.JSONParseError, 400),
    "MALFORMED": (errors.InvalidRequestError, 400),
    "MESSAGE_TOO_LARGE": (errors.InvalidRequestError, 413),
    "FILES_TOO_LARGE": (errors.InvalidRequestError, 413),
    "INTERNAL_ERROR": (errors.InternalError, 500),
}
AgentCard = types.AgentCard
_BASE64 = re.compile("[A-Za-z0-9+/]*")


def decode(body: bytes) -> Any:
    # Only files may take a body past the size of a message, and base 64 has no commas or brackets.
    marks = (body.count(mark, at, at + STEP) for at in range(0, len(body), STEP) for mark in b",[{")
    if len(body) > MAX_BYTES and sum(marks) > MAX_BYTES:
        raise too_large()
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise Refusal("NOT_JSON", "The body is not JSON in UTF-8.") from error


def normalized(value: Any, shape: Any, required: bool = True) -> Json:
    """The JSON of one of the SDK's types, with each field in its usual spelling and unknown ones left out."""
    aside: list[tuple[str, Any]] = []

    def set_aside(key: str, item: Any) -> tuple[str, Any]:
        if key == "data":
            check_payload(item)
        elif key != "raw" or not _is_large_file(item):
            return key, item
        aside.append((key, item))
        return "data", len(aside) - 1

    def put_back(key: str, item: Any) -> tuple[str, Any]:
        return aside[int(item)] if key == "data" else (key, item)

    try:
        if not isinstance(value, dict):
            raise TypeError("It is not an object")
        # Data is any JSON. Protobuf would round its large integers, and take seconds over a megabyte.
        parsed = json_format.ParseDict(_map_parts(value, set_aside), shape(), ignore_unknown_fields=True)
        if required:
            validate_proto_required_fields(parsed)
        checked: Json = _map_parts(json_format.MessageToDict(parsed), put_back)
    except Refusal:
        raise
    except errors.InvalidParamsError as error:
        missing = ", ".join(one["field"] for one in (error.data or {})["errors"][:10])
        raise Refusal("INVALID_ARGUMENT", f"These fields are required: {missing}.") from error
    except Exception as error:  # protobuf raises errors of many kinds for values of the wrong type
        raise Refusal("INVALID_ARGUMENT", f"That is no {shape.__name__}: {str(error)[:200]}") from error
    return checked


def _map_parts(value: Any, change: Callable[[str, Any], tuple[str, Any]], is_part: bool = False) -> Any:
    """Changes the `data` and the `raw` of every part."""
    if isinstance(value, list):
        return [_map_parts(item, change, is_part) for item in value]
    if not isinstance(value, dict):
        return value
    if is_part and value.get("raw") is not None and "data" in value:
        raise TypeError("A part has both raw and data")
    return dict(
        change(key, item)
        if is_part and key in ("data", "raw")
        else (key, _map_parts(item, change, key == "parts"))
        for key, item in value.items()
    )


def _is_large_file(raw: Any) -> bool:
    """In the usual form of base 64 already. Protobuf would keep the other threads waiting to rewrite it."""
    if not isinstance(raw, str) or len(raw) <= STEP or len(raw) % 4:
        return False
    end = len(raw) - (2 if raw.endswith("==") else raw.endswith("="))
    return all(_BASE64.fullmatch(raw, at, min(at + STEP, end)) for at in range(0, end, STEP))


def from_query(pairs: Iterable[tuple[str, str]]) -> Json:
    return {name: text.lower() == "true" if name == "includeArtifacts" else text for name, text in pairs}


def rpc_error(refusal: Refusal) -> Json:
    error, _ = _error(refusal)
    code = errors.JSON_RPC_ERROR_CODE_MAP[type(error)]
    return {"code": code, "message": error.message, "data": build_error_details(error)}


def rest_error(refusal: Refusal) -> Json:
    error, status = _error(refusal)
    mapping = errors.A2A_ERROR_MAPPING.get(type(error))
    name = mapping.grpc_status if mapping else "INVALID_ARGUMENT"
    return {"code": status, "status": name, "message": error.message, "details": build_error_details(error)}


def too_large() -> Refusal:
    return Refusal("MESSAGE_TOO_LARGE", "A message is at most 1 MiB, and its files at most 16 MiB.")


def _error(refusal: Refusal) -> tuple[errors.A2AError, int]:
    kind, status = _ERRORS.get(refusal.code, (errors.InvalidParamsError, 400))
    return kind(refusal.message, {"code": refusal.code}), status
