"""Who has a run: takes it for a person's action, hands it to a worker, stops that worker, and notices its death."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from runner.engine import journal, locks
from runner.model.run import Run

WORKER = "runner.engine.worker"
GO = b"go"
GRACE_SECONDS = 10
UNSETTLED = "touching-checkout"  # a file in the run's folder, for as long as an apply or an undo is under way


@contextmanager
def taken(run: Run) -> Iterator[int]:
    """Hold a resting run's lock. Refused if anything else happens to the run first, so a double press acts once."""

    def still_fresh() -> None:
        journal.require_fresh(journal.store().load(run.id), run.version)

    with locks.held(journal.store().folder(run.id), while_waiting=still_fresh) as lock:
        still_fresh()
        yield lock


@contextmanager
def worker_waiting(run_id: str, lock: int) -> Iterator[None]:
    """Start a detached worker that shares the lock. It loads its modules now, and begins when the block ends."""
    store = journal.store()
    folder = store.folder(run_id)
    with (folder / "worker.log").open("ab") as log:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", WORKER, run_id, str(lock)],
            cwd=store.home,
            env={**os.environ, "AIVP_HOME": str(store.home)},
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
    assert worker.stdin
    try:
        (folder / "worker.pid").write_text(str(worker.pid))
        yield
        with suppress(BrokenPipeError):  # it was cancelled already, or killed
            worker.stdin.write(GO)
    except BaseException:
        worker.kill()
        raise
    finally:
        threading.Thread(target=worker.wait, daemon=True).start()
        worker.stdin.close()


def stop_worker(run_id: str) -> Run:
    """Ask the worker to end, and insist if it does not."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        signal_worker(run_id, number)
        if recover(run_id, GRACE_SECONDS):
            break
    return journal.store().load(run_id)


def is_in_motion(run: Run) -> bool:
    return run.state.live or (run.state.accepted and (journal.store().folder(run.id) / UNSETTLED).exists())


def recover(run_id: str, seconds: float = 0) -> bool:
    """Bring a run to rest if whoever was working on it is gone. False if they are still there."""
    with suppress(locks.Busy), locks.held(journal.store().folder(run_id), seconds):
        if is_in_motion(run := journal.store().load(run_id)):
            from runner.engine.salvage import wind_up

            wind_up(run)
        return True
    return False


def signal_worker(run_id: str, number: signal.Signals) -> None:
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        worker = psutil.Process(int((journal.store().folder(run_id) / "worker.pid").read_text()))
        if {WORKER, run_id} <= set(worker.cmdline()):  # the number may belong to another program by now
            worker.send_signal(number)
