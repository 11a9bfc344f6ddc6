"""What an A2A client sends, and what an A2A agent answers."""

import base64
import json
import time
import uuid
from contextlib import ExitStack
from http.client import HTTPResponse

from support.delegation import wait
from support.node import free_port

from oversize.bench import MB, Refused, Trial
from oversize.jobs import text
from waystation.federation.a2a.card import write_card


def serving(**federation):
    def prepare(bench):
        workers = {"true": {"harness": "command", "command": ["true"], "peers": ["*"]}}
        bench.federate(bench.node, workers=workers, a2a={"listen": f"127.0.0.1:{free_port()}"}, **federation)
        bench.invite = bench.call("federation.a2a.invite", name="client", level="TRUSTED")

    return prepare


def begin(bench, target, body=None):
    data = b"" if body is None else json.dumps(body).encode()
    head = f"{target} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {bench.invite['token']}\r\n"
    head += f"A2A-Version: 1.0\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
    (connection := bench.connect(bench.invite["url"])).sendall(head.encode() + data)
    return connection


def head_of(connection):
    (response := HTTPResponse(connection)).begin()
    if response.status != 200:
        raise Refused(f"HTTP {response.status} {response.read()}")
    return response


def call(bench, target, body=None):
    with begin(bench, target, body) as connection:
        return json.load(head_of(connection))


def message(*parts, skill="true", **fields):
    usual = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "metadata": {"skill": skill}}
    return {"message": usual | {"parts": parts or [{"text": "Hi"}]} | fields}


def sending(make):
    def run(bench, n):
        task = call(bench, "POST /message:send", make(n))["task"]
        if task["status"]["state"] != "TASK_STATE_COMPLETED":
            raise Refused(json.dumps(task["status"]))

    return run


def file(size):
    return message({"raw": base64.b64encode(text(size).ljust(size).encode()).decode(), "filename": "a.txt"})


def calls(bench, count):
    time.sleep(2.2)  # for the allowance to fill again
    for _ in range(count):
        call(bench, "GET /tasks")


def open_calls(bench, count):
    waiting = message(skill="person") | {"configuration": {"returnImmediately": True}}
    task = call(bench, "POST /message:send", waiting)["task"]
    with ExitStack() as stack:
        stack.callback(bench.call, "tasks.reply", messageId=task["id"], result="Done.")
        for _ in range(count):
            head_of(stack.enter_context(begin(bench, f"GET /tasks/{task['id']}:subscribe")))


def with_agent(bench):
    bench.federate(bench.node)
    bench.service.reply = write_card("agent", bench.service.url, ["a"])
    bench.call("federation.a2a.add", name="agent", url=bench.service.url)


def agents_reply(bench, size):
    task = {"id": "1", "status": {"state": "TASK_STATE_COMPLETED"}}
    bench.service.reply = json.dumps({"result": {"task": task}}).encode().ljust(size)
    done = wait(bench.node, bench.call("delegation.submit", peer="agent", task="Hi")["id"])
    if done["state"] != "completed":
        raise Refused(json.dumps(done["failure"]))


TRIALS = [
    *(
        Trial(*row, prepare=serving())
        for row in (
            (
                "An A2A message",
                "bytes",
                sending(lambda n: message({"text": text(n)})),
                MB - 2000,
                MB + 100,
                "1 MiB",
                True,
            ),
            (
                "An A2A message",
                "parts",
                sending(lambda n: message(*[{"text": "a"}] * n)),
                50_000,
                None,
                "",
                True,
            ),
            ("An A2A message", "files", sending(file), 16 * MB, 16 * MB + 1, "16 MiB", True),
            ("An A2A id", "length", sending(lambda n: message(messageId="a" * n)), 256, 257, "256"),
            ("An A2A client's calls", "open", open_calls, 256, 257, "HTTP 429"),
            (
                "A page of A2A tasks",
                "size",
                lambda bench, n: call(bench, f"GET /tasks?pageSize={n}"),
                100,
                101,
                "100",
            ),
        )
    ),
    Trial("An A2A client's calls", "rate", calls, 5, 20, "HTTP 429", prepare=serving(rate=5)),
    Trial("An A2A agent's reply", "bytes", agents_reply, 24 * MB, 24 * MB + 1, "TOO_LARGE", True, with_agent),
]
