"""The smallest possible agent in each client dialect: it asks, runs one tool, and asks again."""

import json
from collections.abc import Callable
from typing import NamedTuple

from waystation.client_setup import CLAUDE_MODELS, CODEX_MODEL
from waystation.control import Gateway
from waystation.demo.script import Json

Tool = Callable[[Json], str]


class Task(NamedTuple):
    prompt: str
    tool_name: str
    parameters: tuple[str, ...]
    tool: Tool

    @property
    def schema(self) -> Json:
        return {"type": "object", "properties": {name: {"type": "string"} for name in self.parameters}}


def messages(gateway: Gateway, task: Task) -> str:
    history: list[Json] = [{"role": "user", "content": task.prompt}]
    tools = [{"name": task.tool_name, "input_schema": task.schema}]
    request = {"model": CLAUDE_MODELS["sonnet"], "max_tokens": 1000, "messages": history, "tools": tools}
    content = gateway.post("/v1/messages", request)["content"]
    result = {
        "type": "tool_result",
        "tool_use_id": content[-1]["id"],
        "content": task.tool(content[-1]["input"]),
    }
    history += [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
    return str(gateway.post("/v1/messages", request)["content"][-1]["text"])


def responses(gateway: Gateway, task: Task) -> str:
    history: list[Json] = [{"role": "user", "content": task.prompt}]
    tools = [{"type": "function", "name": task.tool_name, "parameters": task.schema}]
    request = {"model": CODEX_MODEL, "input": history, "tools": tools, "store": False}
    output = gateway.post("/v1/responses", request)["output"]
    result = task.tool(json.loads(output[-1]["arguments"]))
    history += [*output, {"type": "function_call_output", "call_id": output[-1]["call_id"], "output": result}]
    return str(gateway.post("/v1/responses", request)["output"][-1]["content"][0]["text"])


def chat(gateway: Gateway, task: Task) -> str:
    history: list[Json] = [{"role": "user", "content": task.prompt}]
    tools = [{"type": "function", "function": {"name": task.tool_name, "parameters": task.schema}}]
    request = {"model": CODEX_MODEL, "messages": history, "tools": tools}
    message = gateway.post("/v1/chat/completions", request)["choices"][0]["message"]
    call = message["tool_calls"][0]
    result = task.tool(json.loads(call["function"]["arguments"]))
    history += [message, {"role": "tool", "tool_call_id": call["id"], "content": result}]
    return str(gateway.post("/v1/chat/completions", request)["choices"][0]["message"]["content"])
