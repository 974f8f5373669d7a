"""Reads the list of runs, and follows the store for changes."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from runner.api import runs, setup
from runner.model.run import Cost, Run, Summary

FIRST_DONE = 200  # older runs are read when the cursor gets to them
POLL_SECONDS = 2  # a worker that dies writes nothing, so somebody has to look
IDLE_POLL_SECONDS = 10
REST_SECONDS = 0.1  # between readings, however busy the store is
SETTLE_SECONDS = 0.25  # the first keys come before the watcher's start


class Listing(NamedTuple):
    shown: list[Summary]
    more: bool  # older runs were left out
    active: list[Summary]  # all that are live or need a person, whatever the filter
    spent: Cost
    place: runs.Place | None
    configured: bool

    @property
    def first(self) -> str | None:
        """The oldest run of the inbox, or else the one at the top."""
        return next((run.id for run in sorted(self.shown, key=lambda run: not run.reasons)), None)


@dataclass
class Feed:
    cwd: Path
    matching: str = ""
    done: int | None = FIRST_DONE
    spent: Cost = field(default_factory=Cost)

    @classmethod
    def around(cls, cwd: Path, run: Run | None) -> "Feed":
        """The runs of the repository that `run` belongs to, or else of the one at `cwd`."""
        here = runs.locate(cwd)
        elsewhere = run and Path(run.brief.repo) != (here and here.root) and Path(run.brief.repo).is_dir()
        return cls(Path(run.brief.repo) if run and elsewhere else cwd)

    def read(self, *, thorough: bool = False) -> Listing:
        """Only a `thorough` reading does what could be slow: winding up a dead worker, and adding up a long day."""
        place = runs.locate(self.cwd)
        repo = place.root if place else None
        shown = runs.summaries(repo, self.done, self.matching, recover=thorough)
        unfiltered = runs.summaries(repo, 0, recover=thorough) if self.matching else shown
        active = [run for run in unfiltered if run.state.open]
        more = sum(not run.state.open for run in shown) == self.done
        if thorough or len(shown) < FIRST_DONE:
            self.spent = runs.spent_today(repo)
        return Listing(shown, more, active, self.spent, place, not place or setup.is_configured(self.cwd))


async def changes(any_live: Callable[[], bool]) -> AsyncGenerator[None, None]:
    """Yields whenever the store may have changed."""
    changed, stop, loop = asyncio.Event(), Event(), asyncio.get_running_loop()

    def follow() -> None:
        from watchfiles import watch

        # With no watch to spare in the system, the poll still follows. The loop may close before the last change.
        with suppress(OSError, RuntimeError):
            for _ in watch(runs.signal_file(), watch_filter=None, debounce=100, step=40, stop_event=stop):
                loop.call_soon_threadsafe(changed.set)

    await asyncio.sleep(SETTLE_SECONDS)
    Thread(target=follow).start()
    try:
        while True:
            changed.clear()
            yield
            await asyncio.sleep(REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if any_live() else IDLE_POLL_SECONDS):
                    await changed.wait()
    finally:
        stop.set()
