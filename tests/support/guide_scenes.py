"""For each guide, what its reader already has, and what the guide tells them to do in words."""

import re
import shutil
import socket

from support import a2a_agent
from support.clients import require
from support.guide_world import GATEWAY, PAGE, PARTNER, REPLICAS, Ollama
from support.repositories import write
from support.search import SearchServer
from support.team import DOCS, PostgresServer, program
from support.waiting import wait_until

# It starts the unit's command as systemd would, with none of the terminal's variables.
SYSTEMCTL = """#!/bin/sh
unit=$HOME/.config/systemd/user/waystation.service
[ "$2" = enable ] || exit 0
eval "env -i HOME=$HOME setsid -f $(sed -n 's/^ExecStart=//p' "$unit")" >/dev/null 2>&1
"""
ROUTER_SETTINGS = """{"Providers": [{"name": "deepseek", "api_base_url": "https://api.deepseek.com/chat/completions",
"api_key": "KEY", "models": ["deepseek-flash", "deepseek-v4-pro"]}], "APIKEY": "KEY",
"Router": {"default": "deepseek,deepseek-v4-pro", "background": "deepseek,deepseek-flash"}}"""


def _await_port(host, port):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    wait_until(listens)


def nothing(world):
    pass


def one_provider(world):
    world.with_deepseek()


def accounts(world):
    world["ana"].env["KEY"] = world.key


def local_models(world):
    ollama = world.cleanup.enter_context(Ollama())
    world.stand_ins["OLLAMA_CONTEXT_LENGTH=65536 ollama serve"] = lambda: setattr(ollama, "window", 65536)
    world.before["waystation claude --model"] = lambda: world["ana"].type("waystation add deepseek --yes")


def switching_model(world):
    ana = world["ana"]
    for vendor in ("deepseek", "kimi"):
        assert ana.type(f"waystation add {vendor} --yes")[0] == 0


def web_search(world):
    world.with_deepseek()
    searxng = SearchServer(port=8888)
    world.cleanup.enter_context(searxng).reply = {"results": [PAGE]}


def masking(world):
    write(world.with_deepseek().project, {".env": f"PORT=8000\nDEMO_PASSWORD={world.maker.password()}\n"})


def networks(world):
    require(shutil.which("microsocks"), "microsocks is missing: .ci/run installs it")
    ana = world.with_deepseek()
    shutil.copy(ana.env.pop("SSL_CERT_FILE"), ana.home / "company-ca.pem")
    world.start("microsocks", "-i", "127.0.0.1", "-p", 7891)
    _await_port("127.0.0.1", 7891)


def branches(world):
    require(shutil.which("bwrap"), "checks need bubblewrap")
    ana, _ = world["ana"], world.with_deepseek("bo")
    write(ana.home, {"export.csv": "id,date\n7,\n"})
    leak = {"deploy.py": f'TOKEN = "{world.maker.github_token()}"\n'}
    world.before['waystation delegate bo "Review'] = lambda: write(ana.project, leak)


def a2a(world):
    ana, token = world.with_deepseek(), world.maker.text(24)
    write(ana.home, {"acme-token.txt": token})
    tls = {"ssl_certfile": world.certificate[0], "ssl_keyfile": world.certificate[1]}
    at = (PARTNER, 443), "https://agents.acme.example"
    world.cleanup.enter_context(a2a_agent.serving("JSONRPC", token, *at, **tls))
    for source, name in zip(world.certificate, ("fullchain.pem", "privkey.pem"), strict=True):
        write(ana.config.parent, {name: source.read_bytes()})


def _database(world, machine):
    postgres = PostgresServer()
    world.cleanup.callback(postgres.close)
    machine.env |= {"WAYSTATION_DATABASE": postgres.new_database(), "WAYSTATION_SECRET": world.maker.text(30)}


def team(world):
    server, _, _ = world.with_deepseek("server"), world["ana"], world.with_deepseek("bo")
    server.configure("server: {port: 8787}")
    _database(world, server)
    site = re.search(r"(?s)```nginx\n(.*?)```", DOCS.read_text())[1]
    site = site.replace("listen 443", f"listen {GATEWAY}:443")
    for name, file in zip(("gateway.pem", "gateway.key"), world.certificate, strict=True):
        site = site.replace(f"/etc/ssl/{name}", str(file))
    scratch = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    write(world.folder, {"nginx.conf": f"{main} http {{ access_log off; {scratch} {site} }}"})
    world.start(program("nginx"), "-p", world.folder, "-c", "nginx.conf", "-e", "error.log")

    def start_service():
        server.type("trap '' HUP; setsid -f waystation serve >serve.out 2>&1")
        _await_port(REPLICAS[0], 8787)
        _await_port(GATEWAY, 443)

    world.stand_ins["sudo systemctl enable --now waystation"] = start_service
    world["bo"].configure("federation: {workers: {review: {harness: model, peers: ['*']}}}")


def store(world):
    ana = world.with_deepseek()
    assert ana.type("waystation keys create laptop")[0] == 0
    _database(world, ana)
    ana.secret = ana.env["WAYSTATION_SECRET"]
    world.before["waystation store passphrase"] = lambda: ana.env.update(
        WAYSTATION_SECRET=world.maker.text(30)
    )


def troubleshooting(world):
    ana = world["ana"]
    ana.env["DEEPSEEK_API_KEY"] = "sk-" + world.maker.text(32)
    world.before["waystation logs"] = lambda: ana.type("waystation codex exec Hi")


def moving(world):
    write(
        world["ana"].home,
        {".claude-code-router/config.json": ROUTER_SETTINGS.replace('"KEY"', f'"{world.key}"')},
    )


def with_systemd(world):
    systemctl = world.with_deepseek().tools / "systemctl"
    systemctl.write_text(SYSTEMCTL)
    systemctl.chmod(0o755)


def files(world):
    with_systemd(world)
    assert world["ana"].type("waystation service install && waystation setup claude")[0] == 0


SCENES = {
    "README.md": nothing,
    "README.zh-CN.md": nothing,
    "docs/install.md": nothing,
    "docs/first-run.md": nothing,
    "docs/zh-CN/first-run.md": nothing,
    "docs/accounts.md": accounts,
    "docs/zh-CN/accounts.md": accounts,
    "docs/local-models.md": local_models,
    "docs/switching-model.md": switching_model,
    "docs/web-search.md": web_search,
    "docs/masking.md": masking,
    "docs/networks.md": networks,
    "docs/branches.md": branches,
    "docs/a2a.md": a2a,
    "docs/team.md": team,
    "docs/store.md": store,
    "docs/troubleshooting.md": troubleshooting,
    "docs/zh-CN/troubleshooting.md": troubleshooting,
    "docs/files.md": files,
    "docs/moving.md": moving,
    "docs/always-on.md": with_systemd,
    "docs/clients.md": one_provider,
    "docs/dashboard-setup.md": nothing,
}
