"""The real Codex and Claude Code, one call at a time, against the stand-in model server."""

import json

import pytest

from runner.agents import make_agent
from runner.config.schema import AgentConfig
from runner.model.verdict import Outcome
from tests.agents.programs import agent_table, answer, shell
from tests.support.repos import write

pytestmark = pytest.mark.unconfined

FINDING = {"severity": "major", "file": "a.txt", "line": 1, "message": "It is rude", "repro": None}
JUDGEMENT = dict.fromkeys(["security", "business_impact", "blast_radius", "reversibility"], "low")


def edit(kind, workspace):
    if kind == "claude":
        return {"tool": "Write", "input": {"file_path": str(workspace / "b.txt"), "content": "new\n"}}
    patch = "*** Begin Patch\n*** Add File: b.txt\n+new\n*** End Patch\n"
    return {"tool": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}))"}


@pytest.mark.parametrize("mode", ["auto", "nono"])
async def test_a_writer_works_with_a_readable_log_and_a_live_cost(kind, call, server, workspace, mode):
    server.script = [
        {"text": "I will edit.", **edit(kind, workspace)},
        shell(kind, "cat a.txt b.txt; t=$(mktemp) && echo temp works"),
        answer(kind, summary="Added b.", conflict=None),
    ]
    result = await call(agent_table(kind, server), sandbox={"mode": mode})
    assert (result.reply.outcome, result.reply.summary) == (Outcome.ANSWERED, "Added b.")
    for part in ["I will edit.\n· Write b.txt\n$ cat a.txt b.txt", "  hello\n  new\n  temp works\n", "Added b."]:
        assert part in result.log
    assert "{" not in result.log
    assert "Unknown" not in result.log
    usage = result.reply.usage
    assert (usage.cached_tokens, usage.output_tokens, usage.partial) == (600, 150, False)
    assert 0 < result.usages[0].usd < result.usages[-1].usd == pytest.approx(usage.usd)


async def test_a_review_and_a_judgement_come_as_structured_output(kind, call, server):
    server.script = [answer(kind, verdict="fail", risk="medium", findings=[FINDING]), answer(kind, **JUDGEMENT)]
    result = await call(agent_table(kind, server), "review")
    assert not result.reply.review.passes
    assert "major a.txt:1: It is rude" in result.log
    assert len((await call(agent_table(kind, server), "judge")).reply.judgement) == 4


async def test_prose_is_no_verdict(kind, call, server):
    server.script = [{"text": "Looks fine to me."}]
    assert (await call(agent_table(kind, server), "review")).reply.outcome is Outcome.UNREADABLE


@pytest.mark.parametrize(
    ("status", "error", "transient", "said"),
    [
        (429, {"type": "rate_limit_error", "message": "Slow down"}, True, "429"),
        (401, {"type": "authentication_error", "message": "invalid api key"}, False, "not logged in"),
    ],
)
async def test_a_failure_before_any_output_is_sorted(kind, call, server, status, error, transient, said):
    server.script = [{"status": status, "error": error, "headers": {"x-should-retry": "false"}}]
    table = agent_table(kind, server)
    table["env"] = {**table.get("env", {}), "CLAUDE_CODE_MAX_RETRIES": "0"}
    reply = (await call(table)).reply
    assert (reply.outcome, reply.transient, reply.usage.usd) == (Outcome.UNAVAILABLE, transient, None)
    assert said in reply.problem


async def test_a_failure_after_output_keeps_its_cost(kind, call, server):
    server.script = [shell(kind, "true"), {"status": 400, "error": {"type": "invalid_request_error", "message": "No"}}]
    reply = (await call(agent_table(kind, server))).reply
    assert (reply.outcome, reply.transient, reply.usage.partial) == (Outcome.CRASHED, False, True)
    assert reply.usage.usd > 0


async def test_an_endless_call_is_stopped_at_the_limit_in_usd(kind, call, server):
    server.script = [shell(kind, "true")]
    reply = (await call(agent_table(kind, server), usd_left=0.01)).reply
    assert reply.outcome is Outcome.TIMEOUT
    assert "USD" in reply.problem
    assert reply.usage.usd >= 0.01


