"""Runs one shell command, confined, as a row of the timeline."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from runner.process.deadline import Deadline
from runner.process.job import Exit, Job, Party
from runner.process.launcher import Launcher

Kind = Literal["setup", "gate", "repro"]


class Watcher(Protocol):
    """Whoever records the timeline and keeps the run's clock."""

    def begin(self, kind: Kind, title: str, command: str) -> tuple[str, Path]:
        """Open a span. Returns its id and a new log."""

    def end(self, span_id: str, ok: bool, detail: str) -> None: ...

    def free_time(self) -> AbstractContextManager[object]:
        """Stop the run's clock."""


@dataclass
class Step:
    """A command whose span is open. Its caller says how it went."""

    launcher: Launcher
    kind: Kind
    log: Path
    ok: bool = False
    detail: str = "stopped"

    async def run(
        self,
        command: str,
        cwd: Path,
        seconds: float,
        party: Party = "gate",
        env: Mapping[str, str] | None = None,
        write: Sequence[Path] = (),
    ) -> Exit:
        argv, online = [*_shell(self.kind), "-c", command], self.kind == "setup"
        job = Job(argv, cwd, self.log, Deadline(seconds), party, env=env or {}, write=write, online=online)
        return await self.launcher.run(job)


@dataclass(frozen=True)
class Shell:
    launcher: Launcher
    watcher: Watcher

    @contextmanager
    def step(self, kind: Kind, title: str, command: str) -> Iterator[Step]:
        span, log = self.watcher.begin(kind, title, command)
        step = Step(self.launcher, kind, log)
        try:
            yield step
        finally:
            self.watcher.end(span, step.ok, step.detail)


def _shell(kind: Kind) -> list[str]:
    if not (bash := shutil.which("bash")):
        return ["/bin/sh"]
    # Without pipefail `pytest | tee log` always passes. A repro's `program | grep -q text` relies on its absence.
    return [bash, "--norc"] if kind == "repro" else [bash, "--norc", "-o", "pipefail"]
