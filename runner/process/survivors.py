"""Finds and ends the processes of jobs whose supervisor is gone, by a mark in their environment."""

import os
import time
from contextlib import suppress
from pathlib import Path

MARK = "AIVP_JOB"

_PATIENCE = 10
# One look proves nothing: a job that is just starting shows no mark yet, and may fork and die during the look.
_QUIET_LOOKS = 6


def new_mark(folder: Path) -> str:
    """A value for MARK that names the run and one job. Unlike a process id, it never comes to mean a stranger."""
    return f"{_run_mark(folder)}{os.urandom(8).hex()}"


def end_survivors(folder: Path) -> None:
    """End whatever is left of the jobs of the run in this folder."""
    end_marked(_run_mark(folder))


def end_marked(mark: str) -> None:
    import psutil

    give_up = time.monotonic() + _PATIENCE
    ending: set[psutil.Process] = set()
    quiet = 0
    while quiet < _QUIET_LOOKS and time.monotonic() < give_up:
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get(MARK, "").startswith(mark):
                    ending |= {process, *process.children(recursive=True)}  # a child may have shed its environment
        alive = set()
        for process in ending:
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    process.kill()
                    alive.add(process)
        ending, quiet = alive, 0 if alive else quiet + 1
        time.sleep(0.005)


def _run_mark(folder: Path) -> str:
    return f"{folder.resolve()}//"
