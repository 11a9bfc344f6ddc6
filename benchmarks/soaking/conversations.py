"""Long conversations that grow as an agent's do, and go back now and then. The router remembers them."""

import asyncio
import itertools
import json

from support.rig import DIALECTS, assistant, result, use, user
from support.secrets import Maker

from soaking.cases import FAULTS, Case, pick

FIRST_STEPS, MOST_STEPS = 16, 150  # of 2.5 KB each, so every request is over the 32 KB that are remembered
PAUSE = 3  # seconds between one conversation's turns
MOVES = {"go on": 80, "edit": 5, "rewind": 5, "fork": 5, "repeat": 5}


def step(chance):
    """What the user says, the path that the model reads, and the tool's result. ⟦⟧ and «» are for `Case`."""
    mark = chance.text(6, "abcdefgh")
    secret = f"token: «{chance.github_token()}»\n" if chance.random() < 0.2 else ""
    output = f'Line {mark} says "你好" 🚂 \\ and goes on.\n' * 40
    return f"⟦Read {mark}.⟧", f"⟦{mark}.txt⟧", f"⟦{output}{secret}⟧"


def items(dialect, number, said, path, output):
    id, arguments = f"call_{number}", json.dumps({"path": path})
    if dialect == "messages":
        return [user(said), assistant([use(id, "save", path=path)]), user([result(id, output)])]
    if dialect == "responses":
        call = {"type": "function_call", "call_id": id, "name": "save", "arguments": arguments}
        return [user(said), call, {"type": "function_call_output", "call_id": id, "output": output}]
    call = {"id": id, "type": "function", "function": {"name": "save", "arguments": arguments}}
    answer = {"role": "tool", "tool_call_id": id, "content": output}
    return [user(said), assistant(None) | {"tool_calls": [call]}, answer]


async def converse(soak, client, upstream):
    session = f"talk-{client}-{upstream}"
    chance = Maker(f"{soak.options.seed}-{session}")
    steps = [step(chance) for _ in range(FIRST_STEPS)]
    other = list(steps)  # a subagent's, with the same opening
    await asyncio.sleep(chance.uniform(0, PAUSE))
    for turn in itertools.takewhile(lambda _: soak.running, itertools.count()):
        match pick(chance, MOVES):
            case "go on":
                steps += [step(chance) for _ in range(chance.randint(1, 3))]
            case "edit":
                steps[chance.randrange(1, len(steps))] = step(chance)
            case "rewind":
                del steps[max(FIRST_STEPS, len(steps) - chance.randint(1, 6)) :]
            case "fork":
                steps, other = other, steps
        if len(steps) > MOST_STEPS:
            del steps[1:-FIRST_STEPS]
        case = Case(f"{session}-{turn}", client, upstream, session=session, fault=pick(chance, FAULTS))
        case.stream, case.calls_tool, case.secret = chance.random() < 0.7, True, chance.github_token()
        case.history = [item for n, each in enumerate(steps) for item in items(client, n, *each)]
        case.history_text = "".join(itertools.chain(*steps))
        await soak.send(case)
        soak.outcomes["turns of long conversations"] += 1
        case.history, case.history_text = [], None
        await asyncio.sleep(PAUSE)


def conversations(soak):
    return [converse(soak, client, upstream) for client in DIALECTS for upstream in DIALECTS]
