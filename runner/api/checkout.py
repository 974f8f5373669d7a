"""Puts a run's result into the user's checkout, and takes it out again."""

import asyncio
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from runner.api import runs
from runner.engine import custody, journal, locks
from runner.engine.site import Site
from runner.git import apply as merging
from runner.model.errors import AivpError
from runner.model.events import Applied
from runner.model.run import Run
from runner.model.verdict import GateStatus
from runner.policy import actions, evidence, steps


def apply(ref: str) -> list[str]:
    """Returns the paths that changed."""
    with _checkout(ref, "apply") as (run, site):
        assert run.commit
        merge = merging.prepare(site.repo, run.brief.base, run.commit)
        if merge.moved:
            _check_merged(site, run, merge.commit)
        touched = merging.apply(site.repo, merge, site.folder)
        journal.record(run.id, Applied(True))
        return touched


def undo(ref: str) -> list[str]:
    with _checkout(ref, "undo") as (run, site):
        touched = merging.undo(site.repo, site.folder)
        journal.record(run.id, Applied(False))
        return touched


@contextmanager
def _checkout(ref: str, action: str) -> Iterator[tuple[Run, Site]]:
    run = runs.get(ref)
    actions.require(run, action)
    site = Site(run)
    one_at_a_time = journal.store().home / "checkouts" / hashlib.sha256(run.brief.repo.encode()).hexdigest()[:16]
    with custody.taken(run), locks.held(one_at_a_time):
        yield run, site


def _check_merged(site: Site, run: Run, commit: str) -> None:
    """A gate that a person has already overridden does not block again."""
    site.launcher.probe()
    changed = [name for file in run.files for name in file.names]
    gates = asyncio.run(site.keeper.round(site.vault.take(commit), changed))
    overridden = {gate.name for gate in steps.with_status(run.gates, GateStatus.FAILED)}
    red = [
        g.name for g in steps.with_status(gates, GateStatus.FAILED, GateStatus.UNSTARTABLE) if g.name not in overridden
    ]
    if red:
        raise AivpError(
            f"The checkout has moved on since the run, and with the change merged in, {evidence.some(red)} fails. "
            f"Nothing was applied. See `aivp logs {run.id}`."
        )
