"""A web search, from the client's query to the service's reply."""

import json

from support.search import SAMPLES, SNIPPET

from oversize.bench import MB, Refused, Trial


def with_search(bench):
    bench.start(search={"service": "searxng", "base_url": bench.service.url})


def search(bench, queries=("otters",), wanted=SNIPPET, times=1, **filters):
    """The model is told of a failed search, so the answer must hold `wanted` so many times."""
    body = {"model": "chat", "commands": {"search_query": [{"q": query} for query in queries]}}
    output = bench.post(body | {"settings": {"filters": filters}}, path="/v1/alpha/search").json()["output"]
    if output.count(wanted) < times:
        raise Refused(f"{output.count(wanted)} of {times}: {output[-500:]}")


def domains(bench, count, length=2000):
    search(bench, blocked_domains=[f"{number}.example/".ljust(length, "a") for number in range(count)])


def reply(bench, size):
    results = SAMPLES["searxng"]["results"] * (size // 200)
    bench.service.reply = json.dumps({"results": results}).encode().ljust(size)
    search(bench)


def slow(bench, seconds):
    bench.service.pause = seconds
    search(bench)


def pages(bench, count, length=10):
    results = [{"url": f"https://{number}.example", "content": "x" * length} for number in range(count)]
    bench.service.reply = {"results": results}
    search(bench, wanted="x" * length, times=count)


TRIALS = [
    Trial(*row, prepare=with_search)
    for row in (
        ("A search's query", "length", lambda bench, n: search(bench, ["a" * n]), 10_000, 10_001, "10,000"),
        ("A search's query", "count", lambda bench, n: search(bench, "a" * n, times=n), 4, 5, "first 4"),
        ("A search's domain filters", "count", domains, 1000, 1001, "<= 1000", True),
        ("A search's domain filters", "length", lambda bench, n: domains(bench, 1, n), 2000, 2001, "<= 2000"),
        ("A search service's reply", "bytes", reply, 4 * MB, 4 * MB + 1, "4 MB", True),
        ("A search service's reply", "seconds", slow, 17, 22, "failed"),
        ("Search results", "pages", pages, 8, 9, "8 of 9"),
        ("Search results", "snippet", lambda bench, n: pages(bench, 1, n), 700, 701, "0 of 1"),
    )
]
