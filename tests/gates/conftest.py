import asyncio
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from runner.config.load import parse_config
from runner.engine.gates.keeper import GateKeeper
from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.process.launcher import Launcher
from runner.secrets.masking import Masker
from tests.support.repos import make_repo, write


class Yard:
    """A repository, a run's folder and its gate keeper. It is also the keeper's watcher."""

    def __init__(self, tmp_path, settings, files):
        self.root = make_repo(tmp_path / "project", files)
        self.folder = tmp_path / "state" / "run"
        self.folder.mkdir(parents=True)
        self.repo = Repository.find(self.root)
        self.vault = Vault(self.repo, self.folder, self.repo.resolve())
        self.vault.open()
        self.spans = []
        self.restart(settings)

    def restart(self, settings=None):
        self.config = parse_config(settings.encode(), "aivp.toml") if settings else self.config
        launcher = Launcher(self.config.sandbox, [*self.repo.private_dirs, self.folder.parent], self.folder, Masker())
        self.keeper = GateKeeper(self.config, self.repo, self.vault, launcher, self.folder, self)

    def begin(self, kind, title, command):
        self.spans.append(title if kind == "gate" else kind)
        return title, self.folder / f"{len(self.spans)}.log"

    def end(self, span_id, ok, detail):
        pass

    def free_time(self):
        return nullcontext()

    def edit(self, files):
        workspace = self.folder / "workspace"
        self.vault.checkout(workspace, self.vault.base_tree)
        write(workspace, files)
        return self.vault.snapshot(workspace).tree

    def base(self):
        return self._round(self.vault.base_tree, None)

    def change(self, files):
        return self._round(self.edit(files), list(files))

    def _round(self, tree, changed):
        return {result.name: result for result in asyncio.run(self.keeper.round(tree, changed))}


@pytest.fixture
def yard(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return lambda settings, files=None: Yard(tmp_path, settings, {"a.txt": "one\n"} | (files or {}))
