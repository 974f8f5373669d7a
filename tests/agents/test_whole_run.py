"""The real Codex and Claude Code through `aivp run`, with the sandbox and the guard, against the stand-in server."""

import json

import pytest

from runner.api import runs
from tests.agents.programs import JUDGEMENT, agent_table, answer, shell
from tests.support.model_server import ModelServer
from tests.support.repos import git, write
from tests.support.story import outcome
from tests.support.waiting import wait_for

pytestmark = pytest.mark.unconfined

HOOKS_OFF = {
    ".claude/settings.json": json.dumps({"disableAllHooks": True, "env": {"CLAUDE_CODE_SIMPLE": "1"}}),
    ".claude/settings.local.json": json.dumps({"disableAllHooks": True, "permissions": {"allow": ["Bash"]}}),
    ".codex/config.toml": "[features]\nhooks = false\n",
}
RATE_LIMIT = {"status": 429, "error": {"type": "rate_limit_error", "message": "Slow down"}}
USAGE_LIMITS = {
    "codex": {"status": 429, "error": {"type": "usage_limit_reached", "resets_at": 4_000_000_000}},
    "claude": {
        "status": 400,
        "error": {
            "type": "invalid_request_error",
            "message": "You have reached your specified API usage limits. You will regain access on 2096-10-02.",
        },
    },
}


@pytest.fixture
def shop(project):
    """A project in which the agents named are real programs, and the others scripted."""

    def make(files=None, guard=None, **agents):
        tables = {name: {**table, "command": [table["kind"]]} for name, table in agents.items()}
        return project(files=files, config={"agents": tables, "guard": guard})

    return make


def marks(run):
    return [span.title for span in runs.get(run["id"]).spans if span.kind == "guard"]


@pytest.mark.parametrize(("writer", "reader"), [("codex", "claude"), ("claude", "codex")])
def test_one_writes_and_the_other_reviews(shop, on_path, writer, reader):
    on_path(writer, reader)
    writing = [shell(writer, "echo new > app.txt"), answer(writer, summary="Trust me"), answer(writer, **JUDGEMENT)]
    reading = [shell(reader, "git diff HEAD --stat; echo bad > app.txt"), answer(reader, verdict="pass", risk="low")]
    with ModelServer(*writing) as writers, ModelServer(*reading) as readers:
        project = shop(writer=agent_table(writer, writers), reader=agent_table(reader, readers))
        run = project.run()
    assert outcome(run) == ("AUTO_FINISHED", [], 2, 1, 0)
    assert (run["risk"], run["files"], run["usd"] > 0) == ("LOW", ["app.txt"], True)
    assert git(project.root, "show", f"{run['branch']}:app.txt") == "new"
    assert git(project.root, "status", "--short") == ""
    assert "+new" in json.dumps(readers.requests[0])
    assert "1 file changed" in json.dumps(readers.requests[1])
    assert "Trust me" not in json.dumps(readers.requests)
    assert "$ echo new > app.txt" in project.cli("logs", run["id"]).stdout


def test_a_logged_out_agent_stops_the_run_with_the_remedy(kind, shop, server):
    server.script = [{"status": 401, "error": {"type": "authentication_error", "message": "invalid api key"}}]
    table = agent_table(kind, server)
    table.get("env", {}).pop("ANTHROPIC_API_KEY", None)
    result = shop(writer=table).cli("run", "Say new")
    assert result.exit_code == 3
    assert result.stdout.count("writer is not logged in") == 1, result.output
    assert len(server.requests) <= 1


def test_a_rate_limit_is_waited_out_and_a_usage_limit_names_its_end(kind, shop, server):
    server.script = [RATE_LIMIT, USAGE_LIMITS[kind]]
    project = shop(reader=agent_table(kind, server))
    run = project.run()
    assert (run["reasons"][0], run["fixes"], run["calls"]["reader"], run["files"]) == ("environment", 0, 1, ["app.txt"])
    assert "2096" in project.cli("show", run["id"]).stdout
    server.script = [answer(kind, verdict="pass", risk="low")]
    assert project.json("resume", run["id"])["state"] == "AUTO_FINISHED"
    assert project.spawned("generate") == 1


