"""Runs `[workspace] setup` in a checkout, once for each state of the manifests."""

import asyncio
from pathlib import Path

import msgspec

from runner.config.schema import Workspace
from runner.engine.gates.memory import Memory
from runner.engine.gates.output import last_words
from runner.engine.gates.shell import Shell
from runner.git.vault import Vault
from runner.model.errors import AivpError
from runner.policy.rules import is_manifest
from runner.process.job import Exit, Party


class SetupFailed(AivpError):
    def __init__(self, command: str, ended: Exit) -> None:
        if ended.timed_out:
            cause, remedy = "ran out of time", "Raise [workspace] setup_seconds"
        else:
            cause = f"failed ({ended.problem or last_words(ended.tail) or f'exit code {ended.code}'})"
            remedy = "Mend it, or [workspace] setup"
        self.cause = f"The set-up command `{command}` {cause}."
        self.ended = ended
        super().__init__(f"{self.cause} {remedy} in aivp.toml.")


class Setup:
    def __init__(self, config: Workspace, vault: Vault, shell: Shell, memory: Memory) -> None:
        self._config, self._vault, self._shell, self._memory = config, vault, shell, memory

    async def ensure(self, dest: Path, tree: str, party: Party) -> None:
        """`dest` must hold `tree`."""
        if not self._config.setup or await asyncio.to_thread(self._is_done, dest, tree):
            return
        self._memory.forget("set up", dest.name)  # first, so that a kill midway means not done
        with self._shell.watcher.free_time():
            for command in self._config.setup:
                await self._run(command, dest, party)
            await asyncio.to_thread(self._vault.keep_setup, dest)
        self._memory.put("set up", dest.name, value=msgspec.json.encode([self._config.setup, tree]))

    def is_stale(self, dest: Path, tree: str) -> bool:
        """`dest` holds what set-up made for other commands or manifests."""
        return self._vault.has_setup(dest) and not self._fits(dest, tree)

    def repeat_for_every_tree(self) -> None:
        """Set-up installs a copy of the source, which any edit makes stale."""
        self._memory.put("set-up copies the source")

    def _is_done(self, dest: Path, tree: str) -> bool:
        return self._vault.has_setup(dest) and self._fits(dest, tree)

    def _fits(self, dest: Path, tree: str) -> bool:
        if not (done := self._memory.get("set up", dest.name)):
            return False
        commands, done_for = msgspec.json.decode(done, type=tuple[list[str], str])
        if commands != self._config.setup:
            return False
        if done_for == tree or self._memory.has("set-up copies the source"):
            return done_for == tree
        return not any(is_manifest(name) for change in self._vault.changes(done_for, tree) for name in change.names)

    async def _run(self, command: str, dest: Path, party: Party) -> None:
        title = "set-up of the gates" if party == "gate" else "set-up of the workspace"
        with self._shell.step("setup", title, command) as step:
            ended = await step.run(command, dest, self._config.setup_seconds, party)
            if ended.code != 0:
                failure = SetupFailed(command, ended)
                step.detail = failure.cause
                raise failure
            step.ok, step.detail = True, ""
