"""Records a run's spans as they begin and end, and stops its clock while time is free."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.engine import journal
from runner.model.events import Clocked, Slept, SpanBegan, SpanEnded
from runner.model.run import Run, Span, SpanKind
from runner.secrets.masking import Masker

_SHORTEST_SLEEP = 2  # seconds


class Timeline:
    def __init__(self, run: Run, folder: Path, masker: Masker) -> None:
        self._run_id, self._folder, self._masker = run.id, folder, masker
        self._numbers = itertools.count(len(run.spans) + 1)
        self._pauses = 0
        self.subject = ""  # what the gates now run on, such as "base"
        self._has_clock = run.state.live  # gates that run for `apply` are not on it
        self._slept = _wall_clock_lead()

    def begin(self, kind: SpanKind, title: str, command: str) -> tuple[str, Path]:
        """Returns the span's id and its log."""
        span_id = f"{kind}-{next(self._numbers)}"
        log, mask = f"logs/{span_id}.log", self._masker.mask
        (self._folder / "logs").mkdir(exist_ok=True)
        title = f"{title} ({self.subject})" if kind == "gate" else title
        span = Span(span_id, kind, mask(title), time.time(), log=log, command=mask(command))
        journal.record(self._run_id, SpanBegan(span))
        return span_id, self._folder / log

    def end(self, span_id: str, ok: bool | None, detail: str = "") -> None:
        journal.record(self._run_id, SpanEnded(span_id, ok, self._masker.mask(detail)))

    def mark(self, title: str, ok: bool, detail: str, command: str) -> None:
        """A decision of the guard, which has no length and no log."""
        now, mask = time.time(), self._masker.mask
        span = Span(
            f"guard-{next(self._numbers)}", "guard", mask(title), now, now, ok, mask(detail), None, mask(command)
        )
        journal.record(self._run_id, SpanBegan(span))

    @contextmanager
    def free_time(self) -> Iterator[None]:
        self._pause(+1)
        try:
            yield
        finally:
            self._pause(-1)

    def discount_sleep(self) -> None:
        """Take the time for which the machine was suspended off the run's clock."""
        if self._has_clock and (seconds := _wall_clock_lead() - self._slept) > _SHORTEST_SLEEP:
            self._slept += seconds
            journal.record(self._run_id, Slept(seconds))

    def _pause(self, step: int) -> None:
        self.discount_sleep()
        was_running = self._pauses == 0
        self._pauses += step
        if self._has_clock and was_running != (self._pauses == 0):
            journal.record(self._run_id, Clocked(running=not was_running))


def _wall_clock_lead() -> float:
    """It grows while the machine sleeps, since the monotonic clock then stands still."""
    return time.time() - time.monotonic()
