"""Brings a run to rest when its work was cut short, keeping all that the agent wrote."""

from contextlib import suppress

from runner.engine import applying, journal
from runner.engine.site import Site
from runner.engine.snapshots import snapshot
from runner.model.errors import AivpError
from runner.model.events import Event, WorkerEnded
from runner.model.run import Run
from runner.policy.steps import last_writer
from runner.process.survivors import end_survivors


def wind_up(run: Run, ending: Event | None = None) -> None:
    """The caller holds the run's lock."""
    site = Site(run)
    end_survivors(site.folder)
    if not run.state.live:
        applying.settle(site)
        return
    ending = ending or WorkerEnded(_last_sign_of_life(site, run))
    kept: list[Event] = []
    if (writer := last_writer(run)) and not writer.kept:
        # If this fails, the files stay in the workspace, and `resume` tries again and reports why.
        with suppress(AivpError, OSError):
            kept.append(snapshot(site, run, writer.number))
    journal.record(run.id, *kept, ending)


def _last_sign_of_life(site: Site, run: Run) -> float:
    logs = [site.folder / span.log for span in run.spans if span.log and span.ended is None]
    return max([run.updated, *(log.stat().st_mtime for log in logs if log.exists())])
