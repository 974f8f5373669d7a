import itertools
from types import SimpleNamespace

import pytest

from runner.git.repository import Repository
from runner.git.vault import Vault
from tests.support.repos import make_repo, write

FILES = {"a.py": "a = 1\n", "b.py": "b = 1\n", "src/c.py": "c = 1\n", ".gitignore": "*.log\nnode_modules/\n"}


class Run(SimpleNamespace):
    """A vault with its workspace."""

    def edit(self, files):
        write(self.workspace, files)
        return self.vault.snapshot(self.workspace).tree

    def changed(self):
        tree = self.vault.snapshot(self.workspace).tree
        return {change.path: change.status for change in self.vault.changes(self.vault.base_tree, tree)}

    def deliver(self, files, title="Task"):
        return self.vault.deliver(self.folder.name, self.edit(files), title, "Do the task")


@pytest.fixture
def root(tmp_path):
    return make_repo(tmp_path / "shop", FILES)


@pytest.fixture
def start(tmp_path):
    numbers = itertools.count()

    def start(root, dirty=False):
        repo = Repository.find(root)
        folder = tmp_path / f"run{next(numbers)}"
        vault = Vault(repo, folder, repo.commit_uncommitted() if dirty else repo.resolve())
        vault.open()
        vault.checkout(folder / "workspace", vault.base_tree)
        return Run(repo=repo, folder=folder, vault=vault, workspace=folder / "workspace", gates=folder / "gates")

    return start


@pytest.fixture
def run(root, start):
    return start(root)


@pytest.fixture
def picture():
    """Everything in a folder but its .git: kind, permissions and bytes."""

    def picture(root):
        paths = [path for path in root.rglob("*") if path.relative_to(root).parts[0] != ".git"]
        return {
            str(path.relative_to(root)): (
                path.lstat().st_mode,
                path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None,
            )
            for path in paths
        }

    return picture
