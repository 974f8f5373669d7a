"""A program to run, and how it ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from runner.process.deadline import Deadline

Party = Literal["agent", "gate"]

TIMED_OUT = 124


@dataclass(frozen=True)
class Job:
    argv: list[str]
    cwd: Path
    log: Path
    deadline: Deadline
    party: Party
    env: Mapping[str, str] = field(default_factory=dict)  # on top of the allow-listed environment
    stdin: str = ""
    on_stdout: Callable[[str], None] | None = None  # gets each line, unmasked and without its end, instead of the log
    read: Sequence[Path] = ()
    write: Sequence[Path] = ()  # beside `cwd`
    online: bool = False  # set-up downloads packages, even where gates have no network


@dataclass(frozen=True)
class Exit:
    code: int | None  # None: it could not start. After a timeout always TIMED_OUT, since some programs then exit 0
    timed_out: bool = False
    seconds: float = 0.0
    tail: str = ""  # the masked end of what went to the log
    problem: str = ""  # why it could not start
    blocked: bool = False  # its output suggests that it ran into the sandbox
