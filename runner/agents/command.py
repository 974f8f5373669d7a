"""Any program as an agent: the prompt on stdin, the answer as the last JSON object on stdout."""

import asyncio
import os
import shlex
import shutil
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import replace
from pydantic import Field

from runner.agents.agent import Diagnosis, Request
from runner.agents.answers import DroppedIfInvalid, Lenient, Text, read_answer, read_objection
from runner.agents.failures import exit_sentence, out_of_time
from runner.agents.last_object import LastObject
from runner.agents.live_log import LiveLog
from runner.agents.meter import usd_of
from runner.agents.own_files import own_files
from runner.config.schema import AgentConfig, Usd
from runner.model.plan import AgentInfo
from runner.model.verdict import Outcome, Reply, Usage
from runner.process.job import Job
from runner.process.launcher import Launcher

Tokens = Annotated[int, Field(ge=0, le=10**12)]


class ReportedUsage(Lenient):
    input_tokens: Tokens = 0
    cached_tokens: Tokens = 0
    output_tokens: Tokens = 0
    usd: Usd | None = None
    model: Text | None = None


class UsageReport(Lenient):
    usage: Annotated[ReportedUsage | None, DroppedIfInvalid] = None


class CommandAgent:
    def __init__(self, name: str, config: AgentConfig) -> None:
        self._name = name
        self._config = config
        self._argv = [*config.command, *config.args]
        self._env = dict(config.env)
        if (key := config.api_key_env) and key in os.environ:
            self._env.setdefault(key, os.environ[key])
        self.prompt_chars = config.prompt_chars or 400_000

    def info(self) -> AgentInfo:
        config = self._config
        billing = f"API key in {config.api_key_env}" if config.api_key_env else "its own account, if it has one"
        priced = config.price is not None
        return AgentInfo("command", config.model, billing, config.metered, guarded=False, priced=priced)

    def problem(self) -> str | None:
        program = self._argv[0]
        in_workspace = "/" in program and not Path(program).is_absolute()
        if in_workspace or shutil.which(program, path=self._env.get("PATH")):
            return None
        return f"There is no program {program!r}. Install it, or mend `command` in [agents.{self._name}]."

    async def diagnose(self, launcher: Launcher) -> Diagnosis:
        """The program is not started, since no argument is known to be free of cost."""
        return Diagnosis(login=self.info().billing, problem=self.problem() or "")

    async def call(self, request: Request, launcher: Launcher) -> Reply:
        if problem := self.problem():
            return Reply(Outcome.UNAVAILABLE, problem)
        env = self._env | {"AIVP_ROLE": request.role.value, "AIVP_ATTEMPT": str(request.fixes)}
        if request.persona:
            env["AIVP_PERSONA"] = request.persona
        if key := env.get(self._config.api_key_env or ""):
            launcher.masker.add([key])
        answer, last_line, log = LastObject(), "", LiveLog(request.log, launcher.masker)

        def on_stdout(line: str) -> None:
            nonlocal last_line
            last_line = line.strip() or last_line
            log.write(line + "\n")
            answer.feed(line)

        request.on_command(shlex.join(self._argv))
        read = await asyncio.to_thread(own_files, self._argv, launcher.checkout) if launcher.checkout else []
        job = Job(self._argv, request.cwd, request.log, request.deadline, "agent", env, request.prompt, on_stdout, read)
        with closing(log):
            exit = await launcher.run(job)
        data = answer.value()
        if exit.timed_out:
            reply = out_of_time(self._name)
        elif exit.code == 0:
            reply = read_answer(self._name, request.role, data)
        elif objection := read_objection(request.role, data):  # like a linter, it may exit 1 to say no
            reply = objection
        elif last_line:
            reply = Reply(Outcome.CRASHED, exit_sentence(self._name, exit, launcher.masker.mask(last_line)))
        else:
            started = exit.code not in (None, 126, 127)  # a shell's codes for a program that it cannot run
            reply = Reply(Outcome.UNAVAILABLE, exit_sentence(self._name, exit), transient=started and not exit.blocked)
        return replace(reply, usage=self._usage(data))

    def _usage(self, data: dict[str, Any] | None) -> Usage:
        if not (reported := UsageReport.model_validate(data or {}).usage):
            return Usage()
        usage = replace(Usage(**reported.model_dump()), model=reported.model or self._config.model)
        return replace(usage, usd=(usd_of(usage, self._config.price) if usage.usd is None else usage.usd) or None)
