import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from runner.process.deadline import Deadline
from runner.process.job import TIMED_OUT
from runner.process.survivors import MARK, end_survivors, new_mark
from tests.process.machine import DETACH
from tests.support.waiting import wait_for

DETACH_AND_STAY = [sys.executable, "-c", DETACH + "time.sleep(600)"]


@pytest.fixture
def bystander(tmp_path):
    """A process of the run whose folder's name begins like ours."""
    with subprocess.Popen(["sleep", "600"], env=os.environ | {MARK: new_mark(tmp_path / "state/runs/10")}) as process:
        yield process
        process.kill()


class Fuse(Deadline):
    """Runs out when a file appears."""

    def __init__(self, path):
        self.path = path

    def left(self):
        return 0 if self.path.exists() else 0.01


async def test_a_cancel_ends_a_detached_child_and_no_other_process(any_mode, bystander, until):
    launcher = any_mode.launcher()
    sibling = asyncio.create_task(launcher.run(any_mode.job("until [ -e go ]; do sleep 0.02; done")))
    running = asyncio.create_task(launcher.run(any_mode.job(DETACH_AND_STAY)))
    await until((any_mode.workspace / "detached").exists)
    assert any_mode.detached_lives()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert not any_mode.detached_lives()
    (any_mode.workspace / "go").touch()
    assert (await sibling).code == 0
    assert bystander.poll() is None


@pytest.mark.parametrize("turns", [1, 2, 4, 8])
async def test_a_cancel_during_the_start_leaves_nothing(any_mode, turns):
    running = asyncio.create_task(any_mode.run(["sleep", "600"]))
    for _ in range(turns):
        await asyncio.sleep(0)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(any_mode.workspace)]


async def test_a_normal_exit_ends_what_was_left_behind(any_mode):
    ended = await any_mode.run([sys.executable, "-c", DETACH + "exit(3)"])
    assert (ended.code, ended.timed_out) == (3, False)
    assert not any_mode.detached_lives()


async def test_on_a_timeout_a_program_may_print_its_result_but_has_not_succeeded(any_mode):
    script = DETACH + "try:\n    open('ready', 'w'); time.sleep(600)\nexcept KeyboardInterrupt:\n    print('result')"
    lines = []
    ended = await any_mode.run(
        [sys.executable, "-c", script], deadline=Fuse(any_mode.workspace / "ready"), on_stdout=lines.append
    )
    assert (ended.code, ended.timed_out, lines) == (TIMED_OUT, True, ["result"])
    assert not any_mode.detached_lives()


async def test_a_program_that_ignores_the_interrupt_is_killed(any_mode, monkeypatch):
    monkeypatch.setattr("runner.process.child._LAST_WORDS_SECONDS", 0.05)
    ended = await any_mode.run("trap '' INT TERM; : > ready; sleep 600", deadline=Fuse(any_mode.workspace / "ready"))
    assert ended.timed_out


def test_children_die_with_a_killed_worker(any_mode, start_worker):
    worker = start_worker(any_mode, DETACH_AND_STAY)
    wait_for((any_mode.workspace / "detached").exists)
    worker.kill()
    assert wait_for(lambda: not any_mode.detached_lives())


def test_survivors_of_a_killed_supervisor_are_found(any_mode, start_worker, bystander):
    hold = "import fcntl, time; fcntl.flock(f := open('held', 'w'), 2); open('ready', 'w'); time.sleep(600)"
    worker = start_worker(any_mode, [sys.executable, "-c", hold])
    wait_for((any_mode.workspace / "ready").exists)
    [supervisor] = psutil.Process(worker.pid).children()
    psutil.Process(worker.pid).suspend()
    supervisor.kill()
    worker.kill()
    end_survivors(any_mode.folder)
    assert wait_for(lambda: not any_mode.detached_lives())
    assert bystander.poll() is None


def test_a_survivor_that_the_first_look_misses_is_found(machine, monkeypatch):
    looks = [list]
    plain = psutil.process_iter
    monkeypatch.setattr(psutil, "process_iter", lambda: (looks.pop() if looks else plain)())
    with subprocess.Popen(["sleep", "20"], env={**os.environ, MARK: new_mark(machine.folder)}) as late:
        end_survivors(machine.folder)
    assert late.returncode == -signal.SIGKILL


async def test_a_child_inherits_no_descriptor(any_mode, tmp_path):
    script = "import os; print([fd for fd in range(3, 256) if os.path.exists(f'/dev/fd/{fd}')])"
    with (tmp_path / "lock").open("w") as lock:
        os.set_inheritable(lock.fileno(), True)
        assert (await any_mode.run([sys.executable, "-c", script])).tail == "[]\n"


def test_a_paused_deadline_stands_still_until_the_last_pause_ends(monkeypatch):
    now = 0
    monkeypatch.setattr("runner.process.deadline.time.monotonic", lambda: now)
    deadline = Deadline(10)
    now = 3
    with deadline.paused():
        with deadline.paused():
            now = 50
        now = 100
        assert deadline.left() == 7
    now = 102
    assert deadline.left() == 5
    now = 200
    assert deadline.left() == 0
