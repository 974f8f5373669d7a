"""The demo's plays, through the real controller, git and tests."""

import pytest

from runner.api import decide, runs
from runner.demo.actor import plays
from runner.demo.stage import Stage
from tests.support.repos import git


def rest(run):
    *_, last = runs.follow(run.id)
    return last


def counts(run):
    return run.state, list(run.reasons), *run.calls_by_agent.values(), run.fixes, run.risk.level


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path / "shop", pause=0)


def play(stage, words):
    return rest(stage.start(next(script for script in plays() if words in script["task"])))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Normalise a user name", ("AUTO_FINISHED", [], 2, 1, 0, "LOW")),
        ("10% off, capped", ("AUTO_FINISHED", [], 2, 1, 0, "LOW")),
        ("10% off every item", ("HUMAN_REQUIRED", ["spec_conflict"], 3, 1, 2, "UNKNOWN")),
        ("Shipping is free", ("AUTO_FINISHED", [], 3, 1, 1, "LOW")),
        ("superadmin", ("HUMAN_REQUIRED", ["high_risk"], 2, 1, 0, "HIGH")),
    ],
)
def test_reference_run(stage, words, expected):
    run = play(stage, words)
    assert counts(run) == expected
    assert git(stage.root, "status", "--porcelain") == ""
    assert bool(run.branch) == (run.state == "AUTO_FINISHED")
    assert bool(run.risk.disagreement) == (words == "superadmin")


@pytest.mark.parametrize("winner", ["task", "docs/contract.md"])
def test_a_ruling_settles_the_conflict_and_its_corrections_trip_no_rule(stage, winner):
    run = play(stage, "10% off every item")
    assert [(side.source, side.line) for side in run.conflict.sides] == [("task", 1), ("docs/contract.md", 10)]
    run = rest(decide.pick(run.id, winner))
    assert counts(run) == ("AUTO_FINISHED", [], 5, 2, 3, "LOW")
    assert ("never discounted" in git(stage.root, "show", f"{run.branch}:docs/contract.md")) == (winner != "task")


def test_the_panel_finds_what_green_tests_miss_and_outvotes_the_perfectionist(stage):
    run = play(stage, "average rating")
    assert counts(run) == ("AUTO_FINISHED", [], 3, 6, 1, "LOW")
    first, second = map(run.tally, run.attempts)
    assert [(first.ayes, first.noes), (second.ayes, second.noes)] == [(1, 2), (2, 1)]
    assert {gate.status for gate in run.attempts[0].gates} == {"passed"}
    assert [list(attempt.repros.values()) for attempt in run.attempts] == [[True], [False]]
    assert "average([])" in git(stage.root, "show", f"{run.branch}:tests/test_ratings.py")
    assert ["Decimal" in finding.message for finding in second.findings] == [True]


def test_the_paid_retry_waits_and_then_finishes(stage):
    run = play(stage, "consumption tax")
    assert counts(run) == ("HUMAN_REQUIRED", ["paid_retry"], 1, 1, 0, "UNKNOWN")
    assert str(decide.retry_price(run)) == "≥ $0.30"
    assert counts(rest(decide.retry(run.id))) == ("AUTO_FINISHED", [], 3, 2, 1, "LOW")


def test_the_large_deletion_names_what_vanished(stage):
    run = play(stage, "JSON export")
    assert list(run.reasons) == ["high_risk"]
    assert [(w.rule, w.names) for w in run.warnings] == [
        ("large_deletion", ["to_csv", "to_tax_office", "to_warehouse", "to_xml"])
    ]
