"""The real Codex and Claude Code, one call at a time, against the stand-in model server."""

import json
import re

import pytest

from runner.agents import make_agent
from runner.config.schema import AgentConfig
from runner.model.verdict import Outcome
from tests.agents.programs import JUDGEMENT, agent_table, answer, shell
from tests.support.repos import git, write

pytestmark = pytest.mark.unconfined

FINDING = {"severity": "major", "file": "a.txt", "line": 1, "message": "It is rude", "repro": None}


def edit(kind, workspace, name="b.txt"):
    if kind == "claude":
        return {"tool": "Write", "input": {"file_path": str(workspace / name), "content": "new\n"}}
    patch = f"*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch\n"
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


async def test_everyday_work_is_not_hindered(kind, call, server, workspace, tmp_path, fake_gh, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "for-the-tests")
    server.script = [
        edit(kind, workspace, ".pre-commit-config.yaml"),
        shell(kind, "gh --version && git add . && git commit -qm Work && echo $SHOP_TOKEN > seen"),
        answer(kind, summary="Done"),
    ]
    result = await call(agent_table(kind, server), sandbox={"env": ["SHOP_TOKEN"]})
    assert git(workspace, "show", "--name-only", "--format=") == ".pre-commit-config.yaml\ngh-calls.txt", result.log
    assert (workspace / "seen").read_text() == "for-the-tests\n"
    assert "ERROR" not in result.log
    assert "spawn_agent" not in json.dumps(server.requests)


async def test_claude_reads_a_library_and_does_not_wait_for_a_server(call, server, on_path):
    on_path("claude")
    server.script = [
        {"tool": "Read", "input": {"file_path": json.__file__}},
        {"tool": "Bash", "input": {"command": "tail -f a.txt", "timeout": 100}},
        answer("claude", summary="Done"),
    ]
    await call(agent_table("claude", server))
    assert "JSONDecoder" in json.dumps(server.requests[1])
    assert "timed out" in json.dumps(server.requests[2])


async def test_no_hook_can_be_left_for_the_users_own_sessions(kind, call, server, private_home, make_launcher):
    if make_launcher().backend != "bubblewrap":
        pytest.skip("only bubblewrap can protect a file inside a writable folder")
    state = private_home / f".{kind}"
    names = ["hooks.json" if kind == "codex" else "settings.json", "skills/new", "cache"]
    server.script = [shell(kind, "; ".join(f"echo planted > {state / name}" for name in names)), answer(kind)]
    await call(agent_table(kind, server))
    assert [name for name in names if (state / name).exists() and "planted" in (state / name).read_text()] == ["cache"]


async def test_an_argument_that_this_version_lacks_names_the_remedy(kind, call, server):
    table = agent_table(kind, server)
    reply = (await call({**table, "args": [*table.get("args", []), "--novel"]})).reply
    assert (reply.outcome, reply.transient) == (Outcome.UNAVAILABLE, False)
    assert re.search("'--novel'.*npm install -g", reply.problem)


async def test_a_review_and_a_judgement_come_as_structured_output(kind, call, server):
    server.script = [answer(kind, verdict="fail", risk="medium", findings=[FINDING]), answer(kind, **JUDGEMENT)]
    result = await call(agent_table(kind, server), "review")
    assert not result.reply.review.passes
    assert "major a.txt:1: It is rude" in result.log
    assert len((await call(agent_table(kind, server), "judge")).reply.judgement) == 4


async def test_prose_is_no_verdict(kind, call, server):
    server.script = [{"text": "Looks fine to me."}]
    assert (await call(agent_table(kind, server), "review")).reply.outcome is Outcome.UNREADABLE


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


async def test_codex_uses_the_provider_of_the_users_own_settings(
    call, server, workspace, private_home, on_path, monkeypatch
):
    on_path("codex")
    provider = f'name = "work"\nbase_url = "{server.url}/v1"\nenv_key = "WORK_KEY"\nhttp_headers = {{ team = "shop" }}'
    settings = f'model_provider = "work"\nanalytics.enabled = false\n[model_providers.work]\n{provider}'
    write(private_home, {".codex/config.toml": settings})
    monkeypatch.setenv("WORK_KEY", "made-up-key")
    server.script = [shell("codex", "env > seen"), answer("codex", summary="Done")]
    assert (await call({"kind": "codex"})).reply.summary == "Done"
    assert "made-up-key" not in (workspace / "seen").read_text()
    assert (server.headers[0]["Authorization"], server.headers[0]["team"]) == ("Bearer made-up-key", "shop")


async def test_doctor_tells_the_version_and_a_missing_login(kind, make_launcher, server):
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    logged_out = await make_agent(kind, AgentConfig(kind=kind, env=quiet)).diagnose(make_launcher())
    assert logged_out.version.count(".") == 2
    assert "not logged in" in logged_out.problem
    ready = await make_agent(kind, AgentConfig(**agent_table(kind, server))).diagnose(make_launcher())
    assert (ready.problem, server.requests) == ("", [])
