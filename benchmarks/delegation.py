"""What delegation and MCP add to the work itself, as medians of interleaved rounds.

Usage: python benchmarks/delegation.py [ROUNDS]
"""

import asyncio
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

from mcp import Client, StdioServerParameters

from waystation.demo.federation import pair
from waystation.demo.stage import Stage

WARM_UP = 10
TASK = {"targetNodeId": "host", "messageType": "task-assignment", "payload": {"task": "Say it back."}}


async def compare(title, rounds, alone, through):
    times = {alone: [], through: []}
    for _ in range(WARM_UP + rounds):
        for work, taken in times.items():
            start = time.perf_counter()
            await work()
            taken.append((time.perf_counter() - start) * 1000)
    floor, whole = (statistics.median(taken[WARM_UP:]) for taken in times.values())
    print(f"{title}: {whole:.1f} ms against {floor:.1f} ms alone, {whole - floor:.1f} ms added")


async def measure(stage, rounds):
    cat = shutil.which("cat")
    workers = {"cat": {"harness": "command", "command": [cat], "peers": ["*"]}}
    guest = stage.daemon
    pair(guest, stage.start_daemon("host", federation={"workers": workers}), "host")

    async def run_alone():
        subprocess.run([cat], input=b"Say it back.\n", capture_output=True, check=True)

    async def delegate():
        task = guest.call("tasks.wait", messageId=guest.call("federation.send", **TASK)["messageId"])
        assert "Say it back." in task["result"], task

    await compare("A task for `cat`, from send to result", rounds, run_alone, delegate)

    home = {"WAYSTATION_HOME": str(stage.folder / "gateway")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "waystation", "mcp"], env=home)
    async with Client(server) as client:

        async def operate():
            guest.call("federation.peers")

        async def use_tool():
            assert not (await client.call_tool("federation_peers", {})).is_error

        await compare("federation_peers over MCP", rounds, operate, use_tool)


if __name__ == "__main__":
    with ExitStack() as cleanup:
        asyncio.run(measure(Stage(cleanup, print), int(sys.argv[1]) if sys.argv[1:] else 100))
