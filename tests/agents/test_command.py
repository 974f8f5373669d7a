import pytest

from runner.model.verdict import Outcome

PASS = """echo '{"verdict": "pass", "risk": "low"}'"""


def script(text, **more):
    return {"command": ["sh", "-c", text], **more}


async def test_it_gets_the_whole_prompt_and_its_role_and_may_read_to_the_end(call, workspace):
    prompt = "日本語\n" * 100_000
    agent = script(f'cat > prompt; echo "$AIVP_ROLE $AIVP_ATTEMPT $AIVP_PERSONA"; echo warning >&2; {PASS}')
    result = await call(agent, "review", prompt=prompt, fixes=1, persona="quick")
    assert result.reply.review.passes
    assert (workspace / "prompt").read_text() == prompt
    assert {"review 1 quick", "warning"} <= set(result.log.splitlines())


@pytest.mark.parametrize(
    ("agent", "role", "outcome", "transient"),
    [
        (script("true"), "generate", Outcome.ANSWERED, False),
        (script("true"), "review", Outcome.UNREADABLE, False),
        (script(f"{PASS} >&2"), "review", Outcome.UNREADABLE, False),
        (script("echo busy >&2; exit 1"), "generate", Outcome.UNAVAILABLE, True),
        (script(f"{PASS}; exit 1"), "review", Outcome.CRASHED, False),
        (script("no-such-program"), "generate", Outcome.UNAVAILABLE, False),
        ({"command": ["no-such-program"]}, "generate", Outcome.UNAVAILABLE, False),
        ({"command": ["./no-such-script"]}, "generate", Outcome.UNAVAILABLE, False),
    ],
)
async def test_how_it_ends(call, agent, role, outcome, transient):
    reply = (await call(agent, role)).reply
    assert (reply.outcome, reply.transient, reply.review) == (outcome, transient, None)
    assert bool(reply.problem) == (outcome is not Outcome.ANSWERED)


async def test_a_reviewer_may_exit_with_a_failure_to_say_no(call):
    agent = script("""echo '{"verdict": "fail", "findings": [{"severity": "major"}]}'; exit 1""")
    assert not (await call(agent, "review")).reply.review.passes


@pytest.mark.parametrize("stream", [1, 2])
async def test_its_last_words_are_quoted(call, stream):
    assert "(Error: rate limited)" in (await call(script(f"echo Error: rate limited >&{stream}; exit 1"))).reply.problem


async def test_it_is_stopped_when_its_time_is_up(call):
    assert (await call(script("sleep 600"), seconds=0.1)).reply.outcome is Outcome.TIMEOUT


@pytest.mark.parametrize(
    ("usage", "table", "usd"),
    [
        ('{"input_tokens": 1000, "usd": 0.25}', {}, 0.25),
        ('{"input_tokens": 1000, "output_tokens": 100}', {"price": {"input": 2.0, "output": 10.0}}, 0.003),
        ('{"input_tokens": 1000}', {}, None),
        ('{"input_tokens": 1000, "usd": 0}', {}, None),
        ('{"usd": -5}', {}, None),
    ],
)
async def test_it_may_report_usage(call, usage, table, usd):
    reply = (await call(script(f"""echo '{{"usage": {usage}}}'""", **table))).reply
    assert (reply.outcome, reply.usage.usd) == (Outcome.ANSWERED, usd)


async def test_it_gets_its_own_key_alone_and_the_log_masks_it(call, workspace, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-own-key")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-other-key")
    result = await call(script("env | tee seen", api_key_env="MY_KEY"))
    seen = (workspace / "seen").read_text()
    assert "made-up-own-key" in seen
    assert "made-up-other-key" not in seen
    assert "made-up-own-key" not in result.log


async def test_a_private_key_on_stdout_is_masked_in_all_its_lines(call):
    body, label = "bWFkZS11cCBrZXkgZm9yIGEgdGVzdA" * 2, "RSA PRIVATE KEY-----"
    result = await call(script(f"printf '%s\\n' '-----BEGIN {label}' {body} {body} '-----END {label}' after"))
    assert body not in result.log
    assert result.log.endswith("after\n")
