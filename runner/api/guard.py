"""The guard outside a run: judge a command or a tool call, and install the hook."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from runner.guard.classify import classify
from runner.guard.decision import MAX_CALL_BYTES, Decision
from runner.guard.hook import decide
from runner.guard.project import project_at


def check(command: str) -> Decision:
    cwd = str(Path.cwd())
    return classify(command, project_at(cwd), cwd)


def hook(call: BinaryIO) -> Decision:
    return decide(call.read(MAX_CALL_BYTES + 1), Path(), project_at)[1]


def install(agents: Sequence[str]) -> list[str]:
    """Returns what to tell the person."""
    from runner.guard import install

    return [line for agent in agents for line in install.add(agent)]


def uninstall(agents: Sequence[str]) -> list[str]:
    from runner.guard import install

    return [install.remove(agent) for agent in agents]
