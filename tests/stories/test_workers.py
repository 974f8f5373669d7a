"""The queue, cancelling, and workers that die."""

import json
import shutil
import subprocess

import pytest

from runner.api import runs
from tests.support.repos import git
from tests.support.story import outcome, vote
from tests.support.waiting import wait_for
from tests.support.workers import at_rest, kill_worker, processes_in

PAUSES = 'touch "$stage/paused"; while [ ! -e "$stage/go" ]; do sleep 0.05; done'


def paused(shop):
    run_id = shop.cli("run", "Say new", "--detach").stdout.strip()
    wait_for((shop.stage / "paused").exists)
    return run_id


def test_cancel_ends_the_whole_tree_and_nothing_else_and_resume_goes_on(project):
    shop = project(generate=[f"echo half > a.txt; setsid sleep 600 >/dev/null 2>&1 & {PAUSES}", "cat a.txt > app.txt"])
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        run_id = paused(shop)
        assert processes_in(run_id)
        assert "Cancel it first" in shop.refuses("reject", run_id)
        run = shop.json("cancel", run_id)
        assert (run["state"], run["files"], processes_in(run_id), bystander.poll()) == (
            "CANCELLED",
            ["a.txt"],
            [],
            None,
        )
    run = shop.json("resume", run_id)
    assert (outcome(run), run["files"]) == (("AUTO_FINISHED", [], 3, 1, 0), ["a.txt", "app.txt"])


def test_a_killed_worker_leaves_the_run_interrupted_with_its_edits(project):
    shop = project(generate=f"echo new > app.txt; {PAUSES}")
    run_id = paused(shop)
    kill_worker(run_id)
    run = at_rest(shop, run_id)
    assert (outcome(run), run["files"]) == (("HUMAN_REQUIRED", ["interrupted"], 1, 0, 0), ["app.txt"])
    assert (processes_in(run_id), shop.spawned("generate")) == ([], 1)
    shutil.rmtree(runs.folder(run_id) / "workspace")
    shop.script(generate="cp app.txt copy.txt")
    run = shop.json("resume", run_id)
    assert (run["state"], run["files"]) == ("AUTO_FINISHED", ["app.txt", "copy.txt"])


def test_approving_a_cancelled_run_says_that_it_was_not_verified(project):
    shop = project(review=PAUSES)
    run_id = paused(shop)
    shop.cli("cancel", run_id)
    assert "AIVP-Overrides: unverified" in git(shop.root, "log", "-1", shop.json("approve", run_id)["branch"])


@pytest.mark.parametrize("action", ["resume", "retry"])
def test_going_on_reuses_recorded_answers_and_grants_the_lost_call_again(project, action):
    shop = project(config={"budget": {"calls": {"writer": 2, "reader": 1}}}, review=[PAUSES, vote()])
    run_id = paused(shop)
    kill_worker(run_id)
    at_rest(shop, run_id)
    assert outcome(shop.json(action, run_id)) == ("AUTO_FINISHED", [], 2, 2, 0)
    assert shop.spawned("generate") == 1


def test_runs_take_turns_and_a_dead_worker_does_not_block_the_queue(project):
    shop = project(generate=[PAUSES, "echo second > app.txt", "echo third > app.txt"])
    first = paused(shop)
    second, dropped, third = (shop.cli("run", "Say new", "--detach").stdout.strip() for _ in range(3))
    assert [run["state"] for run in json.loads(shop.cli("list", "--json").stdout)] == ["RUNNING"] + ["QUEUED"] * 3
    assert outcome(shop.json("cancel", dropped)) == ("CANCELLED", [], 0, 0, 0)
    kill_worker(first)
    assert at_rest(shop, third)["state"] == "AUTO_FINISHED"
    assert "+second" in shop.cli("diff", second).stdout and "+third" in shop.cli("diff", third).stdout


def test_logs_follow_a_live_run_and_keep_control_codes_from_the_terminal(project):
    shop = project(generate=r"printf 'one\033[2J\033]52;c;aGk=\007 two\n'; echo new > app.txt")
    run_id = shop.cli("run", "Say new", "--detach").stdout.strip()
    followed = shop.cli("logs", run_id, "-f", color=True).stdout
    assert "one two" in followed and "\x1b" not in followed and "writer: judge" in followed
    assert "Say new" in shop.cli("logs", run_id, "--prompts").stdout
