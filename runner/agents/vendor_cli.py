"""What Codex and Claude Code have in common: a program with a login and a state folder, that prints JSON events."""

import asyncio
import dataclasses
import os
import re
import shlex
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from runner.agents.agent import Diagnosis, Request
from runner.agents.answers import read_answer
from runner.agents.failures import exit_sentence, failure, out_of_time
from runner.agents.transcript import Transcript
from runner.config.schema import AgentConfig
from runner.model.errors import AivpError
from runner.model.verdict import Outcome, Reply
from runner.process.deadline import Deadline
from runner.process.job import Exit, Job
from runner.process.launcher import Launcher

_QUERY_SECONDS = 60
_REFUSED_ARGUMENT = re.compile(r"^error: ((?:unknown option|unexpected argument|option '|invalid value)[^.\n]*)", re.M)


def read_settings(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """A CLI's own settings file. One that is missing or broken holds nothing that AIVP could pass on."""
    try:
        settings = parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


async def run_until(launcher: Launcher, job: Job, stop: asyncio.Future[Any]) -> Exit | None:
    """Run a job, but end it as soon as `stop` has a result. None if it was ended so."""
    running = asyncio.ensure_future(launcher.run(job))
    try:
        await asyncio.wait([running, stop], return_when=asyncio.FIRST_COMPLETED)
    finally:
        running.cancel()
        await asyncio.wait([running])
    return None if running.cancelled() else running.result()


class VendorCli(ABC):
    program: ClassVar[str]
    package: ClassVar[str]
    how_to_log_in: str
    login_status: ClassVar[tuple[str, ...]]  # the arguments that make it exit 0 when it is logged in
    login_variables: ClassVar[str]  # a pattern for the names that it gets from the user's environment
    login_secrets: ClassVar[tuple[str, ...]]  # the variables that its commands must not inherit
    state_variable: ClassVar[str]
    settings_files: ClassVar[tuple[str, ...]]  # in the state folder. They can run code in the user's own sessions

    def __init__(self, name: str, config: AgentConfig) -> None:
        self.name = name
        self.config = config
        self.prompt_chars = config.prompt_chars or 400_000
        self.command = config.command or [self.program]
        self.env = {
            variable: value
            for variable, value in os.environ.items()
            if re.fullmatch(self.login_variables, variable) or variable in (self.state_variable, config.api_key_env)
        } | config.env
        self.logins = [*self.login_secrets, *filter(None, [config.api_key_env])]
        self.home = Path(self.env.get("HOME") or Path.home())
        self.state = Path(self.env.get(self.state_variable) or self.home / f".{self.program}")
        self.read_only = [self.state / name for name in self.settings_files]

    @abstractmethod
    def key_route(self) -> str | None:
        """The billing route, if it is other than the login that the CLI has stored."""

    @abstractmethod
    def stored_login(self) -> str | None:
        """The kind of login that the CLI has stored, if that shows in its files."""

    @abstractmethod
    def forbidden_setting(self) -> str | None:
        """What in `args` or `env` would let the agent work without the guard."""

    @abstractmethod
    async def converse(self, request: Request, launcher: Launcher) -> Reply:
        """Make the call, through `run`. Raises AivpError if it cannot be made safely."""

    def argument(self, *flags: str) -> str | None:
        """The value that the user's `args` give to a flag."""
        words = [word for argument in self.config.args for word in argument.split("=", 1)]
        return next((value for flag, value in pairwise(words) if flag in flags), None)

    def problem(self) -> str | None:
        if setting := self.forbidden_setting():
            return f"{setting} could turn off AIVP's guard. Remove it from [agents.{self.name}]."
        if not shutil.which(self.command[0], path=self.env.get("PATH")):
            return (
                f"{self.name} cannot start: there is no program {self.command[0]!r} on PATH. "
                f"Install it with `npm install -g {self.package}`, or name another agent in [roles]."
            )
        return None

    async def diagnose(self, launcher: Launcher) -> Diagnosis:
        if problem := self.problem():
            return Diagnosis(problem=problem)
        with tempfile.TemporaryDirectory() as folder:

            async def query(*arguments: str) -> Exit:
                log = Path(folder, f"{len(arguments)}.log")
                job = Job([*self.command, *arguments], Path(folder), log, Deadline(_QUERY_SECONDS), "agent")
                return await launcher.run(self._with_login(job))

            started = await query("--version")
            if started.code != 0:
                return Diagnosis(problem=exit_sentence(self.name, started))
            version = next(iter(re.findall(r"\d+\.\d+\.\d+", started.tail)), "unknown")
            if not self.key_route() and (await query(*self.login_status)).code != 0:
                return Diagnosis(version, problem=f"{self.name} is not logged in. {self.how_to_log_in}.")
        return Diagnosis(version, self.billing())

    def billing(self) -> str:
        route, stored = self.key_route(), self.stored_login()
        if route and stored == "subscription login" and not route.startswith("subscription"):
            return f"{route}, not your subscription"
        return route or stored or "no login found"

    async def call(self, request: Request, launcher: Launcher) -> Reply:
        if problem := self.problem():
            return Reply(Outcome.UNAVAILABLE, problem)
        try:
            request.scratch.mkdir(parents=True, exist_ok=True)
            self._prepare_state()
            return await self.converse(request, launcher)
        except AivpError as error:
            return Reply(Outcome.UNAVAILABLE, str(error))

    async def run(self, arguments: list[str], transcript: Transcript, launcher: Launcher) -> Exit | None:
        request, argv = transcript.request, [*self.command, *arguments]
        request.on_command(shlex.join(argv))
        env, paths = (request.hook.env, request.hook.paths) if request.hook else ({}, [])
        job = Job(
            argv,
            request.cwd,
            request.log,
            request.deadline,
            "agent",
            env,
            stdin=request.prompt,
            on_stdout=transcript.on_line,
            read=[request.scratch, *paths],
        )
        return await run_until(launcher, self._with_login(job), transcript.stopped)

    def conclude(self, transcript: Transcript, exit: Exit | None) -> Reply:
        name, spoke = self.name, transcript.spoke
        if exit is None or transcript.stopped.done():
            reply = transcript.stopped.result()
        elif transcript.finished:
            reply = read_answer(name, transcript.request.role, transcript.answer)
        elif exit.timed_out:
            reply = out_of_time(name)
        elif transcript.error:
            reply = failure(name, transcript.error, spoke=spoke, login=self.how_to_log_in, status=transcript.status)
        elif not spoke and (refused := _REFUSED_ARGUMENT.search(exit.tail)):
            remedy = f"Update it with `npm install -g {self.package}`, or mend `args` in [agents.{name}]"
            reply = Reply(Outcome.UNAVAILABLE, f"{name} refused its command line: {refused[1]}. {remedy}.")
        elif exit.code == 0 and not spoke:
            reply = read_answer(name, transcript.request.role, None)
        else:
            reply = Reply(Outcome.CRASHED if spoke else Outcome.UNAVAILABLE, exit_sentence(name, exit))
        transcript.tell(reply)
        usage = transcript.usage
        return replace(reply, usage=replace(usage, partial=usage.partial or (spoke and not transcript.finished)))

    def _prepare_state(self) -> None:
        """Only what exists can be made read-only, so each missing setting is put there, empty."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in self.settings_files:
            with suppress(OSError):  # it exists, or the agent cannot make it either
                if name.endswith("/"):
                    (self.state / name).mkdir()
                else:
                    with (self.state / name).open("x") as file:
                        file.write("{}\n" if name.endswith(".json") else "")

    def _with_login(self, job: Job) -> Job:
        read = [*job.read, *self.read_only]
        return dataclasses.replace(job, env={**self.env, **job.env}, read=read, write=[self.state])
