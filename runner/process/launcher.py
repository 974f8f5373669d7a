"""The one way in which agents, set-up, gates and `repro` commands are started."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from runner.process import access, backends, environment
from runner.process.backends import Backend
from runner.process.caches import prepare_caches
from runner.process.child import Child
from runner.process.hints import blocked_hint
from runner.process.job import Exit, Job
from runner.process.output import LogWriter, append_to_log
from runner.process.policy import Policy
from runner.process.probe import working_backend
from runner.process.survivors import MARK, new_mark
from runner.secrets.masking import Masker

if TYPE_CHECKING:
    from runner.config.schema import SandboxConfig


class Launcher:
    def __init__(self, config: "SandboxConfig", hidden: Sequence[Path], folder: Path, masker: Masker) -> None:
        """`hidden` is the user's checkout, then its git folders and AIVP's state. `folder` is the run's."""
        self._config = config
        self._hidden = [path.resolve() for path in hidden]
        self._folder = folder
        self.checkout = next(iter(self._hidden), None)
        self.masker = masker

    @cached_property
    def backend(self) -> Backend:
        return working_backend(self._config.mode, self._config.network)

    def probe(self) -> None:
        """Raise AivpError unless a back end proves that it confines, or the sandbox is off."""
        self.backend  # noqa: B018

    def append(self, log: Path, text: str) -> None:
        append_to_log(log, self.masker.mask(text))

    async def run(self, job: Job) -> Exit:
        """Run the job to its end. Whether it exits, times out or is cancelled, nothing that it started lives on."""
        began = time.monotonic()
        log = LogWriter(job.log, self.masker)
        try:
            ended = await self._run(job, log)
        except OSError as error:
            ended = Exit(None, problem=f"{error.filename or job.argv[0]}: {error.strerror}")
        problem = self.masker.mask(ended.problem)
        if problem:
            log.note(problem)
        return replace(ended, seconds=time.monotonic() - began, tail=log.tail, problem=problem)

    async def _run(self, job: Job, log: LogWriter) -> Exit:
        env = self._environment(job)
        if any("\0" in word for word in (*job.argv, *env.values())):
            return Exit(None, problem="its command or environment holds a NUL character")
        program = job.argv[0]
        if not shutil.which(job.cwd / program if "/" in program else program, path=env["PATH"]):
            return Exit(None, problem=f"{program} was not found, or is not executable")
        policy = access.policy_for(job, self._config, self._hidden)
        with self._adjustments(policy) as adjustments:
            child = Child(job, log)
            code = await child.run(partial(backends.command, self.backend, policy, job.argv), env | adjustments)
        if code is None:
            last_line = log.tail.strip().rpartition("\n")[2]
            return Exit(None, problem=f"its sandbox ended early: {last_line or 'it was killed'}")
        # An agent exits 0 whatever became of its commands.
        hint = blocked_hint(log.tail, policy, self.backend, self.checkout) if code or job.party == "agent" else ""
        if hint:
            log.note(hint)
        return Exit(code, child.timed_out, blocked=bool(hint))

    def _environment(self, job: Job) -> dict[str, str]:
        path = os.pathsep.join([access.search_path(self._hidden), *environment.managed_pythons()])
        env = prepare_caches(job.party) | environment.inherited(self._config.env) | {"PATH": path}
        if temp := access.temp_folders(self._hidden):
            env["TMPDIR"] = str(temp[0])
        env |= {**job.env, MARK: new_mark(self._folder)}
        self.masker.add(environment.secret_values(env))
        return env

    @contextmanager
    def _adjustments(self, policy: Policy) -> Iterator[dict[str, str]]:
        """Variables that make up for what nono cannot express."""
        if self.backend != "nono":
            yield {}
            return
        # Git takes unreadable settings for a fatal error.
        hides_settings = policy.access((Path.home() / ".gitconfig").resolve()) == "hidden"
        git = {"GIT_CONFIG_GLOBAL": os.devnull} if hides_settings else {}
        # A temp folder that holds a hidden path takes no new files, so the job gets a folder of its own in it.
        parent = next(iter(policy.temp), None)
        with tempfile.TemporaryDirectory(prefix="aivp-", dir=parent, ignore_cleanup_errors=True) as temp:
            yield git | {"TMPDIR": temp, "CLAUDE_CODE_TMPDIR": temp}
