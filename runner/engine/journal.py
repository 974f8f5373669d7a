"""Records what happens to a run. Policy's check and the write are one transaction."""

import time

from runner.config.files import state_home
from runner.model.errors import AivpError
from runner.model.events import Created, Event, Started
from runner.model.run import Run, State
from runner.policy import ledger
from runner.store.runs import Store, Transaction, open_store


def store() -> Store:
    return open_store(state_home())


def create(run_id: str, event: Created) -> Run:
    with store().transaction() as transaction:
        run = ledger.opened(run_id, event, time.time())
        transaction.save(run, [event])
    return run


def record(run_id: str, *events: Event, seen: int | None = None) -> Run:
    """With `seen`, only if the run still has that version."""
    with store().transaction() as transaction:
        run = transaction.load(run_id)
        require_fresh(run, seen)
        return _enter(transaction, run, *events)


def require_fresh(run: Run, seen: int | None) -> None:
    if seen is not None and seen != run.version:
        raise AivpError(f"Run {run.id} has changed since you looked at it, and is now {run.state}. Look again.")


def claim_slot(run: Run) -> bool:
    """Start the run if it is its repository's oldest in the queue and a slot is free."""
    with store().transaction() as transaction:
        others = transaction.open_runs(run.brief.repo)
        first = next((other.id for other in others if other.state is State.QUEUED), None)
        if first != run.id or sum(other.state is State.RUNNING for other in others) >= run.plan.concurrent_runs:
            return False
        _enter(transaction, transaction.load(run.id), Started())
        return True


def _enter(transaction: Transaction, run: Run, *events: Event) -> Run:
    now = time.time()
    for event in events:
        ledger.enter(run, event, now)
    transaction.save(run, list(events))
    return run
