"""Runs one program and leaves none of its descendants behind.

Usage: keeper.py LIFELINE PROGRAM [ARGUMENT...]

The daemon holds the other end of the pipe LIFELINE. When that closes, because the task was stopped or
the daemon died, or when the program exits, the whole tree is ended. This file is started for every
task, so it imports only modules that are built into the interpreter or load at once.
"""

# ruff: noqa: PTH123, PTH208

import _thread
import ctypes
import os
import sys

SIGKILL, SIGPIPE = 9, 13
PR_SET_CHILD_SUBREAPER = 36


def keep(lifeline: int, command: list[str]) -> int:
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":
        # Orphans become our children, so a process cannot slip away by leaving the group.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = os.posix_spawn(command[0], command, os.environ, setpgroup=0, setsigdef=[SIGPIPE])
    except OSError as error:
        print(f"The program could not be started: {error.strerror}", file=sys.stderr)
        return 126
    _thread.start_new_thread(_watch, (lifeline, program))
    while (ended := os.wait())[0] != program:
        pass
    _kill(-program)
    _end_orphans()
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


def _watch(lifeline: int, program: int) -> None:
    os.read(lifeline, 1)
    _kill(program)


def _end_orphans() -> None:
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    _kill(child)
                os.wait()
    except ChildProcessError:
        return


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except OSError:  # it ended meanwhile
            continue
        if parent == os.getpid():
            children.append(int(name))
    return children


def _kill(target: int) -> None:
    try:
        os.kill(target, SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


if __name__ == "__main__":
    os._exit(keep(int(sys.argv[1]), sys.argv[2:]))
