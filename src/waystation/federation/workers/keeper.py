"""A small process that starts workers' programs, and leaves none of their descendants behind.

Its standard input is a socket, on which the daemon passes four descriptors for each program: a line to
talk on, and the program's three streams. It forks a keeper for each, which is far quicker than starting an
interpreter. The keeper reads the order from the line, and answers with an error or an empty line, and
later with the exit status. When the program exits, or the line closes because the task was stopped or the
daemon died, the keeper ends the whole tree.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

assert sys.platform != "win32"  # `tree.py` has another way there

PR_SET_CHILD_SUBREAPER = 36


def serve(control: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended keepers need no waiting for
    while descriptors := socket.recv_fds(control, 1, 4)[1]:
        if os.fork() == 0:
            try:
                control.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                keep(socket.socket(fileno=descriptors[0]), *descriptors[1:])
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def keep(line: socket.socket, stdin: int, stdout: int, stderr: int) -> None:
    if sys.platform == "linux":
        # Orphans become our children, so a process cannot slip away by leaving its session.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    order = json.loads(line.makefile("rb").readline())
    try:
        program = subprocess.Popen(**order, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
    except (OSError, ValueError) as error:
        line.sendall(f"{error!r}\n".encode())
        return
    with suppress(OSError):  # even with the daemon gone, the tree has to be ended
        line.sendall(b"\n")
    threading.Thread(target=_watch, args=(line, program.pid)).start()
    while (ended := os.wait())[0] != program.pid:
        pass
    _kill(-program.pid)
    _end_orphans()
    line.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))


def _watch(line: socket.socket, program: int) -> None:
    with suppress(OSError):
        line.recv(1)
    _kill(-program)


def _end_orphans() -> None:
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    _kill(child)
                os.wait()


def _children() -> list[int]:
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it ended meanwhile
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(process.name))
    return children


def _kill(target: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    serve(socket.socket(fileno=0))
