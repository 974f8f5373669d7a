"""Takes a change through real git to the rules."""

from runner.git.repository import Repository
from runner.git.vault import Vault
from runner.policy import rules
from tests.support.repos import commit, make_repo


class Bench:
    """One repository for many changes: each is the difference between two of its commits."""

    def __init__(self, folder):
        self.root = make_repo(folder / "repo", {})
        repository = Repository.find(self.root)
        self.vault = Vault(repository, folder / "run", repository.resolve())
        self.vault.open()
        self._files, self._trees = {}, {}

    def _tree(self, files):
        files = {path: content for path, content in files.items() if content is not None}
        key = frozenset(files.items())
        if key not in self._trees:
            gone = dict.fromkeys(self._files.keys() - files.keys())
            self._trees[key] = self.vault.take(commit(self.root, gone | dict(files.items() - self._files.items())))
            self._files = files
        return self._trees[key]

    def changed(self, base, edits):
        return self.vault.changed_files(self._tree(base), self._tree(base | edits))

    def check(self, base, edits, **context):
        return rules.check(self.changed(base, edits), rules.Context(read_base=base.get, **context))
