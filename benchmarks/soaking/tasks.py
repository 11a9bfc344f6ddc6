"""Tasks: a peer's, with a branch and an attachment; an A2A client's; and those given to an A2A agent."""

import asyncio
import base64
import json
import sys
from pathlib import Path

from support.delegation import ask
from support.repositories import clone, contents, git, new_repository, write
from support.secrets import Maker

from soaking.cases import Case, Unserved

WORKER = [sys.executable, str(Path(__file__).with_name("worker.py"))]
FILES = {"app.py": "one = 1\r\n", "logo.bin": b"\0\1\2"}
BUDGET = "urn:waystation:a2a:budget:v1"


class Tasks:
    def __init__(self, soak, folder, agent):
        self._soak, self._folder, self._agent = soak, folder, agent
        self._shop = new_repository(folder / "shop", FILES)
        self._chance = Maker(f"{soak.options.seed}-tasks")
        self._secret = self._chance.github_token()

    def workers(self):
        worker = {"harness": "command", "command": WORKER, "env": {"SOAK_SECRET": self._secret}}
        return {
            "echo": {"harness": "command", "command": ["cat"], "peers": ["peer"]},
            "editor": worker | {"peers": ["peer"], "write": True, "directory": str(self._shop)},
            "partner": worker | {"peers": ["client"]},
        }

    def connect(self, peer):
        self._peer, node = peer, self._soak.node
        self._invite = node.call("federation.a2a.invite", name="client")
        node.call("federation.a2a.add", name="agent", url=self._agent.url, token=self._agent.token)

    async def echo(self, number):
        payload = {"task": f"任务 {number}", "worker": "echo"}
        task = _completed(await asyncio.to_thread(ask, self._peer, self._soak.node, payload))
        assert json.loads(task["result"])["payload"] == payload, task
        return "right task"

    async def branch(self, number):
        return await asyncio.to_thread(self._branch, self._model_call(f"branch-{number}"), number % 4 == 3)

    def _branch(self, case, with_secret):
        work = clone(self._shop, self._folder / case.name)
        note, edited = f"# note of {case.name} 你好\n", f"one = 1\r\nname = '{case.name}'\n"
        held = f"token = '{self._chance.github_token()}'\n" if with_secret else ""
        write(work, {"app.py": edited, "new.bin": b"\0" + self._chance.randbytes(600_000)})
        write(self._folder, {"note.txt": note + held})
        before = contents(work)
        options = ["--worker", "editor", "--attach", self._folder / "note.txt"]
        done = self._peer.json("delegate", "soaked", f"{case.name} edit", *options, cwd=work)
        assert contents(work) == before, "the sender's files have changed"
        if with_secret and done.get("error") == "HELD":
            assert done["findings"] == [{"path": "note.txt", "line": 2, "type": "github_token"}], done
            return "attachment held for its secret"
        self._check(case, _completed(done)["result"], done["spent"])
        assert not with_secret, "an attachment with a secret was sent"
        git(work, "checkout", "--quiet", "--force", done["branch"])
        wanted = {"app.py": ((edited + note.upper()).encode(), False), "moved.bin": before["logo.bin"]}
        assert contents(work) == wanted | {"new.bin": before["new.bin"]}, f"the branch of {done} is wrong"
        return "right branch"

    async def from_client(self, number):
        """By turns on HTTP+JSON and JSON-RPC. In one task in five, the result holds the worker's secret."""
        case, verb = self._model_call(f"a2a-{number}"), "shout" if number % 5 else "tell"
        text = f"file of {case.name} 你好\r\n" * 100
        parts = [{"text": f"{case.name} {verb}"}, {"raw": base64.b64encode(text.encode()).decode()}]
        path, body = (
            "/message:send",
            {"message": {"messageId": case.name, "role": "ROLE_USER", "parts": parts}},
        )
        if number % 2:
            path, body = "/", {"jsonrpc": "2.0", "id": number, "method": "SendMessage", "params": body}
        headers = {"Authorization": f"Bearer {self._invite['token']}", "A2A-Version": "1.0"}
        async with self._soak.session.post(
            self._invite["url"].rstrip("/") + path, json=body, headers=headers
        ) as response:
            answer = await response.json()
        assert self._secret not in str(answer), "a worker's secret reached the A2A client"
        task = answer.get("result", answer).get("task") or {"status": {"state": None}}
        failure = task.get("metadata", {}).get(BUDGET, {}).get("failure") or {}
        if verb == "tell" and failure.get("code") in ("PII_BLOCKED", "HELD"):
            return "A2A result kept its secret"
        if task["status"]["state"] != "TASK_STATE_COMPLETED":
            raise Unserved(answer)
        said, second = task["artifacts"][0]["parts"]
        self._check(case, said["text"], task["metadata"][BUDGET]["spent"])
        assert verb == "tell" or base64.b64decode(second["raw"]).decode() == text.upper(), second
        return "A2A result kept its secret" if verb == "tell" else "right A2A task"

    async def to_agent(self, number):
        return await asyncio.to_thread(self._to_agent, self._folder / f"agent-{number}")

    def _to_agent(self, folder):
        node, text = self._soak.node, f"for {folder.name} 你好\n"
        write(folder, {"a.txt": text})
        self._agent.heard.clear()
        done = _completed(node.json("delegate", "agent", "shout", "--attach", "a.txt", cwd=folder))
        assert done["result"] == "Done: shout", done
        saved = node.json("delegate", "--resume", done["id"], "--save", folder / "out")
        if "error" in saved:
            raise Unserved(saved)
        assert [Path(path).read_text("utf-8") for path in saved["saved"]] == [text, text.upper()], saved
        return "right task at an A2A agent"

    def _model_call(self, name):
        """What the worker will ask the model. An outage can end a worker during that call."""
        case = self._soak.cases[name] = Case(name, secret=self._secret, reader="hangs up")
        return case

    def _check(self, case, result, spent):
        assert f"{case.name} was heard: True" in result, result
        [reply] = case.answers
        assert spent["tokens"] == reply.input_tokens + reply.output_tokens, f"{spent} is not {reply}"


def _completed(task):
    if task.get("state") != "completed":
        raise Unserved(task)
    return task
