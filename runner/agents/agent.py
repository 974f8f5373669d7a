"""What every kind of agent is asked, and what it offers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from runner.model.plan import AgentInfo
from runner.model.run import Role
from runner.model.verdict import Reply, Usage

if TYPE_CHECKING:
    from runner.config.schema import AgentConfig
    from runner.process.deadline import Deadline
    from runner.process.launcher import Launcher

# By name, so that a run imports only the kinds that it uses.
KINDS = {
    "chat": "runner.agents.chat.agent:ChatAgent",
    "claude": "runner.agents.claude.agent:ClaudeAgent",
    "codex": "runner.agents.codex.agent:CodexAgent",
    "command": "runner.agents.command:CommandAgent",
}


@dataclass(frozen=True)
class Hook:
    """The guard, as an agent's PreToolUse hook."""

    command: str  # for a shell; it exits 0 to allow, and in every other case 2, with a reason on stderr
    seconds: float
    paths: list[Path] = field(default_factory=list)  # what it must reach inside the sandbox
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    role: Role
    prompt: str
    cwd: Path
    log: Path
    scratch: Path  # a folder for this call's own files, outside `cwd`
    deadline: Deadline
    fixes: int = 0
    persona: str | None = None
    project: str = ""  # the name of the repository's folder
    usd_left: float | None = None
    hook: Hook | None = None
    on_usage: Callable[[Usage], None] = lambda usage: None  # the call's total so far
    on_command: Callable[[str], None] = lambda command: None  # the exact command line


@dataclass(frozen=True)
class Diagnosis:
    version: str = ""
    login: str = ""
    problem: str = ""  # the cause and the remedy; empty when the agent is ready


class Agent(Protocol):
    prompt_chars: int  # the longest prompt that it is sent

    def info(self) -> AgentInfo:
        """Its model and billing route. Starts no process and uses no network."""

    def problem(self) -> str | None:
        """Why it cannot be called, as far as that shows without starting it."""

    async def diagnose(self, launcher: Launcher) -> Diagnosis:
        """Its version and login, without spending."""

    async def call(self, request: Request, launcher: Launcher) -> Reply:
        """One try. A fault of the agent's is a reply, never an exception."""


def make_agent(name: str, config: AgentConfig) -> Agent:
    agent: Agent = resolve_name(KINDS[config.kind])(name, config)
    return agent
