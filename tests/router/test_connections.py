"""HTTP to providers: framing, reuse, TLS and proxies, against servers that write the bytes themselves."""

import asyncio
import base64
import json
import re
import ssl

import pytest
from support.rig import PATHS, body_for
from support.tls import self_signed

BODY = json.dumps({"choices": [{"message": {"content": "Hello."}, "finish_reason": "stop"}]}).encode()
OK = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"
SIZED = OK + b"content-length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKED = OK + b"transfer-encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY)


async def serve(answer, hang_up=False, tls=None):
    """Returns the port, and the list of connections that were opened."""
    opened = []

    async def handle(reader, writer):
        opened.append(writer)
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            writer.write(answer)
            if hang_up:
                return writer.close()
        return None

    server = await asyncio.start_server(handle, "127.0.0.1", 0, ssl=tls)
    return server.sockets[0].getsockname()[1], opened


async def ask(new_node, base_url, times=1, env=None, **entry):
    provider = {"base_url": base_url, "max_retries": 0, **entry}
    node = new_node({"providers": {"p": provider}, "model_mapping": {"default": "p/m"}}, env)
    await asyncio.to_thread(node.start)
    return [await asyncio.to_thread(node.request, PATHS["chat"], body_for("chat")) for _ in range(times)]


@pytest.mark.parametrize(
    ("answer", "hang_up", "connections"),
    [
        (SIZED, False, 1),
        (CHUNKED, False, 1),
        (b"HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n" + SIZED, False, 1),
        (OK + b"\r\n" + BODY, True, 3),
        (SIZED.replace(b"OK\r\n", b"OK\r\nconnection: close\r\n"), False, 3),
    ],
)
async def test_every_framing_is_read_and_connections_are_reused(new_node, answer, hang_up, connections):
    port, opened = await serve(answer, hang_up)
    answers = await ask(new_node, f"http://127.0.0.1:{port}/v1", times=3)
    assert all("Hello." in answer.text for answer in answers) and len(opened) == connections


@pytest.mark.parametrize("answer", [SIZED[:-5], CHUNKED[:-5], b"SSH-2.0\r\n", b""])
async def test_a_response_that_is_cut_or_is_not_http_fails(new_node, answer):
    port, _ = await serve(answer, hang_up=True)
    assert (await ask(new_node, f"http://127.0.0.1:{port}/v1"))[0].status == 502


async def test_a_redirect_is_not_followed(new_node, provider):
    port, _ = await serve(
        f"HTTP/1.1 307 Moved\r\nlocation: {provider.url}/chat/completions\r\n\r\n".encode(), True
    )
    assert "redirect" in (await ask(new_node, f"http://127.0.0.1:{port}/v1"))[0].text
    assert not provider.requests


@pytest.fixture
async def secure(tmp_path):
    """A provider's port, and the environment in which its certificate is trusted."""
    cert, key = self_signed(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    return (await serve(SIZED, tls=context))[0], {"SSL_CERT_FILE": str(cert)}


async def test_tls_checks_the_certificate_and_the_name(new_node, secure):
    port, trusting = secure
    assert (await ask(new_node, f"https://localhost:{port}/v1", env=trusting))[0].status == 200
    assert "certificate" in (await ask(new_node, f"https://localhost:{port}/v1"))[0].text
    assert "certificate" in (await ask(new_node, f"https://127.0.0.1:{port}/v1", env=trusting))[0].text


async def test_tls_goes_through_a_proxys_tunnel(new_node, secure):
    port, trusting = secure
    heads = []

    async def pipe(reader, writer):
        while data := await reader.read(65_536):
            writer.write(data)

    async def tunnel(reader, writer):
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    proxy_port = (await asyncio.start_server(tunnel, "127.0.0.1", 0)).sockets[0].getsockname()[1]
    proxy = f"http://ana:word@127.0.0.1:{proxy_port}"
    answers = await ask(new_node, f"https://localhost:{port}/v1", 2, trusting, proxy=proxy, api_key="k-1")
    assert [answer.status for answer in answers] == [200, 200]
    (head,) = heads
    assert head.startswith(b"CONNECT localhost:%d " % port) and base64.b64encode(b"ana:word") in head
    assert b"k-1" not in head


@pytest.mark.parametrize("pause", [0, 0.2])
async def test_a_bad_chunk_in_a_stream_ends_it_after_what_came_before(new_node, pause):
    event = b'data: {"choices":[{"index":0,"delta":{"content":"Hello."}}]}\n\n'
    head = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
    opened = []

    async def handle(reader, writer):
        opened.append(writer)  # it stays open, so only the chunk can end the stream
        await reader.readuntil(b"\r\n\r\n")
        for data in (head, b"%x\r\n%b\r\n" % (len(event), event), b"zz\r\n"):
            writer.write(data)
            await asyncio.sleep(0.2 if data is head else pause)

    server = await asyncio.start_server(handle, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    node = new_node(
        {"providers": {"p": {"base_url": url, "max_retries": 0}}, "model_mapping": {"default": "p/m"}}
    )
    await asyncio.to_thread(node.start)
    answer = await asyncio.to_thread(node.request, PATHS["chat"], body_for("chat", stream=True))
    assert answer.text.index("Hello.") < answer.text.index("The connection broke")
