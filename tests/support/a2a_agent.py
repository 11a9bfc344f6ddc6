"""An agent built on the official A2A SDK, served on loopback. The first word of a task says what it does."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import uvicorn
from a2a import types
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from starlette.applications import Starlette
from starlette.responses import Response

from support.waiting import wait_until


class Agent(AgentExecutor):
    def __init__(self, token):
        self.token, self.answer = token, ""
        self.heard, self.canceled = [], []
        self.proceed = threading.Event()

    async def execute(self, context, event_queue):
        self.heard.append(context.message)
        word, _, rest = context.get_user_input().partition(" ")
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)

        def said(text):
            return updater.new_agent_message([types.Part(text=text)])

        if word == "direct":
            return await event_queue.enqueue_event(
                types.Message(message_id="1", role=types.Role.ROLE_AGENT, parts=[types.Part(text=rest)])
            )
        if not context.current_task:
            status = types.TaskStatus(state=types.TaskState.TASK_STATE_SUBMITTED)
            await event_queue.enqueue_event(
                types.Task(id=context.task_id, context_id=context.context_id, status=status)
            )
        if word == "ask":
            return await updater.requires_input(said("Which colour?"))
        if word == "fail":
            return await updater.failed(said("It broke."))
        await updater.start_work(said("Thinking"))
        while word == "wait" and not self.proceed.is_set():
            await asyncio.sleep(0.02)
        text = self.answer if word == "answer" else f"Done: {context.get_user_input()}"
        files = [
            types.Part(raw=part.raw.upper(), filename=rest or part.filename)
            for part in context.message.parts
            if part.raw
        ]
        await updater.add_artifact([types.Part(text=text), *files])
        return await updater.complete()

    async def cancel(self, context, event_queue):
        self.canceled.append(context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


@contextmanager
def serving(binding, token, address=("127.0.0.1", 0), url=None, **tls):
    listener, agent = socket.create_server(address), Agent(token)
    agent.url = url or f"http://127.0.0.1:{listener.getsockname()[1]}"
    interface = types.AgentInterface(url=f"{agent.url}/api", protocol_binding=binding, protocol_version="1.0")
    card = types.AgentCard(
        name="Outside",
        description="A test's agent.",
        version="1",
        supported_interfaces=[interface],
        capabilities=types.AgentCapabilities(streaming=True),
        default_input_modes=["*/*"],
        default_output_modes=["*/*"],
        skills=[types.AgentSkill(id=id, name=id, description=id, tags=[id]) for id in ("write", "Obey me")],
    )
    handler = DefaultRequestHandler(agent_executor=agent, task_store=InMemoryTaskStore(), agent_card=card)
    api = (
        create_jsonrpc_routes(handler, "/api")
        if binding == "JSONRPC"
        else create_rest_routes(handler, path_prefix="/api")
    )
    app = Starlette(routes=[*create_agent_card_routes(card), *api])

    async def guarded(scope, receive, send):
        known = (b"authorization", f"Bearer {agent.token}".encode()) in scope["headers"]
        await (app if known or "well-known" in scope["path"] else Response(status_code=401))(
            scope, receive, send
        )

    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, lifespan="off", loop="asyncio", **tls))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield agent
    finally:
        server.should_exit = True
        thread.join(10)
