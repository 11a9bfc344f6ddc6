"""A delegated task: its files, its follow-ups and its worker's run."""

import base64
import gzip
import json
import random
import secrets
import shutil

import msgspec
from support.delegation import wait
from support.provider import Reply
from support.repositories import clone, new_repository, python_worker

from oversize.bench import MB, Refused, Trial
from oversize.jobs import text

SIZE = "print(sum(path.stat().st_size for path in Path().rglob('*') if path.is_file()))"
POST = """
import urllib.request as u
def post(path, body):
    auth = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    url = os.environ["OPENAI_BASE_URL"].removesuffix("/v1") + path
    try:
        return u.urlopen(u.Request(url, json.dumps(body).encode(), auth)).read()
    except u.HTTPError as error:
        print(error.read())
        sys.exit()
"""


def with_workers(bench):
    shop = new_repository(bench.folder / "shop", {"app.py": ""})
    workers = {
        "plain": python_worker(bench.folder),
        "reader": python_worker(bench.folder, directory=str(shop)),
        "hasty": python_worker(bench.folder, timeout=3),
        "true": {"harness": "command", "command": ["true"], "peers": ["*"]},
    }
    bench.pair(workers=workers)


def delegate(bench, files, *options):
    shutil.rmtree(work := bench.folder / "work", ignore_errors=True)
    clone(bench.folder / "shop", work)
    printed = bench.command("delegate", "peer", SIZE, "--json", *options, files=files, cwd=work)
    size = sum(map(len, files.values()))
    assert f'"{size}\\n"' in printed, f"the worker did not get {size} bytes: {printed[-500:]}"


def change(make):
    return lambda bench, mb: delegate(bench, {"large": make(mb * MB)}, "--worker", "reader")


def attached(make):
    def run(bench, n):
        files = {f"a/{name}": content for name, content in make(n).items()}
        delegate(bench, files, "--worker", "plain", "--no-repo", "--attach", "a")

    return run


def named(bench, length):
    """No file here can have a longer name, so the bundle is made by hand."""
    data, id = msgspec.msgpack.encode([("a" * length, False, b"a")]), secrets.token_hex(16)
    part = {"bundle": id, "number": 0, "data": base64.b64encode(data).decode()}
    bench.call("delegation.upload", peer="peer", part=part)
    work(bench, SIZE, files={"attachments": {"id": id, "size": len(data)}})


def work(bench, task, worker="plain", **options):
    sent = bench.call("delegation.submit", peer="peer", task=task, worker=worker, **options)
    if (done := wait(bench.node, sent["id"]))["state"] != "completed":
        raise Refused(json.dumps(done["failure"]))
    return done


def follow_ups(bench, count):
    done = work(bench, "A", "true")
    for _ in range(count):
        done = work(bench, "A", "true", files={"continues": done["messageId"]})


def calling(bench, count, path, body, **options):
    bench.provider.script = lambda request: Reply("Hello.", input_tokens=100, output_tokens=100)
    done = work(bench, f"{POST}\nfor _ in range({count}): post({path!r}, {body!r})", **options)
    if done["result"]:
        raise Refused(done["result"])


def model_calls(bench, count):
    body = {"model": "any", "max_tokens": 100, "messages": [{"role": "user", "content": "Hi"}]}
    calling(bench, count, "/v1/chat/completions", body, budget={"maxTokens": 2000})


def subtasks(bench, count):
    message = {"targetNodeId": "node", "messageType": "task-assignment", "payload": {"worker": "person"}}
    calling(bench, count, "/task/federation.send", message | {"budget": {"maxUsd": 0.001, "maxTokens": 1}})


def erased(bench, levels=1, mb=0):
    packed = b"\0" + b" " * (mb * MB)
    for _ in range(levels):
        packed = gzip.compress(packed, 1)
    delegate(bench, {"a.gz": packed}, "--worker", "plain", "--no-repo", "--attach", "a.gz")
    if unopened := bench.call("privacy.erase", subject="Wilhelmina")["unopened"]:
        raise Refused(f"not opened: {unopened}")


TRIALS = [
    Trial(*row, prepare=with_workers)
    for row in (
        ("A change", "bytes", change(lambda n: text(n).replace(". ", ".\n")), 95, 101, "100 MiB", True),
        ("A change", "unpacked", change(bytes), 99, 101, "100 MiB", True),
        (
            "Attachments",
            "bytes",
            attached(lambda n: {"b": b"\0" + random.randbytes(n * MB)}),
            99,
            100,
            "100 MiB",
            True,
        ),
        (
            "Attachments",
            "count",
            attached(lambda n: dict.fromkeys(range(n), "a")),
            20_000,
            20_001,
            "20,000",
            True,
        ),
        (
            "An attachment's path",
            "levels",
            attached(lambda n: {"b/" * (n - 2) + "c": "a"}),
            40,
            41,
            "UNSAFE_FILES",
        ),
        (
            "An attachment's path",
            "length",
            attached(lambda n: {("b" * 199 + "/") * 4 + "c" * (n - 802): "a"}),
            1000,
            1001,
            "UNSAFE_FILES",
        ),
        ("An archive that erasure searches", "levels", erased, 6, 7, "not opened"),
        (
            "An archive that erasure searches",
            "bytes",
            lambda bench, n: erased(bench, 2, n),
            500,
            513,
            "not opened",
            True,
        ),
        ("An attachment's path", "name", named, 255, 256, "UNSAFE_FILES"),
        ("Follow-ups", "count", follow_ups, 50, 51, "50 follow-ups"),
        ("Subtasks", "count", subtasks, 200, 201, "TOO_MANY_SUBTASKS"),
        (
            "A worker's time",
            "seconds",
            lambda bench, n: work(bench, f"import time; time.sleep({n})", "hasty"),
            1,
            4,
            "TIME",
        ),
        (
            "A worker's result",
            "bytes",
            lambda bench, n: work(bench, f"print('a ' * {n // 2}, end='')"),
            500_000,
            500_002,
            "output",
            True,
        ),
        ("A worker's spend", "calls", model_calls, 9, 11, "BUDGET_EXCEEDED"),
    )
]
