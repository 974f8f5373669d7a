"""A run's folder, and the tools that work in it. All are built from what was frozen when the run started."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct, json

from runner.config.schema import Config
from runner.engine import journal
from runner.engine.gates.keeper import GateKeeper
from runner.engine.gates.variables import read_variables
from runner.engine.timeline import Timeline
from runner.git import durable
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.model.change import FileChange
from runner.model.errors import AivpError
from runner.model.run import Run
from runner.model.verdict import GateResult
from runner.process.environment import secret_values
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker


class Sources(Struct, frozen=True):
    """The texts that every prompt carries beside the task."""

    specs: dict[str, str]
    instructions: str


class Site:
    def __init__(self, run: Run) -> None:
        self.run_id = run.id
        self.brief = run.brief
        self.folder = journal.store().folder(run.id)
        self.workspace = self.folder / "workspace"
        if not (frozen := self.folder / "config.json").exists():
            raise AivpError(f"The folder {self.folder} was deleted, so run {run.id} can only be shown or rejected.")
        self.config = Config.model_validate_json(frozen.read_bytes())
        self.masker = Masker(_known_secrets(self.config, Path(run.brief.repo)))
        self.timeline = Timeline(run, self.folder, self.masker)

    @cached_property
    def sources(self) -> Sources:
        return json.decode((self.folder / "sources.json").read_bytes(), type=Sources)

    @cached_property
    def repo(self) -> Repository:
        if not Path(self.brief.repo, ".git").exists():
            raise AivpError(
                f"The checkout of run {self.run_id} is no longer at {self.brief.repo}. "
                f"Move it back, or take the change with `aivp diff {self.run_id} | git apply`."
            )
        return Repository.find(Path(self.brief.repo))

    @cached_property
    def vault(self) -> Vault:
        vault = Vault(self.repo, self.folder, self.brief.base)
        vault.open()
        return vault

    @cached_property
    def launcher(self) -> Launcher:
        hidden = [*self.repo.private_dirs, journal.store().home]
        return Launcher(self.config.sandbox, hidden, self.folder, self.masker)

    @cached_property
    def keeper(self) -> GateKeeper:
        return GateKeeper(self.config, self.repo, self.vault, self.launcher, self.folder, self.timeline)

    def tree(self, run: Run) -> str:
        """The latest state of the work."""
        return run.tree or self.vault.base_tree

    def text(self, tree: str, path: str) -> str | None:
        data = self.vault.read(tree, path)
        return None if data is None else data.decode("utf-8-sig", "replace")

    async def run_gates(self, tree: str, files: list[FileChange] | None, subject: str) -> list[GateResult]:
        """`files` is None for the base."""
        self.timeline.subject = subject
        return await self.keeper.round(tree, None if files is None else [name for f in files for name in f.names])

    def ensure_workspace(self, run: Run) -> None:
        """Make the workspace, unless a whole one is there. It may hold work that no snapshot has yet."""
        if not self.vault.has_checkout(self.workspace):
            self.vault.checkout(self.workspace, self.tree(run))


def _known_secrets(config: Config, checkout: Path) -> Iterator[str]:
    """Masked from the start, since a diff may be drawn up by a process that runs no gate and no agent."""
    for agent in config.agents.values():
        yield from secret_values(agent.env)
        yield os.environ.get(agent.api_key_env or "", "")
    for gate in config.gates.values():
        with suppress(AivpError):  # the gate says so when it cannot start
            yield from read_variables(checkout, gate.env_file).values() if gate.env_file else ()


def freeze(folder: Path, config: Config, sources: Sources | None = None) -> None:
    durable.write(folder / "config.json", config.model_dump_json().encode())
    if sources:
        durable.write(folder / "sources.json", json.encode(sources))
