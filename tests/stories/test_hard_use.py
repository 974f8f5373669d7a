"""Full disks, locked folders, closed terminals, and many runs at once."""

import json
import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from runner.api import runs
from tests.bench.ptydrive import Session
from tests.support.story import outcome
from tests.support.waiting import wait_for
from tests.support.workers import at_rest

AIVP = Path(sys.executable).with_name("aivp")
PAUSES = 'touch "$stage/paused"; while [ ! -e "$stage/go" ]; do sleep 0.05; done'
RUNS, AT_ONCE = (50, 8) if os.environ.get("AIVP_THOROUGH") else (6, 4)


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    monkeypatch.setenv("AIVP_HOME", str(disk / "aivp"))
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/ballast", "bs=4k"], capture_output=True)


def test_a_full_disk_loses_no_work(small_disk, project):
    shop = project(generate=[f"echo new > app.txt; {PAUSES}", "true"])
    run_id = shop.cli("run", "Say new", "--detach").stdout.strip()
    wait_for((shop.stage / "paused").exists)
    fill(small_disk)
    (shop.stage / "go").touch()
    followed = shop.cli("logs", run_id, "-f")
    assert followed.exit_code == 0 or "disk has room" in followed.stderr
    assert "space" in shop.refuses("run", "Another") or "room" in shop.refuses("run", "Another")
    (small_disk / "ballast").unlink()
    assert at_rest(shop, run_id)["reasons"] in (["interrupted"], ["environment"])
    run = shop.json("resume", run_id)
    assert (run["state"], run["files"]) == ("AUTO_FINISHED", ["app.txt"])


def test_a_read_only_state_folder_is_named(small_disk, project):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    shop = project()
    for command in (["run", "Say new"], ["list"]):
        assert "Read-only file system" in (said := shop.refuses(*command)) and "AIVP_HOME" in said
    assert shop.spawned("generate") == 0


def test_deleted_working_folders_are_made_again(project):
    shop = project(
        config={"budget": {"fixes": 0}}, generate="echo bug > app.txt; echo 1 > a.txt", fix="cat a.txt > app.txt"
    )
    run = shop.run()
    for name in ("workspace", "gates", "seats", "logs"):
        shutil.rmtree(runs.folder(run["id"]) / name)
    run = shop.json("retry", run["id"])
    assert (run["state"], run["files"]) == ("AUTO_FINISHED", ["a.txt", "app.txt"])


def test_a_diff_that_a_power_loss_emptied_is_made_again(project):
    shop = project()
    run_id = shop.run()["id"]
    for kind in ("patch", "json"):
        next(runs.folder(run_id).glob(f"patches/*.{kind}")).write_bytes(b"")
        assert "+new" in shop.cli("diff", run_id).stdout


def test_a_run_whose_whole_folder_is_deleted_comes_to_rest_and_says_so(project):
    shop = project(generate=PAUSES)
    run_id = shop.cli("run", "Say new", "--detach").stdout.strip()
    wait_for((shop.stage / "paused").exists)
    shutil.rmtree(runs.folder(run_id))
    assert "was deleted" in at_rest(shop, run_id)["evidence"]["environment"]
    assert "was deleted" in shop.refuses("resume", run_id)
    assert shop.json("reject", run_id)["state"] == "REJECTED"


def test_a_run_outlives_its_terminal(project):
    shop = project(generate=f"{PAUSES}; echo new > app.txt")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["setsid", "--ctty", AIVP, "run", "Say new"], cwd=shop.root, stdin=theirs, stdout=theirs, stderr=theirs
    ) as cli:
        os.close(theirs)
        wait_for((shop.stage / "paused").exists)
        os.close(ours)
    assert cli.returncode in (-signal.SIGHUP, 1)
    (shop.stage / "go").touch()
    assert outcome(at_rest(shop, runs.summaries(shop.root)[0].id)) == ("AUTO_FINISHED", [], 2, 1, 0)


def test_a_night_with_the_lid_closed_is_not_working_time(project, tmp_path, monkeypatch):
    shop = project(generate='touch "$stage/slept"; echo new > app.txt')
    night = f"time.time = lambda now=time.time: now() + 36000 * os.path.exists('{shop.stage}/slept')"
    (tmp_path / "sitecustomize.py").write_text(f"import os, time; {night}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    run = shop.run()
    assert outcome(run) == ("AUTO_FINISHED", [], 2, 1, 0) and 0 < run["seconds"] < 600


@contextmanager
def screen_open(root):
    """A screen on the logs, which must still answer when the block ends."""
    done = threading.Event()

    def keep_reading():
        while not done.is_set():
            terminal.read(0.05)

    with Session([AIVP.with_name("aivp-tui")], root) as terminal, ThreadPoolExecutor(1) as pool:
        terminal.expect("? help")
        terminal.send("l")
        reading = pool.submit(keep_reading)
        try:
            yield
        finally:
            done.set()
        reading.result()
        terminal.expect("Reject", since=terminal.send("?"))
        assert b"locked" not in terminal.output


def test_many_noisy_runs_and_readers_lose_no_event_and_keep_the_limit(project, private_home):
    shop = project(config={"budget": {"concurrent_runs": AT_ONCE}}, generate=f"seq 20000; {PAUSES}; echo new > app.txt")

    def aivp(*args):
        return subprocess.run([AIVP, *args], cwd=shop.root, capture_output=True, text=True, check=True).stdout

    def states():
        return [run["state"] for run in json.loads(aivp("list", "--json"))]

    with ThreadPoolExecutor(4) as pool:
        ids = list(pool.map(lambda _: aivp("run", "Say new", "--detach").strip(), range(RUNS)))
    wait_for(lambda: states().count("RUNNING") == AT_ONCE)
    with screen_open(shop.root), screen_open(shop.root):
        aivp("cancel", next(run.id for run in runs.summaries(shop.root) if run.state == "RUNNING"))
        (shop.stage / "go").touch()
        wait_for(lambda: states().count("AUTO_FINISHED") == RUNS - 1, seconds=600)

    with closing(sqlite3.connect(private_home / "aivp" / "aivp.db")) as database:
        events = database.execute("SELECT run, number, event FROM events ORDER BY rowid").fetchall()
    running, most = set(), 0
    for run_id, _, event in events:
        kind = json.loads(event)["type"]
        running = running | {run_id} if kind == "Started" else running
        running -= {run_id} if kind in ("Delivered", "WorkerEnded") else set()
        most = max(most, len(running))
    assert most == AT_ONCE
    for run_id in ids:
        assert [number for run, number, _ in events if run == run_id] == list(range(1, runs.get(run_id).version + 1))
    assert len({runs.get(run_id).branch for run_id in ids}) == RUNS
