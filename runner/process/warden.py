"""Runs a command, and outlives everything that it starts: `warden.py STATUS_FD PROGRAM...`.

It does without bubblewrap what a process namespace does with it. The child is killed when the other end of STATUS_FD
closes, as it does when the worker dies. This script starts before each job, so it imports next to nothing.
"""

import _thread
import ctypes
import os
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(status_fd: int, argv: list[str]) -> None:
    if sys.platform == "linux":  # orphans then become our children, however they detached
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(status_fd, False)
    child = os.fork()
    if not child:
        os.setsid()
        _become(argv)
    _report(status_fd, "child-pid", child)
    _thread.start_new_thread(_kill_on_hang_up, (status_fd, child))
    while (ended := os.wait())[0] != child:
        pass
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    _end_orphans()
    code = os.waitstatus_to_exitcode(ended[1])
    _report(status_fd, "exit-code", code if code >= 0 else 128 - code)


def _become(argv: list[str]) -> None:
    for inherited in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):  # an ignored signal stays so across exec
        signal.signal(inherited, signal.SIG_DFL)
    os.execv(argv[0], argv)


def _report(status_fd: int, key: str, value: int) -> None:
    with suppress(OSError):
        os.write(status_fd, f'{{"{key}": {value}}}\n'.encode())


def _kill_on_hang_up(status_fd: int, child: int) -> None:
    with suppress(OSError):
        os.read(status_fd, 1)
    with suppress(OSError):
        os.kill(child, signal.SIGKILL)


def _end_orphans() -> None:
    """Each killed child leaves its own children to us, so this repeats until there is none."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0] or _kill_children():
            pass


def _kill_children() -> bool:
    killed = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):  # noqa: PTH208
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(pid, signal.SIGKILL)
                killed.append(pid)
    for pid in killed:
        os.waitpid(pid, 0)
    return bool(killed)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
