"""Approving, rejecting, applying, undoing and collecting."""

import json

import pytest

from runner.api import runs
from tests.support.repos import commit, git, write
from tests.support.story import rates

RISKY = rates("high")


def test_some_files_are_approved_only_if_the_gates_pass_without_the_rest(project):
    shop = project(
        files={"check.sh": "grep -q old app.txt || test -e lib/new.txt\n"},
        generate="echo new > app.txt; mkdir lib auth; echo 1 > lib/new.txt; echo 2 > auth/extra.txt",
    )
    run = shop.run()
    assert "not part of the change" in shop.refuses("approve", run["id"], "--only", "check.sh")
    kept = shop.json("approve", run["id"], "--only", "app.txt")
    assert (kept["state"], kept["reasons"], kept["files"], kept["exit"]) == (
        "HUMAN_REQUIRED",
        ["high_risk"],
        run["files"],
        3,
    )
    assert "these gates fail: tests" in kept["refusal"]
    done = shop.json("approve", run["id"], "--only", "../app.txt", "--only", "lib/", folder="docs")
    assert (done["state"], done["files"], done["calls"]) == ("APPROVED", ["app.txt", "lib/new.txt"], run["calls"])
    assert git(shop.root, "diff", "--name-only", "main", done["branch"]).split() == done["files"]
    assert "auth/extra.txt" not in shop.cli("diff", run["id"]).stdout


def test_a_run_whose_checkout_has_moved_says_how_to_get_its_change(project, tmp_path):
    shop = project(judge=[RISKY, rates()])
    run, finished = shop.run(), shop.run()
    shop.root = shop.root.rename(tmp_path / "moved")
    assert "git apply" in shop.refuses("apply", finished["id"]) and "+new" in shop.cli("diff", finished["id"]).stdout
    assert "git apply" in shop.refuses("approve", run["id"])
    assert shop.json("show", run["id"])["reasons"] == ["high_risk"]
    assert "+new" in shop.cli("diff", run["id"]).stdout


def test_rejection_is_final(project):
    shop = project(judge=RISKY)
    run = shop.run()
    assert "Only a finished or approved run" in shop.refuses("apply", run["id"])
    assert shop.json("reject", run["id"][:4])["state"] == "REJECTED"
    for action in ("approve", "retry", "resume", "cancel", "reject"):
        assert "it is REJECTED" in shop.refuses(action, run["id"])
    assert git(shop.root, "branch", "--list", "aivp/*") == ""
    assert "There is no run 'zz'" in shop.refuses("show", "zz")


def test_apply_keeps_the_users_edits_and_undo_takes_it_out(project):
    shop = project(files={"other.txt": "old\n"}, generate=["echo new > other.txt", "echo new > app.txt"])
    elsewhere, overlapping = shop.run()["id"], shop.run()["id"]
    write(shop.root, {"app.txt": "mine\n"})
    assert shop.json("apply", elsewhere)["touched"] == ["other.txt"]
    assert "app.txt" in shop.refuses("apply", overlapping)
    assert [(shop.root / name).read_text() for name in ("app.txt", "other.txt")] == ["mine\n", "new\n"]
    assert "Undo it first" in shop.refuses("reject", elsewhere)
    assert shop.json("undo", elsewhere)["applied"] is False
    assert git(shop.root, "status", "--porcelain") == "M app.txt"


@pytest.mark.parametrize(("check", "applies"), [("true\n", True), ("! grep -q new app.txt\n", False)])
def test_the_gates_run_again_when_the_base_has_moved(project, check, applies):
    shop = project()
    run = shop.run()
    commit(shop.root, {"check.sh": check})
    assert shop.cli("apply", run["id"]).exit_code == (0 if applies else 1)
    assert (shop.root / "app.txt").read_text() == ("new\n" if applies else "old\n")


def test_gc_shows_first_and_never_takes_undecided_work(project):
    shop = project(judge=[rates(), RISKY])
    done, waiting = shop.run()["id"], shop.run()["id"]
    shop.cli("apply", done)
    assert done in shop.cli("gc").stdout and (runs.folder(done) / "workspace").exists()
    assert [run["id"] for run in json.loads(shop.cli("gc", "--yes", "--json").stdout)["runs"]] == [done]
    assert [(runs.folder(run) / "workspace").exists() for run in (done, waiting)] == [False, True]
    assert "+new" in shop.cli("diff", done).stdout and "only the plain diff" in shop.refuses("diff", done, "-U9")
    assert shop.json("undo", done)["applied"] is False
    commit(shop.root, {"later.txt": "1\n"})
    assert shop.json("apply", done)["applied"] is True
