"""The worker's end of the hook: it answers an agent's questions over a socket, and can grant nothing."""

import asyncio
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from runner.guard.decision import MAX_CALL_BYTES, Decision, failing_closed

if TYPE_CHECKING:
    from runner.config.schema import GuardConfig

# Not the virtual environment's link to it, which may lie in the checkout that the sandbox hides.
_PYTHON = Path(sys.executable).resolve()
_SPARE_SECONDS = 30


class GuardServer:
    """Guards one agent call. The agent's program needs `env`, and must be able to read `paths`."""

    # The same text for every call, because Codex trusts a hook by the hash of its definition.
    command = failing_closed(
        f'{shlex.quote(str(_PYTHON))} -I -S "$AIVP_GUARD/client.py" "$AIVP_GUARD" "$AIVP_GUARD_SECONDS"'
    )

    def __init__(
        self,
        config: "GuardConfig",
        workspace: Path,
        ask: Callable[[str, str], Awaitable[bool]],
        on_denial: Callable[[str, str], None],
    ) -> None:
        self._config = config
        self._workspace = workspace.resolve()
        self._ask = ask
        self._on_denial = on_denial
        self._questions: set[asyncio.Task[None]] = set()
        # The client gives up first: a hook that times out lets the call through in some versions of the agents.
        self._client_seconds = config.ask_seconds + _SPARE_SECONDS
        self.seconds = self._client_seconds + _SPARE_SECONDS

    async def __aenter__(self) -> Self:
        # Beside the workspace is inside the run's folder, where no agent or gate can write.
        self._folder = Path(tempfile.mkdtemp(prefix="guard-", dir=self._workspace.parent))
        shutil.copy(Path(__file__).with_name("client.py"), self._folder)
        self.paths = [self._folder, Path(sys.base_prefix)]
        self.env = {"AIVP_GUARD": str(self._folder), "AIVP_GUARD_SECONDS": str(self._client_seconds)}
        self._server = await asyncio.start_unix_server(self._accept, sock=_bind(self._folder))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for question in self._questions:
            question.cancel()
        await asyncio.gather(*self._questions, return_exceptions=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        question = asyncio.create_task(self._serve(reader, writer))
        self._questions.add(question)
        question.add_done_callback(self._questions.discard)
        question.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            try:
                call = await reader.readexactly(MAX_CALL_BYTES + 1)
            except asyncio.IncompleteReadError as whole:
                call = whole.partial
            writer.write((await self._answer(call)).encode(errors="replace"))
            await writer.drain()

    async def _answer(self, call: bytes) -> str:
        subject, decision = await asyncio.to_thread(self._decide, call)
        if decision.tier == "allow" or (decision.tier == "ask" and await self._ask(subject, decision.why)):
            return "allow"
        self._on_denial(subject, decision.why)
        return decision.denial

    def _decide(self, call: bytes) -> tuple[str, Decision]:
        # The parser and the rules load with the first question: many calls never ask one.
        from runner.guard.hook import decide
        from runner.guard.project import Project

        project = Project(str(self._workspace), self._config.block, self._config.paid, in_run=True)
        return decide(call, self._workspace, lambda _: project)


def _bind(folder: Path) -> socket.socket:
    """A socket's address holds only about 100 bytes, so reach the folder through a short link."""
    listener = socket.socket(socket.AF_UNIX)
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        link = Path(short, "to")
        link.symlink_to(folder)
        listener.bind(str(link / "socket"))
    return listener
