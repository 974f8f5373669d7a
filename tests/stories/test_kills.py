"""SIGKILL at any moment loses nothing. AIVP_THOROUGH=1 tries every step boundary, and 200 seeded moments."""

import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from runner.api import runs
from tests.support.repos import git
from tests.support.story import vote
from tests.support.workers import at_rest, kill_worker, processes_in

THOROUGH = bool(os.environ.get("AIVP_THOROUGH"))
AIVP = Path(sys.executable).with_name("aivp")
BOUNDARIES = range(1, 150)  # the last lies past the end of the story

# Counts the workers' commits to the store, and dies just before or just after the chosen one.
TRAP = """
import contextlib, os, pathlib, sys
if "runner.engine.worker" in sys.orig_argv:
    from runner.store.runs import Store
    count, plain = pathlib.Path(__file__).with_name("count"), Store.transaction

    def tick():
        with count.open("a") as file:
            file.write(".")
        if count.stat().st_size == {boundary}:
            os.kill(os.getpid(), 9)

    @contextlib.contextmanager
    def transaction(self):
        with plain(self) as opened:
            yield opened
            tick()
        tick()

    Store.transaction = transaction
"""
WRITES = """setsid sleep 600 >/dev/null 2>&1 &
echo "$AIVP_ATTEMPT" > "file-$AIVP_ATTEMPT.txt"; touch "$stage/wrote-file-$AIVP_ATTEMPT.txt"
if [ "$AIVP_ATTEMPT" = 0 ]; then echo bug > app.txt; else echo new > app.txt; fi"""
REVIEWS = f'if [ "$AIVP_ATTEMPT" = 1 ]; then {vote("major", repro="test -e file-2.txt")}; else {vote()}; fi'
FILES = ["app.txt", "file-0.txt", "file-1.txt", "file-2.txt"]


@pytest.fixture
def shop(project):
    """A failed gate, a fix, a failed review, a paid retry, and a finish."""
    return project(generate=WRITES, fix=WRITES, review=REVIEWS)


def see_through(shop, run_id):
    """Answer each question as a person would, checking the promises at every rest. Returns the number of kills."""
    kills = 0
    while True:
        run, record = at_rest(shop, run_id), runs.get(run_id)
        assert processes_in(run_id) == []
        assert {path.name.removeprefix("wrote-") for path in shop.stage.glob("wrote-*")} <= set(run["files"])
        for role in ("generate", "fix", "review", "judge"):
            assert shop.spawned(role) <= sum(call.role == role for call in record.calls)
        if run["state"] == "AUTO_FINISHED":
            break
        kills += run["reasons"] == ["interrupted"]
        action = {"interrupted": "resume", "paid_retry": "retry"}[",".join(run["reasons"])]
        assert shop.cli(action, run_id, "--detach").exit_code == 0
    lost = sum(call.reply.outcome == "lost" for call in record.calls)
    assert (len(record.calls) - lost, run["fixes"], run["files"]) == (6, 2, FILES) and lost <= kills
    assert len(record.grants) == sum(call.granted for call in record.calls) == 1
    assert git(shop.root, "branch", "--list", "aivp/*", "--format=%(refname:short)") == run["branch"]
    git(shop.root, "fsck", "--strict")
    assert git(shop.root, "status", "--porcelain") == ""
    return kills


@pytest.mark.parametrize("boundary", BOUNDARIES if THOROUGH else [25, *random.Random(1).sample(BOUNDARIES, 4)])
def test_a_kill_at_a_step_boundary(shop, tmp_path, monkeypatch, boundary):
    (tmp_path / "sitecustomize.py").write_text(TRAP.format(boundary=boundary))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    kills = see_through(shop, shop.cli("run", "Say new", "--detach").stdout.strip())
    assert kills <= 1
    assert boundary != BOUNDARIES[-1] or (tmp_path / "count").stat().st_size < boundary


@pytest.mark.parametrize("seed", range(200 if THOROUGH else 3))
def test_a_kill_at_a_random_moment_of_the_run_and_of_apply(shop, seed):
    dice = random.Random(seed)
    run_id = shop.cli("run", "Say new", "--detach").stdout.strip()
    killer = threading.Timer(dice.uniform(0, 1.8), kill_worker, [run_id])
    killer.start()
    see_through(shop, run_id)
    killer.cancel()

    with subprocess.Popen([AIVP, "apply", run_id], cwd=shop.root, stdout=subprocess.DEVNULL) as applying:
        while applying.poll() is None and not (runs.folder(run_id) / "touching-checkout").exists():
            pass
        threading.Timer(dice.uniform(0, 0.2), applying.kill).start()
    applied = shop.json("show", run_id)["applied"]
    changed = sorted(line.split()[-1] for line in git(shop.root, "status", "--porcelain", "--ignored").splitlines())
    assert changed == (FILES if applied else [])
    git(shop.root, "fsck", "--strict")
    assert shop.cli("undo" if applied else "apply", run_id).exit_code == 0
