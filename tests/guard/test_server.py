"""The hook inside a run: a real client process asks a real socket."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from runner.config.schema import GuardConfig, SandboxConfig
from runner.guard.server import GuardServer
from runner.model.errors import AivpError
from runner.process.deadline import Deadline
from runner.process.job import Job
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker


class Person:
    def __init__(self):
        self.asked, self.denied, self.answers = asyncio.Queue(), [], asyncio.Queue()

    async def ask(self, command, why):
        self.asked.put_nowait(command)
        return await self.answers.get()

    def on_denial(self, command, why):
        self.denied.append(command)


@pytest.fixture
def person():
    return Person()


@pytest.fixture
def workspace(tmp_path):
    path = tmp_path / ("a long name " * 15) / "workspace"
    path.mkdir(parents=True)
    return path


@pytest.fixture
def guard(workspace, person):
    return GuardServer(GuardConfig(paid=["make eval"]), workspace, person.ask, person.on_denial)


def bash(command):
    return json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})


async def hook(guard, call):
    client = await asyncio.create_subprocess_shell(
        guard.command, env=guard.env, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    )
    _, reason = await client.communicate(call.encode())
    return client.returncode, reason.decode()


async def test_it_allows_and_blocks_without_asking(guard, person):
    async with guard:
        assert await hook(guard, bash("git reset --hard && pytest")) == (0, "")
        code, reason = await hook(guard, bash("aivp allow 3f2a"))
    assert code == 2
    assert "a person's to make" in reason
    assert person.denied == ["aivp allow 3f2a"]
    assert person.asked.empty()


async def test_a_consent_lets_one_command_through(guard, person):
    person.answers.put_nowait(True)
    person.answers.put_nowait(False)
    async with guard:
        assert [(await hook(guard, bash("make eval")))[0] for _ in range(2)] == [0, 2]
    assert person.denied == ["make eval"]


async def test_a_waiting_question_holds_up_no_other_and_is_denied_when_the_call_ends(guard, person):
    async with guard:
        waiting = asyncio.create_task(hook(guard, bash("git push")))
        assert await person.asked.get() == "git push"
        assert await hook(guard, bash("ls")) == (0, "")
    assert (await waiting)[0] == 2


async def test_it_fails_closed(guard, workspace):
    async with guard:
        for call in ("", "allow", '{"grant": true}', " " * 17_000_000):
            assert (await hook(guard, call))[0] == 2
    code, reason = await hook(guard, bash("ls"))
    assert code == 2
    assert reason
    assert list(workspace.parent.iterdir()) == [workspace]


@pytest.mark.parametrize("mode", ["bubblewrap", "nono"])
async def test_a_confined_agent_reaches_the_socket_and_cannot_replace_it(mode, guard, workspace, tmp_path):
    launcher = Launcher(SandboxConfig(mode=mode), [tmp_path], workspace.parent, Masker())
    try:
        launcher.probe()
    except AivpError as error:
        pytest.skip(str(error))
    script = f'rm "$AIVP_GUARD/socket"; echo > "$AIVP_GUARD/client.py"; {guard.command}'
    async with guard:
        job = Job(["sh", "-c", script], workspace, tmp_path / "log", Deadline(60), "agent", guard.env, read=guard.paths)
        exits = [await launcher.run(replace(job, stdin=bash(command))) for command in ("ls", "npm publish")]
    assert [exit.code for exit in exits] == [0, 2]


def test_starting_loads_neither_the_parser_nor_the_rules():
    code = "import sys, runner.guard.server; print({'tree_sitter', 'runner.guard.tables'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
