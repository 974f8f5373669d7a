"""The project that a command is judged in."""

from collections.abc import Sequence
from typing import NamedTuple


class Project(NamedTuple):
    root: str
    block: Sequence[str] = ()
    paid: Sequence[str] = ()
    in_run: bool = False
