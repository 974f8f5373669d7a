import asyncio
import os
import subprocess
import sys
from functools import cache

import pytest

from runner.model.errors import AivpError
from runner.process.probe import working_backend
from tests.process.machine import Machine
from tests.support.waiting import wait_for


@cache
def fault(mode):
    try:
        working_backend(mode, network=True)
    except AivpError as error:
        return str(error)
    return None


def machine_for(tmp_path, mode):
    if fault(mode):
        pytest.skip(fault(mode))
    return Machine(tmp_path, mode)


@pytest.fixture
def machine(tmp_path):
    return machine_for(tmp_path, "auto")


@pytest.fixture(params=["bubblewrap", "nono"])
def confined(request, tmp_path):
    return machine_for(tmp_path, request.param)


@pytest.fixture(params=["bubblewrap", "nono", "off"])
def any_mode(request, tmp_path):
    return machine_for(tmp_path, request.param)


@pytest.fixture
def until():
    return lambda condition: asyncio.to_thread(wait_for, condition)


@pytest.fixture
def start_worker(request):
    """Start a worker. With `uid`, it runs as that user in a namespace, where the test's files are its own."""
    workers = []

    def start(machine, argv, party="agent", uid=None, **options):
        as_user = []
        if uid is not None and uid != os.getuid():
            if fault("bubblewrap"):
                pytest.skip("changing the user needs bubblewrap")
            as_user = f"bwrap --unshare-user --uid {uid} --gid {uid} --dev-bind / / --die-with-parent".split()
            as_user += ["--cap-add", "ALL"] if uid == 0 else ["--cap-drop", "ALL"]
        command = [sys.executable, "-m", "tests.process.worker", machine.root, machine.mode, party, *argv]
        workers.append(subprocess.Popen([*as_user, *command], cwd=request.config.rootpath, **options))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
