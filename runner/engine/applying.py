"""Applies and undoes a run, and keeps its record true to the checkout even when that is killed midway."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from runner.engine import custody, journal
from runner.engine.site import Site
from runner.git import apply as merging
from runner.model.errors import AivpError
from runner.model.events import Applied
from runner.model.run import Run
from runner.model.verdict import RED, GateStatus, with_status
from runner.model.words import listed
from runner.policy import actions


def apply(run: Run) -> list[str]:
    with _touching_checkout(run, "apply") as site:
        assert run.commit
        merge = merging.prepare(site.repo, _already_there(site, run) or run.brief.base, run.commit)
        if merge.tree == merge.onto:
            raise AivpError("There is nothing to apply: the checkout has this change already.")
        if merge.moved:
            _check_merged(site, run, merge.commit)
        return merging.apply(site.repo, merge, site.folder)


def undo(run: Run) -> list[str]:
    with _touching_checkout(run, "undo") as site:
        return merging.undo(site.repo, site.folder)


def settle(site: Site) -> None:
    """Roll back what was cut short, and record how the checkout stands. The caller holds the run's lock."""
    merging.recover(site.repo, site.folder)
    if (applied := merging.is_applied(site.folder)) != journal.store().load(site.run_id).applied:
        journal.record(site.run_id, Applied(applied))
    (site.folder / custody.UNSETTLED).unlink()


@contextmanager
def _touching_checkout(run: Run, action: str) -> Iterator[Site]:
    actions.require(run, action)
    site = Site(run)
    site.repo.resolve()  # a checkout that is gone is refused before anything is begun
    with custody.taken(run):
        (site.folder / custody.UNSETTLED).touch()
        try:
            yield site
        finally:
            settle(site)


def _already_there(site: Site, run: Run) -> str | None:
    """The verified change, if it is the checkout's own. Then only the fixes are news."""
    subject = run.brief.subject
    if subject is None or (run.approval and run.approval.only):
        return None
    with suppress(AivpError):
        if site.repo.taken_along(subject) or site.repo.resolve_range(f"{subject}..HEAD")[0] == subject:
            return subject
    return None


def _check_merged(site: Site, run: Run, commit: str) -> None:
    """A gate that a person has already overridden does not block again."""
    site.launcher.probe()
    gates = asyncio.run(site.run_gates(site.vault.take(commit), run.files, "merged"))
    overridden = {gate.name for gate in with_status(run.gates, GateStatus.FAILED)}
    red = with_status(gates, *RED)
    if names := [gate.name for gate in red if gate.name not in overridden]:
        raise AivpError(
            f"The checkout has moved on since the run, and with the change merged in, {listed(names)} fails. "
            f"Nothing was applied. See `aivp logs {run.id}`."
        )
