"""The guard outside a run: judge a command or a tool call, and install the hook."""

from pathlib import Path
from typing import BinaryIO

from runner.guard.classify import classify
from runner.guard.decision import MAX_CALL_BYTES, Decision
from runner.guard.hook import decide, has_a_prompt
from runner.guard.project import project_at


def check(command: str) -> Decision:
    cwd = str(Path.cwd())
    return classify(command, project_at(cwd), cwd)


def hook(stdin: BinaryIO) -> tuple[Decision, bool]:
    """The decision, and whether it is a question that the agent would put to a person."""
    call = stdin.read(MAX_CALL_BYTES + 1)
    _, decision = decide(call, Path(), project_at)
    return decision, decision.tier == "ask" and has_a_prompt(call)


def install(agent: str) -> str:
    """Returns what to tell the person."""
    from runner.guard import install

    return install.add(agent)


def uninstall(agent: str) -> str:
    from runner.guard import install

    return install.remove(agent)
