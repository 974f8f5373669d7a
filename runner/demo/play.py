"""Plays the demo in a scratch folder, apart from the user's own state and configuration."""

import os
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from runner.api import decide, runs
from runner.demo import actor
from runner.demo.stage import Stage
from runner.model.errors import AivpError
from runner.process.probe import working_backend

PAUSE_SECONDS = 0.5


@contextmanager
def start_demo() -> Iterator[Path]:
    """Yields the shop's folder at once. The runs appear as they start, and end with the demo."""
    with tempfile.TemporaryDirectory(prefix="aivp-demo-", ignore_cleanup_errors=True) as name:
        scratch, over = Path(name).resolve(), threading.Event()
        stage = Stage(scratch / "shop", PAUSE_SECONDS, _can_confine())
        own = _variables(AIVP_HOME=str(scratch / "state"), AIVP_CONFIG=str(scratch / "user.toml"))
        with own, ThreadPoolExecutor() as pool:
            starting = pool.submit(_start_all, stage, over)
            try:
                yield stage.root
            finally:
                over.set()
                starting.exception()
                list(pool.map(_cancel, [run.id for run in runs.summaries(None, done=0) if run.state.live]))
            starting.result()


@contextmanager
def _variables(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def _start_all(stage: Stage, over: threading.Event) -> None:
    for play in actor.plays():
        if not over.is_set():
            stage.start(play)


def _can_confine() -> bool:
    """The demo's scripts are AIVP's own, so they may run where no sandbox works. The runs are labelled so."""
    with suppress(AivpError):
        return bool(working_backend("auto", network=True))
    return False


def _cancel(run_id: str) -> None:
    with suppress(AivpError):  # it has come to rest by itself
        decide.cancel(run_id)
