"""Puts a run's result into the user's checkout, and takes it out again. Both return the paths that changed."""

from runner.api import runs
from runner.engine import applying


def apply(ref: str) -> list[str]:
    return applying.apply(runs.get(ref))


def undo(ref: str) -> list[str]:
    return applying.undo(runs.get(ref))
