"""The `model` worker: one call through the router, with no tools. It reads attachments in its prompt."""

import asyncio
from typing import Any

import aiohttp

from waystation.federation.branches.texts import as_text
from waystation.federation.workers.job import Job, WorkerFailure, failed
from waystation.federation.workers.place import Place
from waystation.net.client import NETWORK_ERRORS, open_session


async def work(job: Job, place: Place) -> str:
    prompt = await asyncio.to_thread(_with_attachments, job, place)
    messages = [{"role": "system", "content": job.briefing()}, {"role": "user", "content": prompt}]
    reply = await ask_gateway(job, "/v1/chat/completions", {"model": job.worker.model, "messages": messages})
    choice = reply["choices"][0]
    text = choice["message"]["content"] or ""
    if choice["finish_reason"] == "length":
        raise WorkerFailure(
            "ANSWER_CUT_SHORT", "The budget or the model's output limit cut the answer short.", partial=text
        )
    return text


def _with_attachments(job: Job, place: Place) -> str:
    texts = ((path, as_text((place.directory / path).read_bytes())) for path in place.attached)
    shown = (f"The attached file {path}:\n{'(not text)' if text is None else text}" for path, text in texts)
    return "\n\n".join([job.prompt(), *shown])


async def ask_gateway(job: Job, path: str, body: object = None) -> Any:
    """With the task's key, as any other worker would."""
    headers = {"Authorization": f"Bearer {job.key}"}
    try:
        async with (
            open_session(
                job.url, None, base_url=job.url, headers=headers, timeout=aiohttp.ClientTimeout()
            ) as session,
            session.request("POST" if body else "GET", path, json=body) as response,
        ):
            answer = await response.json()
    except NETWORK_ERRORS as error:
        raise failed(str(error)) from error
    if "error" in answer:
        raise failed(str(answer["error"]))
    return answer
