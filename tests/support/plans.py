"""Scripts that play a thinking model through a whole task, and checks on what it was sent."""

from itertools import pairwise

from support.provider import Reply, in_turn

SUMMARY = "The story so far, in brief."


def act(*calls, **usage):
    return Reply(reasoning="Let me think about the next step.", calls=calls, **usage)


def is_compaction(request):
    last = [turn for turn in request.turns if turn.role != "system"][-1]
    return last.role == "user" and "summary" in last.text.lower() and SUMMARY not in last.text


def plan(*steps, summary=lambda request: SUMMARY):
    """Each step answers one turn of the task: a `Reply`, a `Raw`, or a function of the request."""
    next_step = in_turn(*steps)

    def script(request):
        if is_compaction(request):
            return Reply(f"<summary>{summary(request)}</summary>")
        if len(request.tools) < 2:  # a side request, such as for a title
            return Reply("A title")
        step = next_step(request)
        return step(request) if callable(step) else step

    return script


def tool_named(request, ending):
    """A tool's full name, whatever namespace the client put it in."""
    (name,) = (name for name in request.tools if name.endswith(ending))
    return name


def assert_each_extends_the_last(requests):
    """Otherwise a provider's prefix cache would stop hitting."""
    assert len(requests) > 1
    for before, after in pairwise(request.body for request in requests):
        history = "messages" if "messages" in before else "input"
        assert after[history][: len(before[history])] == before[history]
        assert after["tools"] == before["tools"]
