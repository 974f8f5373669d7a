"""Asks a text-only model, and writes the files of its answer into the workspace."""

import asyncio
import codecs
import io
import os
import re
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from runner.agents.agent import Diagnosis, Request
from runner.agents.answers import read_answer
from runner.agents.chat.code_blocks import CutOff, FileBlock, split_answer
from runner.agents.chat.endpoint import Refusal, complete, reach
from runner.agents.failures import failure, out_of_time
from runner.agents.last_object import last_object
from runner.agents.live_log import LiveLog
from runner.agents.meter import is_priced, usd_of
from runner.config.schema import AgentConfig
from runner.git.paths import inside
from runner.model.errors import AivpError
from runner.model.plan import AgentInfo
from runner.model.verdict import Outcome, Reply, Usage
from runner.process.launcher import Launcher
from runner.secrets.files import is_secret_file

_LONGEST_ANSWER = 4_000_000
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.S)  # drafts in it are not the answer


@dataclass
class Answer:
    text: io.StringIO = field(default_factory=io.StringIO)
    finish: str | None = None
    usage: Usage = field(default_factory=Usage)


class ChatAgent:
    def __init__(self, name: str, config: AgentConfig) -> None:
        self._name = name
        self._config = config
        self._url = config.base_url or ""
        self._key = (dict(os.environ) | config.env).get(config.api_key_env or "", "").strip()
        self.prompt_chars = config.prompt_chars or 60_000

    def info(self) -> AgentInfo:
        config = self._config
        host = self._url.split("//")[-1].partition("/")[0].rpartition("@")[2]
        billing = f"API key in {config.api_key_env}, at {host}" if config.api_key_env else f"no key, at {host}"
        priced = is_priced(config.model, config.price, self._url)
        # It runs no command, so none goes unchecked.
        return AgentInfo("chat", config.model, billing, config.metered, guarded=True, priced=priced)

    def problem(self) -> str | None:
        if not self._url.startswith(("http://", "https://")):
            return f"`base_url` in [agents.{self._name}] must start with http:// or https://."
        if self._config.api_key_env and not self._key:
            return f"{self._name} has no key. Set {self._config.api_key_env}, or remove `api_key_env`."
        return None

    async def diagnose(self, launcher: Launcher) -> Diagnosis:
        if problem := self.problem():
            return Diagnosis(problem=problem)
        try:
            await reach(self._url, self._key)
        except Refusal as refusal:
            return Diagnosis(problem=self._failure(str(refusal), refusal.status, spoke=False).problem)
        return Diagnosis(login=self.info().billing)

    async def call(self, request: Request, launcher: Launcher) -> Reply:
        if problem := self.problem():
            return Reply(Outcome.UNAVAILABLE, problem)
        launcher.masker.add([self._key])
        request.on_command(f"POST {self._url.rstrip('/')}/chat/completions")
        answer = Answer()
        try:
            async with asyncio.timeout(request.deadline.left()):
                await self._receive(answer, request, launcher)
        except TimeoutError:
            reply = out_of_time(self._name)
        except Refusal as refusal:
            reply = self._failure(str(refusal), refusal.status, spoke=answer.text.tell() > 0)
        else:
            reply = self._use(answer, request, launcher)
        if reply.problem:
            launcher.append(request.log, reply.problem + "\n")
        return replace(reply, usage=answer.usage)

    async def _receive(self, answer: Answer, request: Request, launcher: Launcher) -> None:
        with closing(LiveLog(request.log, launcher.masker)) as log:
            async for chunk in complete(self._url, self._key, self._config.model, request.prompt):
                for choice in chunk.choices[:1]:
                    answer.finish = choice.finish_reason or answer.finish
                    answer.text.write(choice.delta.content)
                    log.write(choice.delta.content)
                if chunk.usage:
                    usage = chunk.usage.usage(self._config.model)
                    answer.usage = replace(usage, usd=usd_of(usage, self._config.price, url=self._url) or None)
                    request.on_usage(answer.usage)
                if answer.text.tell() > _LONGEST_ANSWER:
                    answer.finish = "length"
                    break
            log.write("\n")

    def _use(self, answer: Answer, request: Request, launcher: Launcher) -> Reply:
        problem = (
            f"The answer of {self._name} was cut off, so none of it was used. "
            "Give the model a longer context or output limit, or ask for a smaller change."
        )
        if answer.finish in (None, "length", "content_filter"):
            return Reply(Outcome.UNREADABLE, problem)
        text = _THINKING.sub("", answer.text.getvalue())
        if request.role.writes:
            try:
                files, text = split_answer(text)
            except CutOff:
                return Reply(Outcome.UNREADABLE, problem)
            for file in files:
                try:
                    launcher.append(request.log, f"· Write {_write(file, request)}\n")
                except (AivpError, OSError, ValueError) as error:
                    launcher.append(request.log, f"· Not written: {error}\n")
        return read_answer(self._name, request.role, last_object(text))

    def _failure(self, message: str, status: int | None, *, spoke: bool) -> Reply:
        login = f"Put a valid key in the variable that `api_key_env` in [agents.{self._name}] names"
        return failure(self._name, message, spoke=spoke, login=login, status=status)


def _write(file: FileBlock, request: Request) -> str:
    path = inside(request.cwd, file.path, request.project)
    target = request.cwd / path
    if is_secret_file(path) or is_secret_file(str(target.resolve().relative_to(request.cwd.resolve()))):
        raise AivpError(f"{path} is a secret file.")
    if file.language in ("diff", "patch") and target.suffix not in (".diff", ".patch"):
        raise AivpError(f"{path} came as a diff, not as a whole file.")
    # A model cannot be relied on to keep a file's line ends and byte order mark.
    old = target.read_bytes() if target.is_file() else b""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(
        file.text.removeprefix("\ufeff"),
        encoding="utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8",
        newline="\r\n" if b"\r\n" in old else "\n",
    )
    return path
