"""Budgets, grants, and the three kinds of retry."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from runner.api import decide, runs
from runner.model.errors import AivpError
from runner.model.run import Comment
from tests.support.story import outcome, says, vote


def test_a_models_dislike_buys_nothing_and_a_double_press_buys_one_fix(project):
    shop = project(
        generate=f"echo new > app.txt; {says(grant=True, retry=True)}", fix="echo more >> app.txt", review=vote("major")
    )
    run = shop.run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["paid_retry"], 1, 1, 0)

    def press(_):
        try:
            return decide.retry(run["id"], seen=run["version"]).state
        except AivpError:
            return "refused"

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(press, range(3))) == ["QUEUED", "refused", "refused"]
    list(runs.follow(run["id"]))
    assert outcome(shop.json("show", run["id"])) == ("HUMAN_REQUIRED", ["paid_retry"], 2, 2, 1)
    assert shop.spawned("fix") == 1
    assert "has changed since you looked" in shop.refuses("retry", run["id"], "--seen", run["version"])


def test_a_retry_raises_the_limits_just_enough_and_carries_the_note_and_comments(project):
    shop = project(
        generate="echo bug > app.txt", fix=["echo bug 1 > app.txt", "echo bug 2 > app.txt", "echo new > app.txt"]
    )
    run = shop.run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["gates_failed"], 3, 1, 2)
    decide.comment(run["id"], Comment("app.txt", 1, "Not this word"))
    run = shop.json("retry", run["id"], "--note", "Try the other word")
    assert outcome(run) == ("AUTO_FINISHED", [], 5, 2, 3)
    assert (run["limits"]["fixes"], run["limits"]["calls"]) == (3, {"writer": 5, "reader": 3})
    last_fix = dict(shop.prompts(run))["fix"]
    assert "Try the other word" in last_fix and "Not this word" in last_fix


def test_a_call_limit_stops_before_the_call_and_retry_continues_that_step(project):
    shop = project(config={"budget": {"calls": {"writer": 1}}})
    run = shop.run()
    assert (outcome(run), shop.spawned("judge")) == (("HUMAN_REQUIRED", ["budget"], 1, 1, 0), 0)
    assert outcome(shop.json("retry", run["id"])) == ("AUTO_FINISHED", [], 2, 1, 0)


def test_the_usd_cap_counts_tokens_at_the_given_price(project):
    priced = {"price": {"input": 2.0, "output": 10.0}}
    shop = project(
        config={"budget": {"usd": 2.5}, "agents": {"writer": priced, "reader": priced}},
        generate=f"echo new > app.txt; {says(usage={'input_tokens': 1_000_000, 'output_tokens': 100_000})}",
    )
    run = shop.run()
    assert (outcome(run), run["usd"]) == (("HUMAN_REQUIRED", ["budget"], 1, 0, 0), 3.0)
    shop.script(review=says(verdict="pass", risk="low", usage={"usd": 0.5}))
    run = shop.json("retry", run["id"])
    assert (outcome(run), run["usd_partial"], run["limits"]["usd"]) == (("AUTO_FINISHED", [], 2, 1, 0), True, 9.0)


def test_work_outlives_a_timeout_and_a_retry_goes_on_from_it(project):
    shop = project(
        config={"budget": {"call_seconds": 2}},
        generate="echo 1 > a.txt; echo 2 > b.txt; sleep 600",
        fix="cat a.txt b.txt > app.txt",
    )
    run = shop.run()
    assert (outcome(run), run["files"]) == (("HUMAN_REQUIRED", ["budget"], 1, 0, 0), ["a.txt", "b.txt"])
    run = shop.json("retry", run["id"])
    assert (run["state"], run["files"]) == ("AUTO_FINISHED", ["a.txt", "app.txt", "b.txt"])


@pytest.mark.parametrize("action", ["retry", "resume"])
def test_a_raised_time_limit_is_taken_up(project, action):
    shop = project(
        config={"budget": {"call_seconds": 0.5}}, generate=["sleep 600", "echo new > app.txt"], fix="echo new > app.txt"
    )
    run = shop.run()
    assert "has not changed" in shop.refuses("resume", run["id"])
    shop.configure(budget={"call_seconds": 60})
    run = shop.json(action, run["id"])
    assert (run["state"], run["limits"]["call_seconds"]) == ("AUTO_FINISHED", 60)


def test_a_cap_that_cannot_be_counted_stops_the_run(project):
    priced = {"price": {"input": 2.0, "output": 10.0}}
    run = project(config={"budget": {"usd": 1}, "agents": {"writer": priced, "reader": priced}}).run()
    assert outcome(run) == ("HUMAN_REQUIRED", ["budget"], 1, 0, 0)


def test_a_failure_before_any_output_is_tried_again_within_the_charge(project):
    shop = project(generate=["exit 1", "echo new > app.txt"])
    assert outcome(shop.run()) == ("AUTO_FINISHED", [], 2, 1, 0)


def test_an_agent_that_stays_unavailable_is_the_environment_and_no_fix(project):
    shop = project(generate="echo bug > app.txt", fix="echo 'Not logged in' >&2; exit 1")
    run = shop.run()
    assert (outcome(run), shop.spawned("fix")) == (("HUMAN_REQUIRED", ["environment"], 2, 0, 0), 3)
    assert "Not logged in" in run["evidence"]["environment"]
    shop.script(fix="echo fix $AIVP_ATTEMPT > app.txt")
    run = shop.json("resume", run["id"])
    assert outcome(run) == ("AUTO_FINISHED", [], 4, 1, 1)
    assert "+fix 1" in shop.cli("diff", run["id"]).stdout


def test_a_silent_crash_after_real_work_is_not_repeated_unasked(project):
    shop = project(generate="echo new > app.txt; exit 9")
    run = shop.run()
    assert (run["reasons"], run["files"], shop.spawned("generate")) == (["environment"], ["app.txt"], 1)
