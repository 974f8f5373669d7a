"""Starts runs."""

import secrets
import shutil
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from runner.config import files
from runner.engine import custody, journal, locks
from runner.model.errors import AivpError
from runner.model.events import Created
from runner.model.plan import Brief, Order, Plan
from runner.model.run import Run


class Preview(Struct, frozen=True):
    brief: Brief
    plan: Plan


def preview(order: Order, cwd: Path) -> Preview:
    """What a run would be, without recording or spending anything. The task may still be empty."""
    from runner.engine.intake import take_in

    intake = take_in(order, cwd)
    return Preview(intake.brief, intake.plan)


def start(order: Order, cwd: Path) -> Run:
    """Queue a run with its own worker, and return at once."""
    if not (order.verify or order.task.strip("\ufeff \t\r\n")):
        raise AivpError("The task is empty. Say what should change.")
    run_id = _unused_id()
    folder = journal.store().folder(run_id)
    try:
        with locks.held(folder) as lock, custody.worker_waiting(run_id, lock):
            from runner.engine.intake import take_in
            from runner.engine.site import freeze

            intake = take_in(order, cwd)
            freeze(folder, intake.config, intake.sources)
            intake.repo.pin(run_id, "base", intake.brief.base)
            if intake.brief.subject:
                intake.repo.pin(run_id, "subject", intake.brief.subject)
            return journal.create(run_id, Created(intake.brief, intake.plan))
    except AivpError:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def read_task(file: BinaryIO, origin: str) -> str:
    return files.decode(file.read(files.MOST_BYTES + 1), origin)


def _unused_id() -> str:
    store, run_id = journal.store(), secrets.token_hex(4)
    return _unused_id() if store.exists(run_id) or store.folder(run_id).exists() else run_id
