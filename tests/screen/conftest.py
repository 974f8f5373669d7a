import time
from contextlib import ExitStack

import pytest

from runner.api import decide, runs
from runner.engine import locks
from tests.screen import stored
from tests.support.repos import make_repo


@pytest.fixture(autouse=True)
def no_run_outlives_its_test(private_home):
    yield
    for summary in runs.summaries(None, 0):
        if summary.state.live:
            decide.cancel(summary.id)


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    """A shop whose store holds one recorded run for each card, at a moment that stands still."""
    repo = make_repo(tmp_path / "shop", {"aivp.toml": ""})
    monkeypatch.setattr(time, "time", lambda: stored.NOW)
    monkeypatch.setattr(runs, "spent_today", lambda repo: stored.TODAY)
    played = [story(repo).run for story in stored.STORIES]
    with ExitStack() as workers:
        for run in played:
            if run.state.live:
                workers.enter_context(locks.held(runs.folder(run.id)))
        stored.store(*played)
        yield repo
        stored.store(*(stored.cancelled(run) for run in played if run.state.live))
