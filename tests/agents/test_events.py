"""Event streams that the stand-in server cannot draw from the real programs, replayed by fakes."""

import json
import os
import shlex

import pytest

from runner.model.verdict import Outcome
from tests.support.repos import write

HOOKS = [{"source": "sessionFlags", "enabled": True, "key": "ours", "currentHash": "sha256:0"}]
VERDICT = {"verdict": "pass", "risk": "low"}
ENDINGS = {
    "claude": [{"type": "result", "subtype": "success", "is_error": False, "structured_output": VERDICT}],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(VERDICT)}},
        {"type": "turn.completed", "usage": {"input_tokens": 9, "cached_input_tokens": 0, "output_tokens": 1}},
    ],
}


def fake(kind, *events, hooks=HOOKS):
    def printed(*lines):
        return shlex.join(["printf", r"%s\n", *(line if isinstance(line, str) else json.dumps(line) for line in lines)])

    listing = printed({"id": "hooks", "result": {"data": [{"hooks": hooks}]}}) if hooks is not None else "exit 2"
    script = f'if [ "$1" = app-server ]; then {listing}; else {printed(*events)}; fi'
    return {"kind": kind, "command": ["sh", "-c", script, kind]}


def claude_error(text):
    return {"type": "result", "subtype": "success", "is_error": True, "api_error_status": 429, "result": text}


@pytest.mark.parametrize("name", ENDINGS)
async def test_unknown_events_are_logged_and_not_fatal(call, name):
    odd = ["A banner", {"type": "novel", "x": 1}, {"type": "assistant"}, {"type": "item.completed", "item": 3}, [], {}]
    result = await call(fake(name, *odd, *ENDINGS[name]), "review")
    assert result.reply.review.passes
    assert "A banner\n· Unknown event: novel\n" in result.log


@pytest.mark.parametrize(
    ("agent", "when"),
    [
        (fake("claude", claude_error("You've hit your limit · resets 3pm (Asia/Tokyo)")), "3pm (Asia/Tokyo)"),
        (fake("claude", claude_error("Claude AI usage limit reached|1800000000")), "2027-01-1"),
        (
            fake(
                "claude",
                {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1800000000}},
                claude_error("Request rejected (429)"),
            ),
            "2027-01-1",
        ),
        (
            fake(
                "codex", {"type": "turn.failed", "error": {"message": "You've hit your usage limit. Try at 3:05 PM."}}
            ),
            "3:05 PM",
        ),
    ],
)
async def test_a_usage_limit_names_its_reset_time_and_is_not_tried_again(call, agent, when):
    reply = (await call(agent, "review")).reply
    assert (reply.outcome, reply.transient) == (Outcome.UNAVAILABLE, False)
    assert when in reply.problem


@pytest.mark.unconfined
async def test_codex_may_be_installed_in_its_own_state_folder(call, private_home, monkeypatch):
    program = private_home / ".codex/packages/standalone/current/codex"
    write(program.parent, {"codex": "#!/bin/sh\n" + fake("codex", *ENDINGS["codex"])["command"][2]})
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    assert (await call({"kind": "codex"}, "review")).reply.review.passes


@pytest.mark.parametrize("hooks", [[], [{**HOOKS[0], "enabled": False}], None])
async def test_codex_is_not_started_unless_it_takes_the_hook(call, hooks):
    reply = (await call(fake("codex", *ENDINGS["codex"], hooks=hooks), "review")).reply
    assert (reply.outcome, "guard" in reply.problem) == (Outcome.UNAVAILABLE, True)
