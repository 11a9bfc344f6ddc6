"""Search services: each one's reply as its documentation gives it, a server that plays any, and SearXNG."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import yaml

from support.clients import require
from support.node import free_port
from support.waiting import wait_until

TITLE, URL, SNIPPET = "Otters & rivers", "https://docs.otters.example/guide", "水獭 hold hands while asleep."
_PLAIN = {"title": TITLE, "url": URL}
_LINKED = {"title": TITLE, "link": URL}
_GLM = [{**_LINKED, "content": SNIPPET, "publish_date": "2026-01-02"}]
_KIMI = {"search_results": [{**_PLAIN, "snippet": SNIPPET, "date": ""}]}
_BRAVE = {"title": "Otters &amp; rivers", "url": URL, "description": f"<strong>{SNIPPET}</strong>"}
SAMPLES = {
    "searxng": {"results": [{**_PLAIN, "content": SNIPPET}], "unresponsive_engines": [["a", "timeout"]]},
    "tavily": {"results": [{**_PLAIN, "content": SNIPPET, "score": 0.9}]},
    "brave": {"type": "search", "web": {"results": [_BRAVE]}},
    "bocha": {
        "code": 200,
        "data": {"webPages": {"value": [{"name": TITLE, "url": URL, "summary": SNIPPET}]}},
    },
    "exa": {"results": [{**_PLAIN, "text": SNIPPET, "publishedDate": None}]},
    "deepseek": {"results": [{**_PLAIN, "snippet": SNIPPET, "summary": ""}]},
    "glm-plan": {"id": 2, "result": {"content": [{"type": "text", "text": json.dumps(json.dumps(_GLM))}]}},
    "glm": {"search_result": _GLM},
    "glm-international": {"search_result": _GLM},
    "kimi": _KIMI,
    "kimi-plan": _KIMI,
    "minimax": {"organic": [{**_LINKED, "snippet": SNIPPET}], "base_resp": {"status_code": 0}},
    "ollama": {"results": [{**_PLAIN, "content": SNIPPET}]},
}


class Asked(NamedTuple):
    path: str
    parameters: dict
    headers: dict


class SearchServer(ThreadingHTTPServer):
    """Answers every request with `status`, `headers` and `reply` (JSON, or bytes as they are)."""

    def __init__(self, tls=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.requests, self.status, self.headers, self.reply = [], 200, {}, SAMPLES["searxng"]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.requests.append(
            Asked(url.path, json.loads(body) if body else dict(parse_qsl(url.query)), headers)
        )
        reply = server.reply if isinstance(server.reply, bytes) else json.dumps(server.reply).encode()
        self.send_response(server.status)
        for name, value in {"content-type": "application/json", **server.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def searxng(folder, index):
    """Debian's searx, whose only engine is `index`, a `SearchServer`. Gives its address."""
    require(shutil.which("searx-run"), "SearXNG is missing: apt-get install searx")
    port, shared = free_port(), Path("/usr/share/python3-searx")
    engine = {"name": "index", "engine": "json_engine", "shortcut": "i", "enable_http": True, "timeout": 15}
    engine |= {"search_url": index.url + "/?q={query}", "results_query": "results", "categories": "general"}
    engine |= {"url_query": "url", "title_query": "title", "content_query": "content"}
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "brand": {},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "en"},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": os.urandom(8).hex()},
        "ui": {"static_path": str(shared / "static"), "templates_path": str(shared / "templates")},
        "outgoing": {"request_timeout": 15, "useragent_suffix": "", "pool_connections": 2, "pool_maxsize": 2},
        "engines": [engine],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    settings["search"] |= {
        "ban_time_on_fail": 0,
        "max_ban_time_on_fail": 0,
        "prefer_configured_language": False,
    }
    settings["server"] |= {"base_url": False, "image_proxy": False, "http_protocol_version": "1.0"}
    settings["ui"] |= {"default_theme": "oscar", "default_locale": "en", "theme_args": {}}
    (folder / "searx.yml").write_text(yaml.safe_dump(settings))
    environ = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(folder / "searx.yml")}
    with (folder / "searx.log").open("wb") as log:
        process = subprocess.Popen([shutil.which("searx-run")], env=environ, stdout=log, stderr=log)

    def is_up():
        assert process.poll() is None, (folder / "searx.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_up, timeout=90)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