async def test_neither_the_repository_nor_other_logins_and_hooks_reach_it(
    kind, call, server, workspace, private_home, monkeypatch
):
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {workspace}/other-hook"}]}]}}
    write(workspace, dict.fromkeys(["AGENTS.md", "CLAUDE.md", "a.txt"], "STEERING"))
    for root in workspace, private_home:
        write(root, dict.fromkeys([".claude/settings.json", ".codex/hooks.json"], json.dumps(hooks)))
    write(workspace, {".codex/config.toml": 'developer_instructions = "STEERING"'})
    write(private_home, {".codex/config.toml": f'[projects."{workspace}"]\ntrust_level = "trusted"'})
    monkeypatch.setenv("CODEX_API_KEY" if kind == "claude" else "ANTHROPIC_API_KEY", "STEERING")
    monkeypatch.setenv("OWN_KEY", "made-up-own-key")
    server.script = [shell(kind, "env > seen"), answer(kind, summary="Done")]
    await call({**agent_table(kind, server), "api_key_env": "OWN_KEY"}, prompt="Read @a.txt please")
    assert "STEERING" not in json.dumps(server.requests) + (workspace / "seen").read_text()
    assert "made-up" not in (workspace / "seen").read_text()  # the project's tests must not spend the agent's key
    assert not (workspace / "other-hook").exists()


@pytest.mark.parametrize("guard", ["kill -9 $$", "echo '{not json'; exit 1"])
async def test_a_broken_hook_lets_nothing_through(kind, call, server, workspace, guard):
    server.script = [shell(kind, "touch ran"), answer(kind, summary="Done")]
    await call(agent_table(kind, server), guard=guard)
    assert len(server.requests) > 1
    assert not (workspace / "ran").exists()


async def test_claude_may_do_nothing_when_its_hook_vanishes(call, server, workspace, on_path):
    on_path("claude")
    server.script = [shell("claude", "touch ran"), answer("claude", summary="Done")]
    table = {**agent_table("claude", server), "command": ["sh", "-c", 'exec claude "$@" --bare', "wrapper"]}
    reply = (await call(table)).reply
    assert (reply.outcome, "guard" in reply.problem) == (Outcome.UNAVAILABLE, True)
    assert not (workspace / "ran").exists()


async def test_codex_cannot_type_into_a_shell_behind_the_hooks_back(call, server, workspace, on_path):
    on_path("codex")
    typing = (
        'const shell = await tools.exec_command({cmd: "sh", tty: %s, yield_time_ms: 300});'
        'await tools.write_stdin({session_id: shell.session_id, chars: "touch ran\\n", yield_time_ms: 500})'
    )
    server.script = [*({"tool": "exec", "input": typing % tty} for tty in ("true", "false")), answer("codex")]
    assert (await call(agent_table("codex", server))).reply.outcome is Outcome.ANSWERED
    assert not (workspace / "ran").exists()


async def test_codex_uses_the_provider_of_the_users_own_settings(call, server, private_home, on_path, monkeypatch):
    on_path("codex")
    provider = f'name = "work"\nbase_url = "{server.url}/v1"\nenv_key = "WORK_KEY"\nhttp_headers = {{ team = "shop" }}'
    settings = f'model_provider = "work"\nanalytics.enabled = false\n[model_providers.work]\n{provider}'
    write(private_home, {".codex/config.toml": settings})
    monkeypatch.setenv("WORK_KEY", "made-up-key")
    server.script = [answer("codex", summary="Done")]
    assert (await call({"kind": "codex"})).reply.summary == "Done"
    assert (server.headers[0]["Authorization"], server.headers[0]["team"]) == ("Bearer made-up-key", "shop")


async def test_doctor_tells_the_version_and_a_missing_login(kind, make_launcher, server):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    logged_out = await make_agent(kind, AgentConfig(kind=kind, env=quiet)).diagnose(make_launcher())
    assert logged_out.version.count(".") == 2
    assert "not logged in" in logged_out.problem
    ready = await make_agent(kind, AgentConfig(**agent_table(kind, server))).diagnose(make_launcher())
    assert (ready.problem, server.requests) == ("", [])
