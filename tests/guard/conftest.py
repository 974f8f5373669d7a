import json
import subprocess
import sys

import pytest

from runner.guard.classify import classify
from runner.guard.project import Project
from tests.support.repos import git, make_repo


@pytest.fixture(autouse=True)
def own_agent_settings(monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.delenv("CODEX_HOME", raising=False)


@pytest.fixture
def repo(tmp_path):
    repo = make_repo(tmp_path / "shop", {"src/app.py": "", "Makefile": ""})
    git(repo, "switch", "-qc", "aivp/x")
    return repo


@pytest.fixture
def tier(repo):
    return lambda command, **settings: classify(command, Project(str(repo), **settings), str(repo)).tier


@pytest.fixture
def aivp(repo):
    def run(*args, stdin=""):
        command = [sys.executable, "-I", "-m", "runner.cli.entry", *args]
        return subprocess.run(command, cwd=repo, input=stdin, capture_output=True, text=True)

    return run


@pytest.fixture
def tool_call(repo):
    return lambda tool, **given: json.dumps({"cwd": str(repo), "tool_name": tool, "tool_input": given})
