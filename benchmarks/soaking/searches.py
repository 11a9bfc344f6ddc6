"""Web searches, as Claude Code and Codex ask for them, and the service that answers."""

import json
import re
from contextlib import asynccontextmanager

from aiohttp import web
from support.provider import Reply
from support.rig import body_for, gather_message, text_in
from support.secrets import Maker

from soaking.cases import Case, Unserved, pick

PRICE = 0.005  # USD for one search
FAULTS = {None: 85, "500": 5, "not JSON": 5, "reset": 5}
TOOL = {"type": "web_search_20250305", "name": "web_search"}
BLOCKED = {"blocked_domains": ["blocked.example"]}


@asynccontextmanager
async def serving(soak, port):
    """It answers as SearXNG does, with pages that belong to this one query."""

    async def answer(request):
        query = request.query["q"]
        case = soak.cases[query.split()[0]]
        case.leaked |= "ghp_" in query
        case.answers.append(None if case.fault else Reply(input_tokens=0, output_tokens=0))
        if case.fault == "reset":  # within the answer, since a GET that gets none at all is sent again
            await (response := web.StreamResponse()).prepare(request)
            await response.write(b'{"results": [')
            request.transport.close()
            return response
        if case.fault:
            return web.Response(status=500 if case.fault == "500" else 200, text="No.")
        urls = [f"https://{host}.example/{case.name}" for host in ("first", "blocked", "second")]
        return web.json_response({"results": [{"title": "水獭", "url": url, "content": "A"} for url in urls]})

    app = web.Application()
    app.router.add_get("/search", answer)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    try:
        yield
    finally:
        await runner.cleanup()


async def search(soak, number):
    chance = Maker(f"{soak.options.seed}-search-{number}")
    case = Case(f"search-{number}", key=chance.choice(["open", "capped"]), fault=pick(chance, FAULTS))
    case.secret = chance.github_token() if chance.random() < 0.3 else ""
    soak.cases[case.name] = case
    if is_codex := chance.random() < 0.5:
        commands = {"search_query": [{"q": case.note}]}
        path, body = (
            "/v1/alpha/search",
            {"model": "chat", "commands": commands, "settings": {"filters": BLOCKED}},
        )
    else:
        asked = f"Search for the query: {case.note}"
        path, body = "/v1/messages", body_for("messages", asked, tools=[TOOL | BLOCKED], stream=True)
    async with soak.session.post(path, json=body, headers=soak.headers(case)) as response:
        said = await response.text()
    if response.status != 200:
        raise Unserved(said)
    events = [json.loads(line[6:]) for line in said.split("\n") if line.startswith("data: {")]
    text = json.loads(said)["output"] if is_codex else text_in(gather_message(events))
    if not case.answers:
        raise Unserved(text)
    wanted = [] if case.fault else [f"https://{host}.example/{case.name}" for host in ("first", "second")]
    assert re.findall(r"(?m)^https://.*", text) == wanted and case.note in text, text
    assert ("failed" in text) == bool(case.fault), text
    return "search failed at the service" if case.fault else "right search"
