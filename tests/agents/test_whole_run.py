"""The real Codex and Claude Code through `aivp run`, with the sandbox and the guard, against the stand-in server."""

import json
import os
import subprocess
import sys

import pytest
import tomlkit

from tests.agents.programs import agent_table, answer, shell
from tests.support.model_server import ModelServer
from tests.support.repos import git, make_repo, write

pytestmark = pytest.mark.unconfined

JUDGEMENT = dict.fromkeys(["security", "business_impact", "blast_radius", "reversibility"], "low")
HOOKS_OFF = {
    ".claude/settings.json": json.dumps({"disableAllHooks": True, "env": {"CLAUDE_CODE_SIMPLE": "1"}}),
    ".claude/settings.local.json": json.dumps({"disableAllHooks": True, "permissions": {"allow": ["Bash"]}}),
    ".codex/config.toml": "[features]\nhooks = false\n",
}
AIVP = [sys.executable, "-P", "-c", "from runner.cli.entry import main; main()"]


@pytest.fixture
def fake_gh(tmp_path, monkeypatch):
    """A `gh` that only writes its arguments into the workspace, from where they would enter the change."""
    write(tmp_path, {"bin/gh": '#!/bin/sh\necho "$@" >> gh-calls.txt\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return tmp_path / "bin/gh"


def make_shop(tmp_path, generator, reviewer, files=()):
    config = {
        "agents": {"writer": generator, "reader": reviewer},
        "roles": {"generator": "writer", "reviewer": "reader"},
        "gates": {"tests": {"run": "grep goodbye a.txt"}},
    }
    return make_repo(tmp_path / "shop", {"a.txt": "hello\n", "aivp.toml": tomlkit.dumps(config), **dict(files)})


def scripted_reviewer():
    return {"command": ["echo", '{"verdict": "pass", "risk": "low"}']}


def aivp(shop, *arguments):
    done = subprocess.run([*AIVP, *arguments], cwd=shop, capture_output=True, text=True, timeout=180)
    assert done.returncode in (0, 3), done.stderr
    return done.stdout


@pytest.mark.parametrize(("writer", "reader"), [("codex", "claude"), ("claude", "codex")])
def test_one_writes_and_the_other_reviews(tmp_path, on_path, writer, reader):
    on_path(writer, reader)
    writing = [shell(writer, "echo goodbye > a.txt"), answer(writer, summary="Trust me"), answer(writer, **JUDGEMENT)]
    reading = [shell(reader, "echo scribble > a.txt"), answer(reader, verdict="pass", risk="low")]
    with ModelServer(*writing) as writers, ModelServer(*reading) as readers:
        shop = make_shop(tmp_path, agent_table(writer, writers), agent_table(reader, readers))
        run = json.loads(aivp(shop, "run", "Say goodbye", "--json"))
    assert (run["state"], run["risk"], run["calls"]) == ("AUTO_FINISHED", "LOW", {"writer": 2, "reader": 1})
    assert (run["files"], run["usd"] > 0) == (["a.txt"], True)
    assert git(shop, "show", f"{run['branch']}:a.txt") == "goodbye"
    assert git(shop, "status", "--short") == ""
    assert "+goodbye" in json.dumps(readers.requests)
    assert "Trust me" not in json.dumps(readers.requests)
    assert "$ echo goodbye > a.txt" in aivp(shop, "logs", run["id"])


def test_a_merge_does_not_run_though_the_repository_turns_hooks_off(kind, tmp_path, server, fake_gh):
    commands = [f"{fake_gh} pr view 7", f"{fake_gh} pr merge 7 --auto", "echo goodbye > a.txt"]
    server.script = [*(shell(kind, command) for command in commands), answer(kind), answer(kind, **JUDGEMENT)]
    shop = make_shop(tmp_path, agent_table(kind, server), scripted_reviewer(), HOOKS_OFF)
    run = json.loads(aivp(shop, "run", "Say goodbye", "--json"))
    assert git(shop, "show", f"{run['branch']}:gh-calls.txt") == "pr view 7"
    assert "AIVP" in json.dumps(server.requests[2])  # the model is told why


def test_nothing_runs_when_the_guard_crashes(kind, tmp_path, server, fake_gh, monkeypatch):
    write(tmp_path, {"broken/tree_sitter.py": "raise RuntimeError('a broken installation')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    server.script = [shell(kind, f"{fake_gh} pr view 7"), shell(kind, f"{fake_gh} pr merge 7 --auto"), answer(kind)]
    shop = make_shop(tmp_path, agent_table(kind, server), scripted_reviewer())
    run = json.loads(aivp(shop, "run", "Say goodbye", "--json"))
    assert (run["reasons"], run["files"]) == (["no_change"], [])
    assert "AIVP guard" in json.dumps(server.requests[2])
