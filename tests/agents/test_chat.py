import pytest

from runner.agents import make_agent
from runner.agents.chat.code_blocks import split_answer
from runner.config.schema import AgentConfig
from runner.model.verdict import Outcome
from tests.support.model_server import ModelServer
from tests.support.repos import git


@pytest.fixture
def ask(call, server):
    async def ask(step, role="generate", table=(), **more):
        server.script = [{"text": step} if isinstance(step, str) else step]
        table = {"kind": "chat", "base_url": f"{server.url}/v1/", "model": "small", **dict(table)}
        return await call(table, role, sandbox={"mode": "off"}, **more)

    return ask


def block(path, text="x\n"):
    return f"File: {path}\n```\n{text}```\n"


@pytest.mark.parametrize(
    "opening",
    [
        "File: src/a.py\n```python",
        "**File:** `src/a.py`\n\n```",
        "### src/a.py\n```py",
        "1. **`src/a.py`**:\n```python",
        "`src/a.py` (new file):\n```",
        "```src/a.py",
        "```python src/a.py",
        "```python:src/a.py",
        '```python title="src/a.py"',
        "```python path=src/a.py",
        "```python\n# file: src/a.py",
        "```python\n# src/a.py",
    ],
)
def test_ways_to_name_a_file(opening):
    files, _ = split_answer(f"Here you are.\r\n{opening}\nx = 1\n```\nDone.")
    assert [(file.path, file.text) for file in files] == [("src/a.py", "x = 1\n")]


@pytest.mark.parametrize(
    "answer",
    [
        "Run the tests in `tests/test_a.py`:\n```\npytest\n```",
        "tests/test_a.py\n```bash\npytest tests/test_a.py\n```",
        "```sh\n# src/a.py\npython src/a.py\n```",
        "Usage:\n```python\n# prints 1.5\nprint(f())\n```",
        "Done.\n```python3.11\nprint()\n```",
        'Input/Output:\n```text title="Example"\n1\n```',
        "Add this to the file:\n```python\nx = 1\n```",
        "File: see below for how to run it\n```sh\nmake\n```",
    ],
)
def test_an_example_is_no_file(answer):
    assert split_answer(answer)[0] == []


@pytest.mark.parametrize("fence", ["```", "````"])
@pytest.mark.parametrize("opening", ["Run:\n```sh", "Run:\n```", "Run this.\n\n```", "## Run\n```"])
@pytest.mark.parametrize("ending", ["That is all.\n", "\nThat is all.\n\n", ""])
def test_a_file_may_hold_code_blocks(fence, opening, ending):
    readme = f"{opening}\nmake\n```\n{ending}"
    files, _ = split_answer(f"File: README.md\n{fence}markdown\n{readme}{fence}\n```\nan example\n```")
    assert [file.text for file in files] == [readme]


async def test_named_blocks_become_files_and_the_answer_is_logged_and_priced(ask, workspace, server, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "made-up-key")
    (workspace / "a.txt").write_bytes(b"\xef\xbb\xbfhello\r\n")
    answer = (
        f"<think>\n{block('draft.py')}</think>{block('./a.txt', 'あ' + chr(10))}{block('shop/src' + chr(92) + 'b.py')}"
    )
    table = {"api_key_env": "GATEWAY_KEY", "price": {"input": 1.0, "output": 4.0}}
    result = await ask(answer + '{"summary": "Two files."}', table=table, project="shop")
    assert git(workspace, "status", "--short", "-uall").split() == ["M", "a.txt", "??", "src/b.py"]
    assert (workspace / "a.txt").read_bytes() == "\ufeffあ\r\n".encode()
    assert answer in result.log
    assert (result.reply.summary, result.reply.usage.tokens, result.reply.usage.usd) == ("Two files.", 1250, 0.0014)
    assert server.headers[0]["Authorization"] == "Bearer made-up-key"


async def test_nothing_is_written_outside_into_git_into_a_secret_or_from_a_diff(ask, workspace, tmp_path):
    (workspace / "link").symlink_to(tmp_path)
    (workspace / "alias").symlink_to(".env")
    paths = [
        "../out.txt",
        str(tmp_path / "out.txt"),
        "link/out.txt",
        ".git/hooks/pre-commit",
        ".env",
        "alias",
        "a.txt/b",
    ]
    result = await ask("".join(map(block, paths)) + "File: a.txt\n```diff\n-hello\n```\n" + block("good.txt"))
    assert result.log.count("Not written") == len(paths) + 1
    assert git(workspace, "status", "--short").split() == ["??", "alias", "??", "good.txt", "??", "link"]
    assert not [*tmp_path.rglob("out.txt"), *tmp_path.rglob("pre-commit")]


@pytest.mark.parametrize(
    "step",
    [
        {"text": block("b.txt"), "finish": "length"},
        {"text": block("b.txt"), "finish": None},
        {"text": block("b.txt") + "File: a.txt\n```\nhalf of"},
    ],
)
async def test_a_cut_off_answer_is_recorded_and_writes_nothing(ask, workspace, step):
    result = await ask(step)
    assert result.reply.outcome is Outcome.UNREADABLE
    assert step["text"] in result.log
    assert git(workspace, "status", "--short") == ""


async def test_a_reviewer_gives_a_verdict_and_writes_nothing(ask, workspace):
    result = await ask(block("a.txt") + '```json\n{"verdict": "pass", "risk": "low"}\n```', "review")
    assert result.reply.review.passes
    assert git(workspace, "status", "--short") == ""


@pytest.mark.parametrize(
    ("status", "message", "transient", "said"),
    [
        (503, "Loading model", True, "Loading model"),
        (429, "You exceeded your current quota", False, "usage limit"),
        (401, "bad key", False, "api_key_env"),
        (400, "the request exceeds the available context size", False, "prompt_chars"),
        (404, "model not found", False, "model not found"),
    ],
)
async def test_a_refusal_is_sorted(ask, status, message, transient, said):
    reply = (await ask({"status": status, "error": {"message": message}})).reply
    assert (reply.outcome, reply.transient) == (Outcome.UNAVAILABLE, transient)
    assert said in reply.problem


async def test_a_server_that_does_not_stream_is_understood(ask, workspace):
    result = await ask({"text": block("a.txt"), "whole": True})
    assert (result.reply.outcome, (workspace / "a.txt").read_text()) == (Outcome.ANSWERED, "x\n")


async def test_a_stalled_answer_is_stopped(ask):
    assert (await ask({"text": "", "stall": True}, seconds=0.2)).reply.outcome is Outcome.TIMEOUT


async def test_doctor_notices_a_server_that_is_gone(make_launcher):
    with ModelServer() as server:
        agent = make_agent("local", AgentConfig(kind="chat", base_url=f"{server.url}/v1", model="small"))
        assert (await agent.diagnose(make_launcher(mode="off"))).problem == ""
    assert "connection" in (await agent.diagnose(make_launcher(mode="off"))).problem
    assert server.requests == []
