"""Judging a change that exists."""

import pytest

from tests.support.repos import commit, git, write
from tests.support.story import outcome, rates, vote


def on_branch(shop, files):
    git(shop.root, "checkout", "-qb", "topic")
    return commit(shop.root, files, "Do the topic")


def test_uncommitted_work_is_judged_without_generating(project):
    shop = project()
    assert "no uncommitted work" in shop.refuses("verify")
    write(shop.root, {"app.txt": "new\n", "more.txt": "1\n", ".env": "A=b\n"})
    run = shop.json("verify", "--task", "Say new")
    assert run["left_out"] == [".env"]
    assert (outcome(run), run["files"]) == (("AUTO_FINISHED", [], 1, 1, 0), ["app.txt", "more.txt"])
    assert shop.spawned("generate") == 0


def test_only_fix_repairs_and_applying_adds_just_the_repair(project):
    shop = project(fix="echo mended > app.txt")
    write(shop.root, {"app.txt": "bug\n", "more.txt": "1\n"})
    assert outcome(shop.json("verify")) == ("HUMAN_REQUIRED", ["gates_failed"], 0, 0, 0)
    run = shop.json("verify", "--fix")
    assert outcome(run) == ("AUTO_FINISHED", [], 2, 1, 1)
    assert (shop.root / "app.txt").read_text() == "bug\n"
    assert shop.json("apply", run["id"])["touched"] == ["app.txt"]
    assert (shop.root / "app.txt").read_text() == "mended\n"


def test_a_range_is_measured_from_the_merge_base_under_the_bases_policy(project):
    shop = project()
    lax = (shop.root / "aivp.toml").read_text().replace("sh check.sh", "true")
    on_branch(shop, {"app.txt": "bug\n", "aivp.toml": lax})
    git(shop.root, "checkout", "-q", "main")
    commit(shop.root, {"later.txt": "1\n"})
    git(shop.root, "checkout", "-q", "topic")
    run = shop.json("verify", "main..HEAD")
    assert (run["reasons"], run["files"]) == (["gates_failed", "high_risk"], ["aivp.toml", "app.txt"])
    assert "Do the topic" in run["task"]


def test_an_old_branch_is_judged_by_the_rules_that_the_base_has_now(project):
    shop = project()
    on_branch(shop, {"billing/rate.txt": "1\n"})
    git(shop.root, "checkout", "-q", "main")
    shop.configure(risk={"high": ["billing/**"]})
    commit(shop.root, {})
    git(shop.root, "checkout", "-q", "topic")
    assert shop.json("verify", "main..HEAD")["reasons"] == ["high_risk"]


def test_a_change_may_mend_a_broken_set_up(project):
    shop = project(config={"workspace": {"setup": ["test -e needed.txt"]}})
    write(shop.root, {"needed.txt": "1\n"})
    assert shop.json("verify")["state"] == "AUTO_FINISHED"


def test_resume_takes_up_a_mended_configuration(project):
    shop = project(config={"gates": {"tests": {"run": "no-such-runner"}}})
    write(shop.root, {"app.txt": "new\n"})
    run = shop.json("verify")
    assert run["reasons"] == ["environment"]
    shop.configure(gates={"tests": {"run": "sh check.sh"}})
    assert shop.json("resume", run["id"])["state"] == "AUTO_FINISHED"


@pytest.fixture
def job(tmp_path, monkeypatch):
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    return lambda name: (tmp_path / f"GITHUB_{name}").read_text()


@pytest.mark.parametrize(
    ("scripts", "expected", "annotation"),
    [
        ({}, "passed", ""),
        (
            {"review": vote("major", message="50%\n::error::x")},
            "failed",
            "::error file=app.txt,line=1,title=AIVP%3A review::careful, major: 50%25%0A",
        ),
        ({"judge": rates("high")}, "sign_off", "::warning title=AIVP%3A Needs sign-off::"),
        ({"review": "exit 127"}, "environment", "::error title=AIVP%3A Broken environment::"),
    ],
)
def test_ci_needs_only_a_reviewer_and_tells_the_outcomes_apart(project, job, scripts, expected, annotation):
    shop = project(config={"agents": {"writer": {"command": ["not-installed-in-ci"]}}}, **scripts)
    on_branch(shop, {"app.txt": "new\n"})
    result = shop.cli("verify", "main..HEAD", "--ci")
    assert result.exit_code == (0 if expected == "passed" else 3)
    assert f"outcome={expected}\n" in job("OUTPUT") and job("STEP_SUMMARY").startswith("# AIVP: ")
    assert annotation in result.stdout and result.stderr.startswith("::stop-commands::")


def test_a_sign_off_clears_high_risk_on_that_very_commit_alone(project, job):
    shop = project(judge=rates("high"), review=[vote(), vote(), vote("major")])
    earlier = on_branch(shop, {"app.txt": "new\n"})
    head = commit(shop.root, {"app.txt": "newer\n"})
    outcomes = [shop.json("verify", "main..HEAD", "--ci", "--signed-off", c)["outcome"] for c in (earlier, head, head)]
    assert outcomes == ["sign_off", "passed", "failed"]
    assert (
        shop.cli("verify", "main..HEAD", "--ci", "--signed-off", "HEAD").exit_code == 2 and shop.spawned("review") == 3
    )


def test_a_shallow_clone_is_told_the_remedy(project, job, tmp_path):
    shop = project()
    on_branch(shop, {"app.txt": "new\n"})
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", f"file://{shop.root}", "shallow")
    assert "fetch-depth: 0" in shop.refuses("verify", "origin/main..HEAD", "--ci", folder=tmp_path / "shallow")
    assert "outcome=environment" in job("OUTPUT")
