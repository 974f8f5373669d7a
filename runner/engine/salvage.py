"""Brings a run to rest when its work was cut short, keeping all that the agent wrote."""

import time
from contextlib import suppress
from pathlib import Path

from runner.engine import applying, journal
from runner.engine.faults import explain
from runner.engine.site import Site
from runner.engine.snapshots import snapshot
from runner.model.errors import AivpError
from runner.model.events import Event, WorkerEnded
from runner.model.run import Run
from runner.process.survivors import end_survivors


def wind_up(run: Run, problem: str = "") -> None:
    """`problem` is what stopped the worker, if it knows. The caller holds the run's lock."""
    folder = journal.store().folder(run.id)
    end_survivors(folder)
    if not run.state.live:
        with suppress(AivpError):  # the run stays readable; the next apply or undo says what is wrong
            applying.settle(Site(run))
        return
    worked_until = time.time() if problem else _last_sign_of_life(run, folder)
    kept: list[Event] = []
    if (writer := run.last_writer) and not writer.kept:
        try:
            kept.append(snapshot(Site(run), run, writer.number))
        except Exception as error:  # the run must come to rest all the same; `resume` tries the snapshot again
            problem = problem or explain(error)
            if (folder / "workspace").is_dir():
                problem += f" The agent's files are in {folder / 'workspace'}."
    journal.record(run.id, *kept, WorkerEnded(worked_until, problem))


def _last_sign_of_life(run: Run, folder: Path) -> float:
    logs = [folder / span.log for span in run.spans if span.log and span.ended is None]
    return max([run.updated, *(log.stat().st_mtime for log in logs if log.exists())])
