import os
import re
from types import SimpleNamespace

import pytest

from runner.agents import Hook, Request, make_agent
from runner.config.schema import AgentConfig, SandboxConfig
from runner.model.run import Role
from runner.process.deadline import Deadline
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker
from tests.agents.programs import installed
from tests.support.model_server import ModelServer
from tests.support.repos import make_repo, write


@pytest.fixture(autouse=True)
def no_real_login(monkeypatch):
    for name in list(os.environ):
        if re.match("ANTHROPIC_|CLAUDE|CODEX_|OPENAI_|GEMINI_|GOOGLE_|AWS_", name):
            monkeypatch.delenv(name)


@pytest.fixture
def on_path(monkeypatch):
    def add(*programs):
        for program in programs:
            monkeypatch.setenv("PATH", str(installed(program)), prepend=os.pathsep)

    return add


@pytest.fixture(params=["codex", "claude"])
def kind(request, on_path):
    on_path(request.param)
    return request.param


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def fake_gh(tmp_path, monkeypatch):
    """A `gh` that only writes its arguments into the workspace, from where they would enter the change."""
    write(tmp_path, {"bin/gh": '#!/bin/sh\necho "$@" >> gh-calls.txt\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return tmp_path / "bin/gh"


@pytest.fixture
def workspace(tmp_path):
    return make_repo(tmp_path / "run" / "workspace", {"a.txt": "hello\n"})


@pytest.fixture
def make_launcher(workspace, request):
    """Only a test that is marked `unconfined` starts a sandbox, since one cannot always start inside another."""

    usual = "auto" if request.node.get_closest_marker("unconfined") else "off"

    def make(mode=usual, **sandbox):
        launcher = Launcher(SandboxConfig(mode=mode, **sandbox), [], workspace.parent, Masker())
        launcher.probe()
        return launcher

    return make


@pytest.fixture
def call(workspace, make_launcher):
    """Calls an agent once, and returns the reply, the log and the usage as it was reported."""

    async def call(table, role="generate", *, prompt="Do the task.", guard="true", seconds=60, sandbox=(), **more):
        log, usages = workspace.parent / "call.log", []
        log.write_text("")
        request = Request(
            Role(role),
            prompt,
            workspace,
            log,
            workspace.parent / "scratch",
            Deadline(seconds),
            hook=Hook(guard, 30),
            on_usage=usages.append,
            **more,
        )
        reply = await make_agent("agent", AgentConfig.model_validate(table)).call(
            request, make_launcher(**dict(sandbox))
        )
        return SimpleNamespace(reply=reply, log=log.read_text(), usages=usages)

    return call
