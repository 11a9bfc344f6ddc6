"""The `model` worker: one call through the router, with no tools and no files."""

import aiohttp

from waystation.federation.workers.job import Answer, Job, WorkerFailure, failed


async def work(job: Job) -> Answer:
    messages = [{"role": "system", "content": job.briefing()}, {"role": "user", "content": job.prompt()}]
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session,
            session.post(
                f"{job.url}/v1/chat/completions",
                headers={"Authorization": f"Bearer {job.key}"},
                json={"model": job.worker.model, "messages": messages},
            ) as response,
        ):
            body = await response.json()
    except aiohttp.ClientError as error:
        raise failed(str(error)) from error
    if "error" in body:
        raise failed(str(body["error"]))
    choice = body["choices"][0]
    text = choice["message"]["content"] or ""
    if choice["finish_reason"] == "length":
        raise WorkerFailure(
            "ANSWER_CUT_SHORT", "The budget or the model's output limit cut the answer short.", partial=text
        )
    return Answer(text)
