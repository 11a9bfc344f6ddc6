"""The commands in a Markdown page, and the output that the page shows for them.

A `console` block is a transcript: each command follows `$ `, or `NAME$ ` on the machine NAME. A `sh` block
lists commands whose output is not shown. A `yaml` block goes into config.yaml on the next command's machine.
In shown output, a line of three dots stands for any lines.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
_COMMAND = re.compile(r"(?m)^(\w*)\$ ((?:.*\\\n)*.*)\n")
_NOT_COMMANDS = {"text", "json", "ini", "nginx"}
_SECRET = r"(?:ws1-|wsk_|wsa_|ghp_|ticket=)"
# What a later command may quote from an earlier one's output.
_ID = re.compile(rf"{_SECRET}[\w-]+(?:\.\.\.)?|(?<![0-9a-zA-Z.])[0-9a-f]{{7,}}(?:-[0-9a-f]{{4,}})*\b")
_VARIES = re.compile(
    rf"{_ID.pattern}"
    r"|\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d(?:\.\d+)?)?|(?<=replaced-)[\w-]+"  # dates and times
    r"|[\d.,]+ ?(?:ms|s|bytes|KB|MB)\b|(?<=process )\d+|(?<=pid )\d+"
    r"|\$\d+\.\d{3,}"  # some vendors' prices follow the clock
)


@dataclass
class Step:
    command: str
    machine: str = ""
    shown: str | None = None  # None where the page shows no output
    span: tuple[int, int] = (0, 0)  # of the command and its output, in the page
    settings: list[str] = field(default_factory=list)


def steps_in(page):
    """A page that ends with settings gets one more step, which loads them."""
    steps, settings = [], []
    for block in _BLOCK.finditer(page):
        language, text = block.groups()
        if language == "yaml":
            settings.append(text)
        elif language not in _NOT_COMMANDS:
            found = list(_READERS[language](text, block.start(2)))
            found[0].settings, settings = settings, []
            steps += found
    return [*steps, Step("waystation models", settings=settings)] if settings else steps


def _transcript(text, offset):
    commands = list(_COMMAND.finditer(text))
    assert commands and commands[0].start() == 0, f"a transcript must begin with a command: {text}"
    for command, end in zip(commands, [*(later.start() for later in commands[1:]), len(text)], strict=True):
        yield Step(
            command[2], command[1], text[command.end() : end], (offset + command.start(2), offset + end)
        )


def _listing(text, offset):
    return (Step(line) for line in text.splitlines() if line and not line.startswith("#"))


_READERS = {"console": _transcript, "sh": _listing, "powershell": _listing}


def agrees(shown, printed):
    """Whether they are the same, apart from spacing and from what changes between runs."""
    pattern = "".join("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in _steady(shown))
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in _steady(printed))))


def _steady(text):
    return [" ".join(line.split()) for line in _VARIES.sub("#", text).splitlines() if line.strip()]


def paired_ids(shown, printed):
    """Each id or token on the page, with the one that this run printed in its place."""
    ours, theirs = _ids_by_kind(shown), _ids_by_kind(printed)
    return {old: new for kind in ours for old, new in zip(ours[kind], theirs[kind], strict=False)}


def _ids_by_kind(text):
    kinds = defaultdict(list)
    for id in dict.fromkeys(_ID.findall(text)):
        kinds[id[:4] if re.match(_SECRET, id) else len(id)].append(id)
    return kinds


def with_ids(text, ids):
    return _ID.sub(lambda found: ids.get(found[0], found[0]), text)


def as_shown(printed):
    """Output as a page would show it, with tokens cut short."""
    lines = [line.rstrip() for line in printed.strip("\n").splitlines()]
    return re.sub(rf"({_SECRET}[\w-]{{6}})[\w-]+", r"\1...", "".join(f"{line}\n" for line in lines))
