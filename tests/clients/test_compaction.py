"""A long conversation is compacted, and the task goes on."""

import re

from support.plans import SUMMARY, act, is_compaction, plan
from support.provider import Raw, Reply

# Neither client knows these words, so the gateway has to translate them.
OVERFLOW = Raw(400, {"error": {"message": "This model's maximum context length is 100000 tokens."}})


def test_an_overflow_leads_to_compaction(client, node, provider):
    """The usage matters: on an error alone, Codex compacts only a conversation that has barely begun."""
    provider.script = plan(
        act(client.shell("echo first"), input_tokens=40_000),
        act(client.shell("echo second"), input_tokens=50_000),
        OVERFLOW,
        Reply("Finished."),
    )

    outcome = client.run(node, "Do a long task.")

    assert outcome.text == "Finished.", (outcome, provider.refusals)
    assert SUMMARY in provider.requests[-1].text


def test_reported_usage_leads_to_compaction_in_the_routes_window(client, node, provider):
    """Left to themselves, both clients would assume a window several times as large."""
    provider.script = plan(
        act(client.shell("echo first"), input_tokens=60_000, cached_tokens=55_000),
        act(client.shell("echo second"), input_tokens=94_000, cached_tokens=60_000),
        Reply("Finished."),
    )

    outcome = client.run(node, "Do a long task.")

    assert outcome.text == "Finished.", (outcome, provider.refusals)
    # Counting the cached tokens twice would have brought it forward by a turn.
    assert [is_compaction(request) for request in provider.requests] == [False, False, True, False]
    assert SUMMARY in provider.requests[-1].text


def test_a_task_that_can_never_fit_ends_with_an_error(client, node, provider):
    provider.script = plan(act(client.shell("echo first")), OVERFLOW)

    outcome = client.run(node, "Do a long task.")

    assert not outcome.ok and re.search("too long|context window", outcome.text), outcome
    assert len(provider.requests) < 12
