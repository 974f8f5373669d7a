"""Looking at a run's processes, and killing its worker."""

import signal

import psutil

from runner.api import runs
from runner.engine import custody


def kill_worker(run_id):
    custody.signal_worker(run_id, signal.SIGKILL)


def at_rest(shop, run_id):
    list(runs.follow(run_id))
    return shop.json("show", run_id)


def processes_in(run_id):
    folder = str(runs.folder(run_id))
    return [
        p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("AIVP_JOB", "").startswith(folder)
    ]
