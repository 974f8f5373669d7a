"""`aivp guard install`, down to the real agents against a stand-in model server."""

import json
import os
import subprocess
import tomllib

import pytest

from runner.api import guard
from runner.model.errors import AivpError
from tests.agents.programs import agent_table, installed, shell
from tests.support.model_server import ModelServer
from tests.support.repos import write

OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}


@pytest.fixture
def codex_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(installed("codex")), prepend=os.pathsep)


def test_it_keeps_other_settings_and_can_be_repeated_and_undone(private_home):
    before = {"model": "速い", "hooks": {"PreToolUse": [OWN_HOOK], "Stop": []}}
    write(private_home, {"dotfiles/claude.json": json.dumps(before)})
    settings = private_home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.symlink_to(private_home / "dotfiles/claude.json")
    guard.install("claude")
    once = settings.read_text()
    guard.install("claude")
    assert settings.read_text() == once
    assert len(json.loads(once)["hooks"]["PreToolUse"]) == 2
    guard.uninstall("claude")
    assert json.loads(settings.read_text()) == before
    assert settings.is_symlink()


def test_a_file_keeps_its_indentation_line_ends_and_mode(private_home):
    text = '{\r\n\t"model": "fast"\r\n}\r\n'
    write(private_home, {".claude/settings.json": "\ufeff" + text})
    settings = private_home / ".claude/settings.json"
    settings.chmod(0o600)
    guard.install("claude")
    guard.uninstall("claude")
    assert (settings.read_bytes(), settings.stat().st_mode & 0o777) == (text.encode(), 0o600)


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": {"PreToolUse": {}}}', '{"hooks": {"PreToolUse": [7]}}'])
def test_a_file_that_it_cannot_read_is_left_alone(text, private_home):
    write(private_home, {".claude/settings.json": text})
    with pytest.raises(AivpError, match=r"settings\.json"):
        guard.install("claude")
    assert (private_home / ".claude/settings.json").read_text() == text


def test_it_says_when_the_hook_is_not_active(private_home, monkeypatch):
    write(private_home, {".claude/settings.json": '{"disableAllHooks": true}'})
    monkeypatch.setenv("PATH", str(private_home))
    assert "NOT active" in guard.install("claude")
    assert "NOT active" in guard.install("codex")


def test_undoing_restores_codexs_configuration(private_home, codex_on_path):
    text = '# mine\r\nmodel = "fast"\r\n\r\n[tui]\r\nanimations = false\r\n'
    write(private_home, {".codex/config.toml": text})
    config = private_home / ".codex/config.toml"
    guard.install("codex")
    once = config.read_text()
    guard.install("codex")
    assert config.read_text() == once
    assert "trusted_hash" in once
    guard.uninstall("codex")
    assert config.read_bytes() == text.encode()
    assert not (private_home / ".codex/hooks.json").exists()


def test_a_later_hook_keeps_codexs_trust_when_the_guard_goes(private_home, codex_on_path):
    guard.install("codex")
    hooks, config = private_home / ".codex/hooks.json", private_home / ".codex/config.toml"
    settings = json.loads(hooks.read_text())
    settings["hooks"]["PreToolUse"].append(OWN_HOOK)
    hooks.write_text(json.dumps(settings))
    config.write_text(f'{config.read_text()}\n[hooks.state."{hooks}:pre_tool_use:1:0"]\ntrusted_hash = "own"\n')
    guard.uninstall("codex")
    assert tomllib.loads(config.read_text())["hooks"]["state"] == {f"{hooks}:pre_tool_use:0:0": {"trusted_hash": "own"}}


@pytest.mark.parametrize(
    ("agent", "args"),
    [
        ("claude", ["-p", "--allowedTools", "Bash"]),
        ("codex", ["exec", "-s", "danger-full-access", "--disable", "plugins"]),
    ],
)
def test_the_real_agent_obeys_the_installed_hook(agent, args, repo, private_home, aivp, monkeypatch):
    monkeypatch.setenv("PATH", str(installed(agent)), prepend=os.pathsep)
    write(repo, {"gh": '#!/bin/sh\necho "$*" >> ran\n'})
    (repo / "gh").chmod(0o755)
    assert "guarded" in aivp("guard", "install", agent).stdout
    steps = [shell(agent, command) for command in ("./gh pr merge 7", "./gh workflow run ci", "./gh pr view 7")]
    with ModelServer(*steps, {"text": "Done."}) as server:
        table = agent_table(agent, server)
        env = {"PATH": os.environ["PATH"], "HOME": str(private_home), **table.get("env", {})}
        command = [agent, *args, *table.get("args", [])]
        subprocess.run(command, cwd=repo, env=env, input="Go.", text=True, capture_output=True, check=True, timeout=120)
    assert (repo / "ran").read_text() == "pr view 7\n"
    assert "A person merges it" in json.dumps(server.requests[1])
