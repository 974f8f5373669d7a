"""Reads the list of runs, and follows the store for changes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import NamedTuple

from runner.api import runs, setup
from runner.model.run import Cost, Summary

FIRST_DONE = 200  # older runs are read when the cursor gets to them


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

    def read(self) -> Listing:
        place = runs.locate(self.cwd)
        repo = place.root if place else None
        shown = runs.summaries(repo, self.done, self.matching)
        active = [run for run in (runs.summaries(repo, 0) if self.matching else shown) if run.reasons or run.state.live]
        more = sum(not (run.reasons or run.state.live) for run in shown) == self.done
        return Listing(shown, more, active, runs.spent_today(repo), place, not place or setup.is_configured(self.cwd))


def follow(on_change: Callable[[], object], stop: Event) -> None:
    """Blocks until `stop` is set. Where the system has no watch to spare, the screen's slow poll still follows."""
    from watchfiles import watch

    with suppress(OSError):
        for _ in watch(runs.signal_file(), watch_filter=None, debounce=100, step=40, stop_event=stop):
            on_change()
