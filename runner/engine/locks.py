"""File locks. A run's lock is held by whoever works on it, so a live run with a free lock has lost its worker.

This is `flock` itself, not a lock library: the lock is handed to a worker as an open file, and must be released only by
closing, never by an explicit unlock, which would release the worker's copy too.
"""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.model.errors import AivpError


class Busy(AivpError):
    pass


@contextmanager
def held(folder: Path, seconds: float = 30, while_waiting: Callable[[], object] = lambda: None) -> Iterator[int]:
    """Yields the lock's file descriptor."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / "lock").open("a")
    except OSError as error:
        raise AivpError(f"Cannot write to {folder}: {error.strerror}. Mend that, or set AIVP_HOME.") from error
    with file:
        deadline = time.monotonic() + seconds
        while not _take(file.fileno()):
            if time.monotonic() >= deadline:
                raise Busy("Another AIVP command is working on this. Try again when it has ended.")
            while_waiting()
            time.sleep(0.01)
        yield file.fileno()


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
