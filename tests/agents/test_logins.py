import json

import pytest

from runner.agents import make_agent
from runner.config.schema import AgentConfig
from tests.support.repos import write

SUBSCRIPTIONS = {
    ".codex/auth.json": json.dumps({"auth_mode": "chatgpt", "tokens": {"access_token": "made-up"}}),
    ".claude.json": json.dumps({"oauthAccount": {"emailAddress": "test@example.invalid"}}),
}


def agent(kind, **more):
    return make_agent(kind, AgentConfig(kind=kind, **more))


@pytest.mark.parametrize(("name", "key"), [("codex", "CODEX_API_KEY"), ("claude", "ANTHROPIC_API_KEY")])
def test_a_key_that_outranks_a_subscription_is_shown(private_home, monkeypatch, name, key):
    assert agent(name).info().billing == "no login found"
    write(private_home, SUBSCRIPTIONS)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-unused")
    assert agent(name).info().billing == "subscription login"
    monkeypatch.setenv(key, "made-up-key")
    assert agent(name).info().billing == f"API key in {key}, not your subscription"


def test_the_model_comes_from_args_then_the_key_then_the_users_own_settings(private_home):
    write(private_home, {".codex/config.toml": 'model = "own"', ".claude/settings.json": '{"model": "own"}'})
    for name in "codex", "claude":
        assert (agent(name).info().model, agent(name).info().priced) == ("own", False)
        assert agent(name, model="set").info().model == "set"
        assert agent(name, model="set", args=["--model=given"]).info().model == "given"
    assert agent("codex", model="gpt-5.5").info().priced


@pytest.mark.parametrize("text", ["", "[]", "{", "model = 1\nmodel_providers = 2\nmodel_provider = []", '{"env": 1}'])
def test_broken_settings_of_the_programs_are_passed_over(private_home, text):
    write(private_home, dict.fromkeys([*SUBSCRIPTIONS, ".codex/config.toml", ".claude/settings.json"], text))
    assert [agent(name).info().model for name in ("codex", "claude")] == [None, None]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("claude", {"args": ["--bare"]}),
        ("claude", {"args": ["--safe-mode"]}),
        ("claude", {"args": ["--settings", "{}"]}),
        ("claude", {"args": ["--setting-sources=project"]}),
        ("claude", {"command": ["claude", "--bare"]}),
        ("claude", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}),
        ("codex", {"args": ["--disable", "hooks"]}),
        ("codex", {"args": ["--enable=unified_exec_tty"]}),
        ("codex", {"args": ["-c", "features.codex_hooks=false"]}),
        ("codex", {"args": ["-cfeatures={}"]}),
        ("codex", {"args": ["--config=hooks.state={}"]}),
        ("codex", {"args": ["-c", "hooks.PreToolUse=[]"]}),
        ("codex", {"args": ["--dangerously-bypass-hook-trust"]}),
        ("codex", {"args": ["--trust"]}),
        ("codex", {"args": ["-p", "loose"]}),
    ],
)
def test_settings_that_could_remove_the_hook_are_refused(name, table):
    assert "guard" in agent(name, **table).problem()


@pytest.mark.parametrize(("name", "args"), [("codex", ["-c", "model=hook-7"]), ("claude", ["--effort", "high"])])
def test_a_missing_program_names_its_package(monkeypatch, name, args):
    monkeypatch.setenv("PATH", "")
    assert "npm install -g @" in agent(name, args=args).problem()
