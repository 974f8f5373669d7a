"""Frees the disk that decided runs hold."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from runner.api import runs
from runner.engine import custody, journal
from runner.model.errors import AivpError
from runner.model.events import Collected
from runner.model.run import State

# A cancelled run can still be resumed or approved, so it is not decided.
_DECIDED = (State.AUTO_FINISHED, State.APPROVED, State.REJECTED)
_BULK = ("workspace", "gates", "seats", "scratch", "view", "logs", "vault.git")


class Collectable(Struct, frozen=True):
    id: str
    title: str
    state: State
    bytes: int


def collectable(repo: Path | None, days: float = 0) -> list[Collectable]:
    before = time.time() - days * 86_400
    on_disk = {folder.name for folder in (journal.store().home / "runs").glob("*")}
    old = [r for r in runs.summaries(repo) if r.state in _DECIDED and r.updated <= before and r.id in on_disk]
    return [Collectable(run.id, run.title, run.state, sum(map(_size, bulk))) for run in old if (bulk := _bulk(run.id))]


def collect(run_id: str) -> bool:
    """False if the run is undecided or in use."""
    from runner.git import disk
    from runner.git.repository import Repository

    run = runs.get(run_id)
    if run.state not in _DECIDED:
        return False
    with suppress(AivpError), custody.taken(run):
        runs.diff(run)  # saves the patch, which outlives the rest
        journal.record(run.id, Collected())
        for folder in _bulk(run.id):
            disk.remove(folder)
        with suppress(AivpError):  # the repository may be gone
            Repository.find(Path(run.brief.repo)).unpin(run.id)
        return True
    return False


def _bulk(run_id: str) -> list[Path]:
    folder = runs.folder(run_id)
    return [folder / name for name in os.listdir(folder) if name in _BULK]  # noqa: PTH208 - many times quicker


def _size(folder: Path) -> int:
    return sum(os.lstat(f"{root}/{name}").st_blocks * 512 for root, _, names in os.walk(folder) for name in names)