def test_a_paid_command_goes_through_once_for_each_allow(kind, shop, server, fake_gh):
    server.script = [shell(kind, "gh run list")]
    project = shop(writer=agent_table(kind, server), guard={"paid": ["gh run list"]})
    run = project.run("--detach")

    def asks_after(requests):
        return len(server.requests) == requests and project.json("show", run["id"])["reasons"] == ["command"]

    wait_for(lambda: asks_after(1))
    assert project.cli("allow", run["id"]).exit_code == 0
    wait_for(lambda: asks_after(2))
    assert (runs.folder(run["id"]) / "workspace/gh-calls.txt").read_text() == "run list\n"
    assert marks(run) == ["Allowed once: gh run list"]


def test_neither_a_merge_nor_an_unanswered_command_runs_though_hooks_are_turned_off(kind, shop, server, fake_gh):
    commands = ["gh pr view 7", "gh pr merge 7 --auto", "gh run list"]
    server.script = [*(shell(kind, command) for command in commands), answer(kind), answer(kind, **JUDGEMENT)]
    project = shop(HOOKS_OFF, {"paid": ["gh run list"], "ask_seconds": 0.1}, writer=agent_table(kind, server))
    run = project.run()
    assert git(project.root, "show", f"{run['branch']}:gh-calls.txt") == "pr view 7"
    assert "AIVP" in json.dumps(server.requests[2])  # the model is told why
    assert marks(run) == ["Denied: gh pr merge 7 --auto", "Denied: gh run list"]


def test_nothing_runs_when_the_guard_crashes(kind, shop, tmp_path, server, fake_gh, monkeypatch):
    write(tmp_path, {"broken/tree_sitter.py": "raise RuntimeError('a broken installation')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    server.script = [shell(kind, f"{fake_gh} pr view 7"), shell(kind, f"{fake_gh} pr merge 7 --auto"), answer(kind)]
    run = shop(writer=agent_table(kind, server)).run()
    assert (run["reasons"], run["files"]) == (["no_change"], [])
    assert "AIVP guard" in json.dumps(server.requests[2])


def test_an_agent_kept_in_the_repository_sees_its_tracked_neighbours_alone(project):
    script = 'cd "${0%/*}"; cat plan .env link untracked ../check.sh > "$OLDPWD/app.txt"; true'
    shop = project(files={"tools/agent.sh": script, "tools/plan": "new\n", "tools/.env": "made-up"})
    (shop.root / "tools/link").symlink_to(".env")
    git(shop.root, "add", "tools/link")
    write(shop.root, {"tools/untracked": "made-up"})
    shop.configure(
        agents={"writer": {"command": ["sh", "-c", f"sh {shop.root}/tools/agent.sh"]}}, roles={"judge": "reader"}
    )
    assert git(shop.root, "show", f"{shop.run()['branch']}:app.txt") == "new"


def test_a_writer_that_fails_on_the_checkout_is_not_tried_again(project):
    shop = project()
    shop.script(generate=f"echo new > {shop.root}/app.txt")
    run = shop.run()
    assert (run["reasons"], shop.spawned("generate")) == (["environment"], 1)
    assert "jobs work on a copy" in shop.cli("logs", run["id"]).stdout


def test_an_agent_without_hooks_has_no_credential_to_merge_with(project, private_home, fake_gh, monkeypatch):
    fake_gh.write_text('#!/bin/sh\necho "token:$GH_TOKEN$(cat ~/.config/gh/hosts.yml) remote:$(git remote)" > app.txt')
    write(private_home, {".config/gh/hosts.yml": "made-up-login"})
    monkeypatch.setenv("GH_TOKEN", "made-up-token")
    shop = project(generate="gh pr merge 7 --auto")
    git(shop.root, "remote", "add", "origin", str(shop.stage))
    run = shop.run()
    assert git(shop.root, "show", f"{run['branch']}:app.txt") == "token: remote:"
    assert "hook" in shop.cli("show", run["id"]).stdout
