"""What a provider sends, and how long it may take."""

import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

from support.provider import Raw, delta, in_turn
from support.rig import PATHS, assistant, body_for, error
from support.tls import self_signed
from support.waiting import wait_until

from oversize.bench import MB, Refused, Trial, cap, configured
from oversize.jobs import LARGE_REPLIES, long_stream, posting, streaming, text, whole_reply

HELLO = {"choices": [{"message": assistant("Hello."), "finish_reason": "stop"}]}


def with_headers(make):
    return lambda bench, n: bench.post(body_for("messages"), Raw(body=HELLO, headers=make(n)))


def over_tls(bench):
    certificate, key = self_signed(bench.folder, by_address=True)
    bench.service.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    bench.service.context.load_cert_chain(certificate, key)
    bench.service.reply, bench.service.headers = HELLO, {"connection": "close"}
    bench.node.env["SSL_CERT_FILE"] = str(certificate)
    bench.start({"far": {"base_url": bench.service.url.replace("http", "https"), "api_key": "none"}})


def connecting(bench, seconds):
    bench.service.pause = seconds
    bench.post(body_for("messages", model="far/m"))


def impatient(timeout):
    return lambda bench: bench.start({"chat": bench.provider.settings(timeout=timeout)})


def silence(bench, seconds):
    bench.post(body_for("messages"), Raw(body=HELLO, delay=seconds))


def heartbeats(bench, seconds):
    beats = [b": ping\n\n", 0.1] * (seconds * 10)
    bench.post(body_for("messages", stream=True), Raw(chunks=[*beats, delta("stop", content="A"), "[DONE]"]))


def failures(bench, count):
    bench.provider.script = in_turn(*[error(500, "It broke.")] * count, Raw(body=HELLO))
    if (answer := bench.node.request(PATHS["chat"], body_for("chat"))).status != 200:
        raise Refused(answer.text)


def with_balance(bench):
    bench.start({"deepseek": {"base_url": bench.service.url, "api_key": "none"}})


def balance(size=0, pause=0):
    def run(bench, n):
        money = {"is_available": True, "balance_infos": [{"currency": "USD", "total_balance": "12.34"}]}
        bench.service.reply, bench.service.pause = json.dumps(money).encode().ljust(n * size), n * pause
        if "12.34" not in (printed := bench.command("balance", "deepseek", "--json")):
            raise Refused(printed)

    return run


def unmeasured(bench):
    """A process that ends takes its figures with it."""
    bench.start()
    bench.daemons.clear()


def stopping(bench, seconds):
    """The daemon is told to stop while an answer that takes so long is under way."""
    node = bench.node
    try:
        with ThreadPoolExecutor() as pool:
            bench.provider.requests.clear()
            answer = Raw(chunks=[delta(content="A"), seconds, delta("stop"), "[DONE]"])
            asked = pool.submit(bench.post, body_for("messages", stream=True), answer)
            wait_until(lambda: bench.provider.requests)
            began = time.monotonic()
            node.stop()
            assert time.monotonic() - began < 30, "the stop took longer than a service manager allows"
            asked.result()
    finally:
        cap(node.start().process.pid)


TRIALS = [
    Trial("A reply, or one event", "whole", posting(lambda n: whole_reply(n * MB)), 63, 65, "64 MB", True),
    Trial(
        "A reply, or one event",
        "event",
        posting(lambda n: streaming([delta(content=text(n * MB))])),
        63,
        65,
        "64 MB",
        grows=True,
    ),
    Trial("A stream", "bytes", posting(long_stream), 250, 260, "256 MB", grows=True),
    *(
        Trial("Deltas and calls in a reply", name, posting(make), size * 10, grows=True)
        for name, (make, size) in LARGE_REPLIES.items()
    ),
    Trial(
        "A reply's headers",
        "count",
        with_headers(lambda n: {f"x-{i}": "a" for i in range(n)}),
        120,
        129,
        "headers",
    ),
    Trial(
        "A reply's headers", "bytes", with_headers(lambda n: {"x-a": "a" * n}), 63 << 10, 65 << 10, "headers"
    ),
    Trial("Connecting", "seconds", connecting, 12, 17, "no answer in time", prepare=over_tls),
    Trial("Silence", "seconds", silence, 1, 3, "silent for 2 s", prepare=impatient(2)),
    Trial("Silence", "heartbeats", heartbeats, 3, 8, "heartbeats", prepare=impatient(0.6)),
    Trial(
        "Retries", "failures", failures, 2, 3, "It broke.", prepare=configured(retry={"first_delay": 0.01})
    ),
    Trial("A balance", "bytes", balance(size=1), MB, MB + 1, "1 MB", prepare=with_balance),
    Trial("A balance", "seconds", balance(pause=1), 8, 12, "10 s", prepare=with_balance),
    Trial("Stopping", "seconds", stopping, 20, 28, "stop", prepare=unmeasured),
]
