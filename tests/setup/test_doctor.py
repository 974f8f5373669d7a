"""`aivp doctor`, with stand-ins for the agents' programs and for `gh`."""

import json
import re

import pytest
from click.testing import CliRunner

from runner.cli.setup import doctor
from runner.config.files import state_home
from runner.engine.doctor.check import Check
from runner.engine.doctor.github import check_required
from runner.engine.doctor.specs import check_specs
from tests.support.repos import git, write

AGENT = 'case "$*" in --version) echo 1.2.3;; *status) exit {};; *) echo "A CALL WAS MADE"; exit 9;; esac'
HEALTHY = 'workspace.setup = ["echo > made"]\ngates.tests.run = "cat made; echo 2 passed in 0.01s"\n'


@pytest.fixture
def examine(repository, install):
    install("codex", AGENT.format(0))
    install("claude", AGENT.format(0))

    def run(settings=None):
        if settings is not None:
            repository({"aivp.toml": settings})
        result = CliRunner().invoke(doctor, ["--json"], catch_exceptions=False)
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        assert all(check["remedy"] for check in report["checks"] if check["status"] != "ok")
        return {check["name"]: check for check in report["checks"]}

    return run


def having(status, checks):
    return [name for name, check in checks.items() if check["status"] == status]


def test_a_healthy_repository_is_ready_and_left_as_it_was(examine):
    checks = examine(HEALTHY)
    assert having("ok", checks) == list(checks)
    assert {"git", "sandbox", "agent codex", "agent claude", "hook", "set-up", "gate tests"} < checks.keys()
    assert "1.2.3" in checks["agent codex"]["detail"]
    assert "2 tests" in checks["gate tests"]["detail"]
    assert git(".", "status", "--porcelain", "--ignored") == git(".", "for-each-ref", "refs/aivp") == ""
    assert not list(state_home().iterdir())


def test_each_problem_is_found_in_one_pass(examine, install, tmp_path):
    install("claude", AGENT.format(1))
    (tmp_path / "bin/codex").unlink()
    checks = examine('gates.tests.run = "no-such-runner"\ngates.lint.run = "echo untidy; false"')
    assert having("problem", checks) == ["agent codex", "agent claude", "gate tests", "gate lint"]
    assert "claude auth login" in checks["agent claude"]["remedy"]
    assert "[workspace] setup" in checks["gate tests"]["remedy"]

    text = CliRunner().invoke(doctor).stdout
    assert "│ untidy" in text
    assert "4 problems" in text


@pytest.mark.parametrize(
    ("settings", "problems", "warnings"),
    [
        ("[gates.tests]\nrnu = 1", ["configuration"], []),
        ('roles.reviewer = "codex"', ["configuration"], []),
        ('workspace.setup = ["false"]\ngates.tests.run = "true"', ["set-up"], []),
        ('gates.lint.run = "true"', [], ["gates"]),
        ('gates.tests.run = "echo no tests ran in 0.01s"', [], ["gate tests"]),
        (HEALTHY + 'sandbox.mode = "off"', [], ["sandbox"]),
        (HEALTHY + 'agents.codex.command = ["true"]', [], ["hook"]),
    ],
)
def test_problems_and_warnings(examine, settings, problems, warnings):
    checks = examine(settings)
    assert (having("problem", checks), having("warning", checks)) == (problems, warnings)


def test_a_spec_pattern_must_match_a_committed_file(examine, repository):
    root = repository({"docs/rules.md": "", "docs/old.md": "", ".env": ""})
    write(root, {"draft.md": "", "aivp.toml": 'specs.paths = ["docs/**", "!docs/old.md", "doc/*", "draft.md", ".env"]'})
    check = examine()["specs"]
    assert (check["status"], re.findall("`(.+?)`", check["detail"])) == ("warning", ["doc/*", "draft.md", ".env"])
    assert check_specs(["docs/**", "!old.md"], ["docs/rules.md", "docs/old.md"]) == Check(
        "specs", "ok", "docs/rules.md"
    )


def test_imports_must_resolve_inside_the_checkout(examine, repository):
    root = repository({"src/shop.py": ""})
    gate = "sandbox.mode = 'off'\ngates.tests.run = \"PYTHONPATH={} python3 -c 'import shop'\""
    write(root, {"aivp.toml": gate.format("src")})
    assert examine()["imports"]["status"] == "ok"
    write(root, {"aivp.toml": gate.format(root / "src")})
    assert "imports resolve outside" in examine()["gate tests"]["detail"]


def test_outside_a_repository_the_agents_are_still_checked(examine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks = examine()
    assert having("problem", checks) == ["repository"]
    assert checks["agent codex"]["status"] == "ok"


def test_an_old_git_is_a_problem(examine, install):
    install("git", "echo git version 2.25.1")
    assert having("problem", examine()) == ["git"]


@pytest.mark.parametrize(
    ("classic", "ruleset", "status", "words"),
    [
        ([], [], "warning", "no check"),
        (["lint (ubuntu-latest)", "ruff"], ["pre-commit.ci - pr"], "warning", "only lint"),
        (["lint"], ["unit (3.12)"], "ok", "unit (3.12)"),
        (["lint-and-test"], [], "ok", "lint-and-test"),
    ],
)
def test_required_checks(examine, install, classic, ruleset, status, words):
    branch = {"protection": {"required_status_checks": {"enforcement_level": "everyone", "contexts": classic}}}
    rules = [{"type": "deletion"}, {"parameters": {"required_status_checks": [{"context": name} for name in ruleset]}}]
    install(
        "gh",
        f"""case "$*" in
            "api repos/"*/rules/branches/trunk*) echo '{json.dumps(rules)}';;
            "api repos/"*/branches/trunk) echo '{json.dumps(branch)}';;
            *) echo '{{"default_branch": "trunk"}}';;
        esac""",
    )
    check = examine('gates.tests.run = "true"')["required checks"]
    assert check["status"] == status
    assert words in check["detail"]


def test_gh_without_a_login_warns_and_without_a_remote_says_nothing(install, tmp_path):
    install("gh", "echo To get started, please run: gh auth login >&2; exit 4")
    assert check_required(tmp_path).status == "warning"
    install("gh", "echo unable to expand placeholder in path: no git remotes found >&2; exit 1")
    assert check_required(tmp_path) is None
