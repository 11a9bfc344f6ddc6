"""What the HTTP library costs by itself: a relay that copies bytes, and translates and records nothing."""

import asyncio
import sys

import aiohttp
import uvloop
from aiohttp import web


async def main(port: int, provider: str) -> None:
    async def relay(request: web.BaseRequest) -> web.StreamResponse:
        body = await request.content.read()
        async with session.post(provider + request.path, data=body) as answer:
            if answer.content_length is not None:
                return web.Response(body=await answer.read(), content_type=answer.content_type)
            response = web.StreamResponse(headers={"content-type": answer.content_type})
            await response.prepare(request)
            async for data in answer.content.iter_any():
                await response.write(data)
            return response

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        server = web.Server(relay, access_log=None, handler_cancellation=True)
        listener = await asyncio.get_running_loop().create_server(server, "127.0.0.1", port, backlog=512)
        await listener.serve_forever()


uvloop.run(main(int(sys.argv[1]), sys.argv[2]))
