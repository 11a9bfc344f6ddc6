"""The first provider fails in each way, and the agent finishes its task or shows the right error."""

import os
import signal
import subprocess

import pytest
from support.plans import act, plan
from support.provider import CUT, MODEL, Raw, Reply, delta, in_turn
from support.waiting import wait_until


def error(status, message, code=None, **more):
    return Raw(status, {"error": {"message": message, "code": code}}, **more)


EMPTY_BALANCE = error(429, "Insufficient balance or no resource package. Please recharge.", "1113")
BEFORE_ANY_CONTENT = {
    "200 with an error body": error(200, "The engine crashed."),
    "200 with an error event": Raw(chunks=[b": working\n\n", {"error": {"message": "The engine crashed."}}]),
    "200 with nothing": Raw(chunks=[delta(role="assistant", content="")]),
    "a failure as the finish reason": Raw(chunks=[delta(finish="error"), "[DONE]"]),
    "a cut connection": Raw(chunks=[b": working\n\n", CUT]),
    "silence": Raw(chunks=[600]),
    "an empty balance as 429": EMPTY_BALANCE,
    "an empty balance as 500": error(500, "insufficient balance (1008)", "1008"),
    "a rate limit": error(429, "Rate limit reached.", headers={"Retry-After": "3600"}),
    "an overload": error(503, "Overloaded."),
    "a revoked key": error(401, "Invalid API key."),
}


def writes_a_file(client):
    return plan(act(client.write("done.txt", "done\n")), Reply("Finished."))


def with_fallback(providers, **sections):
    """A configuration that tries these providers in order, once each."""
    return {
        "providers": providers,
        "model_mapping": {"default": [f"{name}/{MODEL}" for name in providers]},
        "retry": {"max_attempts": 1},
        **sections,
    }


def test_a_task_finishes_on_the_fallback_however_the_others_fail(client, new_node, new_provider, provider):
    failing = {name: new_provider(in_turn(answer)) for name, answer in BEFORE_ANY_CONTENT.items()}
    providers = {f"failing{n}": each.settings(timeout=1) for n, each in enumerate(failing.values())}
    provider.script = writes_a_file(client)

    outcome = client.run(new_node(with_fallback(providers | {"sound": provider.settings()})), "Write it.")

    assert outcome.text == "Finished.", (outcome, provider.refusals)
    assert (client.work / "done.txt").read_text() == "done\n"
    assert [name for name, each in failing.items() if not each.requests] == []
    assert len(provider.requests) == 2


@pytest.mark.parametrize("ending", [CUT, {"error": {"message": "The engine crashed."}}], ids=["cut", "error"])
def test_half_an_answer_is_never_spliced_to_another(client, new_node, new_provider, provider, ending):
    task = writes_a_file(client)
    half = Raw(chunks=[delta(content="Half an ans"), 0.2, ending])
    first = new_provider(lambda request: half if len(first.requests) == 1 else task(request))
    provider.script = task

    providers = {"first": first.settings(), "second": provider.settings()}
    outcome = client.run(new_node(with_fallback(providers)), "Write it.")

    assert outcome.text == "Finished.", outcome
    assert (client.work / "done.txt").read_text() == "done\n"
    turns = [turn for request in first.requests + provider.requests for turn in request.turns]
    assert not any(turn.calls and "Half an ans" in turn.text for turn in turns)


def test_an_empty_balance_is_named_and_not_retried(client, node, provider):
    provider.script = in_turn(EMPTY_BALANCE)

    outcome = client.run(node, "Write it.")

    assert not outcome.ok and "balance" in outcome.text.lower(), outcome
    assert len(provider.requests) == 1


def test_keep_alive_events_outlast_the_clients_idle_limit(client, new_node, provider):
    """Only Codex lets a test shorten its limit this far. Claude Code has to take the pings calmly."""
    provider.script = in_turn(Raw(chunks=[5, delta(content="Worth the wait."), delta(finish="stop")]))
    node = new_node(provider.config() | {"server": {"keep_alive": 0.2}})
    impatient = ["-c", "model_providers.waystation.stream_idle_timeout_ms=3000"]

    outcome = client.run(node, "Take your time.", *(impatient if client.name == "codex" else []))

    assert outcome.text == "Worth the wait.", outcome
    assert len(provider.requests) == 1


def test_interrupting_the_agent_cancels_the_provider_call(client, node, provider):
    provider.script = in_turn(Raw(chunks=[600]))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)

    with client.started(node, client.headless("Take your time."), **streams) as process:
        wait_until(lambda: provider.requests, timeout=90)
        os.killpg(process.pid, signal.SIGINT)
        wait_until(lambda: provider.hang_ups)

    assert node.json("status")["running"], "Ctrl-C reached the shared daemon"
