"""The life of one supervised program: start it, pass on its output, and end all of it."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress

from runner.process.job import TIMED_OUT, Job
from runner.process.output import LineSplitter, LogWriter
from runner.process.survivors import MARK, end_marked

_LAST_WORDS_SECONDS = 3
_PATIENCE = 5
_SHORTEST_WAIT = 0.02  # a paused deadline may stand just short of its end


class Child(asyncio.SubprocessProtocol):
    def __init__(self, job: Job, log: LogWriter) -> None:
        self._job = job
        self._log = log
        self._lines = LineSplitter(job.on_stdout, log) if job.on_stdout else None
        loop = asyncio.get_running_loop()
        self._exited = loop.create_future()
        self._drained = loop.create_future()
        self._status, self._supervisor_end = socket.socketpair()
        self._status.setblocking(False)
        self._reports = b""
        self._reader_error: Exception | None = None
        self.timed_out = False

    async def run(self, command: Callable[[int], list[str]], env: dict[str, str]) -> int | None:
        """The exit code; None if the supervisor reported none. `command` is told the descriptor to report on."""
        with self._status:
            starting = asyncio.ensure_future(self._start(command, env))
            try:
                await asyncio.shield(starting)  # cancelled halfway, asyncio would kill the supervisor alone
                await self._wait()
            finally:
                with closing(await starting):
                    await self._end(env[MARK])
            code = self._reported("exit-code")
        if self._reader_error:
            raise self._reader_error
        return TIMED_OUT if self.timed_out else code

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != 1 or not self._lines:
            self._log.feed(data)
        elif not self._reader_error:
            try:
                self._lines.feed(data)
            except Exception as error:  # the event loop would swallow it
                self._reader_error = error
                self._signal(signal.SIGKILL)

    def process_exited(self) -> None:
        self._exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set_result(None)

    async def _start(self, command: Callable[[int], list[str]], env: dict[str, str]) -> asyncio.SubprocessTransport:
        with self._supervisor_end as status:
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *command(status.fileno()),
                cwd=self._job.cwd.resolve(),
                env=env,
                stderr=subprocess.PIPE if self._lines else subprocess.STDOUT,
                pass_fds=[status.fileno()],
                start_new_session=True,
            )
        stdin = transport.get_pipe_transport(0)
        assert isinstance(stdin, asyncio.WriteTransport)
        stdin.write(self._job.stdin.encode(errors="replace"))
        stdin.close()
        return transport

    async def _wait(self) -> None:
        while not self._exited.done() and (left := self._job.deadline.left()):
            await asyncio.wait([self._exited], timeout=max(left, _SHORTEST_WAIT))
        if not self._exited.done():
            # On this signal alone, Claude Code prints its result and cost, and a test runner where it hung.
            self.timed_out = True
            self._signal(signal.SIGINT)
            await asyncio.wait([self._exited], timeout=_LAST_WORDS_SECONDS)

    async def _end(self, mark: str) -> None:
        for _ in range(int(_PATIENCE / _SHORTEST_WAIT)):  # the child may be too young to be signalled yet
            if self._exited.done():
                break
            self._signal(signal.SIGKILL)
            await asyncio.wait([self._exited], timeout=_SHORTEST_WAIT)
        if self._reported("exit-code") is None or sys.platform != "linux":  # elsewhere the warden adopts no orphans
            end_marked(mark)
        await asyncio.wait([self._drained], timeout=_PATIENCE)
        self._log.finish()
        if self._lines and not self._reader_error:
            self._lines.finish()

    def _signal(self, number: int) -> None:
        """The child leads a process group. The supervisor stands outside it, so it sees the end and cleans up."""
        if (pid := self._reported("child-pid")) and self._reported("exit-code") is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, number)

    def _reported(self, key: str) -> int | None:
        with suppress(BlockingIOError):
            self._reports += self._status.recv(4096)
        reports = map(json.loads, self._reports.split(b"\n")[:-1])
        return next((report[key] for report in reports if key in report), None)
