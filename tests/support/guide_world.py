"""All that the guides' commands reach: the hosts that they name, scripted vendors and a scripted model."""

import re
import ssl
import subprocess
from urllib.parse import urlsplit

from aiohttp import web

from support.plans import act
from support.provider import Call, Reply, StrictProvider
from support.reader import Machine
from support.repositories import clone, new_repository
from support.secrets import Maker
from support.tls import self_signed
from support.vendors import Vendors
from waystation.catalog.accounts import account_rules
from waystation.catalog.lookup import vendors

# Proxies are never used for loopback addresses, so the hosts have others, all inside the test's network.
HOSTED, GATEWAY, BO, PARTNER = "10.0.0.2", "10.0.0.10", "10.0.0.20", "10.0.0.30"
REPLICAS = ("10.0.0.11", "10.0.0.12")
RESELLER = "api.example.com"
HOSTS = {"gateway.example.com": GATEWAY, "bo.example.net": BO, "agents.acme.example": PARTNER}
BUG, FIX = "int(sum(prices))", "round(sum(prices), 2)"
PROJECT = {
    "README.md": "# Shop\n\nIt adds up the prices in a shopping basket.\n",
    "checkout.py": f"def total(prices):\n    return {BUG}\n",
    "test_checkout.py": (
        "import unittest\nfrom checkout import total\n\n\nclass Total(unittest.TestCase):\n"
        "    def test_cents(self):\n        self.assertEqual(total([1.1, 2.2]), 3.3)\n"
    ),
    ".gitignore": ".env\n__pycache__\n",
}
PAGE = {"title": "Python 3.14", "url": "https://docs.python.org/3/whatsnew/3.14.html", "content": "t-strings"}


def _read(name):
    return act(Call("Read", {"file_path": name}))


def _quoting(words, pattern):
    """An answer that repeats a part of the last tool result, and so shows that the result arrived."""
    return lambda request: Reply(words.format(re.search(pattern, request.results[-1])[0]))


# What the model does for each prompt in the guides, one step for each turn.
TASKS = {
    "What does this project do?": [_read("README.md"), _quoting("{}", "It adds .*")],
    "Which settings does .env hold?": [_read(".env"), Reply("It holds PORT and DEMO_PASSWORD.")],
    "What is new in Python 3.14?": [
        act(Call("WebSearch", {"query": "what is new in Python 3.14"})),
        _quoting("It adds template strings. See {}", re.escape(PAGE["url"])),
    ],
    "Make the checkout tests pass.": [
        _read("checkout.py"),
        act(Call("Edit", {"file_path": "checkout.py", "old_string": BUG, "new_string": FIX})),
        Reply("total() dropped the cents. It now rounds to two places."),
    ],
    "Now add a changelog entry.": [
        act(Call("Write", {"file_path": "CHANGELOG.md", "content": "- Totals keep their cents.\n"})),
        Reply("Added the entry to CHANGELOG.md."),
    ],
    "Why does the import fail?": [Reply("Row 2 of export.csv has no date.")],
    "Is 2**10 1024?": [Reply("Yes.")],
}


def model(request):
    """Its token counts are fixed, since a client's prompt holds paths and dates."""
    asked = "\n".join(turn.text for turn in request.turns if turn.role != "tool")
    task = max(TASKS, key=asked.rfind)
    turn = len(request.results)
    step = TASKS[task][turn] if task in asked else Reply("Hello.")
    reply = step(request) if callable(step) else step
    tokens = 14_000 + 200 * turn if len(request.tools) > 1 else 20
    return Reply(
        reply.text,
        reply.reasoning,
        reply.calls,
        input_tokens=tokens,
        cached_tokens=13_800 * bool(turn),
        output_tokens=min(60, request.max_output or 60),
    )


