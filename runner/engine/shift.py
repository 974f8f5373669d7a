"""A worker's life: it waits for a slot, does the work, and leaves the run at rest whatever happens."""

import asyncio
import os
import shutil
import signal
import sys
from pathlib import Path

from runner.engine import custody, journal
from runner.engine.faults import explain
from runner.engine.perform import perform
from runner.engine.salvage import wind_up
from runner.model.run import Run, State

QUEUE_POLL_SECONDS = 0.2


def work_shift(run_id: str, lock: int) -> None:
    os.set_inheritable(lock, False)
    released = sys.stdin.buffer.read() == custody.GO  # or else the command that started this has died
    store = journal.store()
    if not store.exists(run_id):
        shutil.rmtree(store.folder(run_id), ignore_errors=True)
        return
    problem = ""
    try:
        if released:
            asyncio.run(_work(store.load(run_id)))
    except asyncio.CancelledError:
        pass
    except Exception as error:
        problem = explain(error)
    if (run := store.load(run_id)).state.live:
        wind_up(run, problem)


async def _work(run: Run) -> None:
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    while True:
        ahead = _ahead_of(run)
        if not ahead and journal.claim_slot(run):
            return await perform(run.id)
        if not any(map(custody.recover, ahead)):  # their workers may have died
            await asyncio.sleep(QUEUE_POLL_SECONDS)


def _ahead_of(run: Run) -> list[str]:
    """The runs that this one waits for. Asking takes no write lock, as a claim does."""
    others = journal.store().summaries(Path(run.brief.repo), is_open=True)
    queued = [other.id for other in others if other.state is State.QUEUED]
    if place := queued.index(run.id):
        return [queued[place - 1]]
    running = [other.id for other in others if other.state is State.RUNNING]
    return running if len(running) >= run.plan.concurrent_runs else []