class Hosted(Vendors):
    """The vendors on port 443, with their balances and their search."""

    def __init__(self, folder, certificate):
        super().__init__(folder)
        self._files, self.script = certificate, model

    async def _listen(self):
        await super()._listen()
        await web.TCPSite(self._runner, HOSTED, 443, ssl_context=server_tls(self._files)).start()

    async def _route(self, connection):
        if connection.path == "/v1/tools/search":
            return web.json_response({"results": [{**PAGE, "snippet": PAGE["content"]}]})
        if connection.path == "/api/monitor/usage/quota/limit":
            limits = [{"type": "TOKENS_LIMIT", "unit": unit, "percentage": 12} for unit in (3, 6)]
            return web.json_response({"success": True, "data": {"limits": limits}})
        for account in account_rules().values():
            for query in account.queries:
                if query.path == connection.path:
                    return web.json_response(query.examples[0][0])
        self.models = ["qwen3-coder", "glm-5.4"] if connection.host == RESELLER else []
        return await super()._route(connection)


class Ollama(StrictProvider):
    """It stands in for Ollama, since no model that CI can run has room for Claude Code's prompt."""

    def __init__(self):
        super().__init__(model)
        self.strict, self.window = False, 4096

    async def _listen(self):
        async def answer(connection):
            if connection.path == "/v1/chat/completions":
                connection.match_info["endpoint"] = "chat/completions"
                return await self._receive(connection)
            loaded = {
                "name": "qwen3:32b",
                "model": "qwen3:32b",
                "context_length": self.window,
                "size_vram": 0,
            }
            listed = {"data": [{"id": "qwen3:32b"}]}
            return web.json_response({"models": [loaded]} if connection.path == "/api/ps" else listed)

        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{path:.*}", answer)
        self._runner = web.AppRunner(app)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 11434).start()


def server_tls(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificate)
    return tls


class World:
    """Make it only inside `private_network()`."""

    def __init__(self, folder, cleanup):
        self.folder, self.cleanup, self.maker = folder, cleanup, Maker(1)
        for address in (HOSTED, *HOSTS.values(), *REPLICAS):
            subprocess.run(["ip", "address", "add", f"{address}/32", "dev", "lo"], check=True)
        urls = (url for v in vendors().values() for e in v.endpoints.values() for url in e.urls.values())
        hosted = {RESELLER, *(urlsplit(url).hostname for url in urls if url.startswith("https"))}
        names = dict.fromkeys(hosted, HOSTED) | HOSTS
        self.hosts = folder / "hosts"
        self.hosts.write_text("".join(f"{a} {n}\n" for n, a in (names | {"localhost": "127.0.0.1"}).items()))
        (folder / "tls").mkdir()
        self.certificate = self_signed(folder / "tls", hosts=names)
        self.vendors = cleanup.enter_context(Hosted(folder, self.certificate))
        self.key = "sk-" + self.maker.text(32)
        for address in ("api.deepseek.com", "api.deepseek.com/v1", "api.moonshot.cn/v1", f"{RESELLER}/v1"):
            self.vendors.accounts[address] = {self.key: None}
        self.vendors.accounts["open.bigmodel.cn/api/coding/paas/v4"] = {self.key: None}
        self._project = new_repository(folder / "shop", PROJECT)
        self._machines = {}
        self.stand_ins = {}  # for a command that cannot run here, a function with the same effect
        self.before = {}  # for the start of a command, what the guide's prose has the reader do first

    def __getitem__(self, name):
        if name not in self._machines:
            machine = Machine(self.folder / name, name, self.hosts, first=not self._machines)
            self.cleanup.callback(machine.close)
            clone(self._project, machine.project)
            machine.secret = self.key
            machine.env["SSL_CERT_FILE"] = str(self.certificate[0])
            self._machines[name] = machine
        return self._machines[name]

    def with_deepseek(self, name="ana"):
        """The machine of someone who has been through the first run."""
        self[name].env["DEEPSEEK_API_KEY"] = self.key
        return self[name]

    def start(self, *command):
        """Run a server that knows the hosts' names, until the test ends."""
        script = f'mount --bind {self.hosts} /etc/hosts && exec "$@"'
        server = subprocess.Popen(["unshare", "--mount", "sh", "-c", script, "sh", *map(str, command)])
        self.cleanup.callback(server.wait)
        self.cleanup.callback(server.kill)
