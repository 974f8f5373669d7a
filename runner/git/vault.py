"""A run's private git directory. Every version of the change is kept here, out of reach of agents and gates."""

import threading
from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path

from msgspec import json

from runner.git import branch, disk, durable, filters, lfs, private, submodules
from runner.git.checkout import Checkout, Snapshot
from runner.git.command import Git, text
from runner.git.diff import Diff
from runner.git.layout import Brought, Layout
from runner.git.paths import listed
from runner.git.repository import Repository
from runner.git.trees import Entries, Trees, differences
from runner.model.change import ChangedFile, FileChange
from runner.model.errors import AivpError


class Vault:
    """`folder` is the run's. Threads may work on different checkouts at once."""

    def __init__(self, repo: Repository, folder: Path, base: str) -> None:
        self.repo = repo
        self.base = base
        self._folder = folder.absolute() / "vault.git"
        self._git = Git(self._folder, private=True)
        self._trees = Trees(self._git)
        self._brought_file = self._folder / "brought.json"  # written last, so it also says that the vault is whole
        self._taking = threading.Lock()
        self._layout = lru_cache(maxsize=4)(lambda tree: Layout.of(self._trees, tree, self._brought))
        self._diff = lru_cache(maxsize=4)(self._compare)

    @cached_property
    def base_tree(self) -> str:
        return self._brought.trees.get(self.base) or self.repo.tree(self.base)

    @disk.explained()
    def open(self) -> None:
        if self._brought_file.exists():
            return
        disk.remove(self._folder)
        try:
            self._create()
        except BaseException:
            self._brought = Brought()
            disk.remove(self._folder)
            raise

    @disk.explained()
    def take(self, commit: str) -> str:
        """Bring in the files of another commit of the user's, and return its tree."""
        with self._taking:
            self._bring(self.repo, commit, without=self.base_tree)
            durable.flush_object_names(self._folder)
            self._save_brought()
        return self._brought.trees[commit]

    @disk.explained()
    def checkout(self, dest: Path, tree: str) -> None:
        """Make `dest`, or reset it to `tree` and set-up's outputs. Afterwards, ask `has_setup`."""
        self._at(dest).reset(tree)

    @disk.explained()
    def has_checkout(self, dest: Path) -> bool:
        """False if `dest` was deleted, if making or resetting it was cut short, or if a power loss damaged it."""
        checkout = self._at(dest)
        return checkout.exists() and not checkout.has_lost_writes()

    @disk.explained()
    def keep_setup(self, dest: Path) -> None:
        """What was done in `dest` since the last checkout or snapshot survives resets, and enters no snapshot."""
        self._at(dest).keep_setup()

    def has_setup(self, dest: Path) -> bool:
        """False before `keep_setup`, and after a reset that found an output damaged and so removed them all."""
        return self._at(dest).has_setup()

    @disk.explained()
    def snapshot(self, dest: Path) -> Snapshot:
        return self._at(dest).snapshot()

    @disk.explained()
    def rewritten(self, dest: Path, tree: str) -> list[str]:
        return self._at(dest).rewritten(tree)

    def changes(self, old_tree: str, new_tree: str) -> list[FileChange]:
        return list(self._diff(old_tree, new_tree).changes)

    def changed_files(self, old_tree: str, new_tree: str) -> list[ChangedFile]:
        """For the rules alone: this holds the text of secret files too."""
        files = self._diff(old_tree, new_tree).changed_files()
        taken = [commit for commit, tree in self._brought.trees.items() if tree == new_tree != self.base_tree]
        if taken:  # what an agent wrote is content already, and the base is not under review
            lfs.check_content(self.repo.trees, [self.base, *taken], files)
        return files

    def patch(self, old_tree: str, new_tree: str, context: int = 3) -> str:
        """One section for each of `changes`, in their order, without the content of secret files."""
        return self._diff(old_tree, new_tree).patch(context)

    def read(self, tree: str, path: str) -> bytes | None:
        """None for a missing or secret file. An LFS file gives its content, or its pointer if it is large."""
        return self._trees.read(tree, path, partial(lfs.readable, self._trees, self._brought.lfs))

    def paths(self, tree: str) -> list[str]:
        """Without secret files."""
        return self._trees.paths(tree)

    @disk.explained()
    def subset(self, tree: str, paths: Iterable[str]) -> str:
        """The base with only these files changed. Either name of a rename takes both."""
        changes, wanted = self.changes(self.base_tree, tree), set(paths)
        if unknown := wanted.difference(*(change.names for change in changes)):
            raise AivpError(f"{min(unknown)} is not one of the changed files.")
        wanted.update(*[change.names for change in changes if wanted.intersection(change.names)])
        base = self._trees.entries(self.base_tree)
        edits = differences(base, self._trees.entries(tree))
        chosen = {path: entry for path, entry in edits.items() if text(path) in wanted}
        result = self._trees.edit(self.base_tree, chosen)
        if displaced := differences(base, self._trees.entries(result)).keys() - chosen.keys():
            raise AivpError(f"A file and a folder trade places here, so include {listed(displaced)} as well.")
        durable.flush_object_names(self._folder)
        return result

    @disk.explained()
    def deliver(self, run_id: str, tree: str, title: str, message: str) -> tuple[str, str]:
        """Put `tree` on a new branch of the user's, as one commit on the base. Returns the branch and the commit."""
        note = self._folder / f"delivered-{tree}"
        if earlier := branch.delivered(self.repo, note):
            return earlier
        self.repo.git.run("unpack-objects", "-q", stdin=private.pack(self._git, tree, self.base_tree, "--stdout"))
        stored = filters.cleaned(self.repo, self.base, tree, self._written_here(tree))
        commit = self.repo.commit(stored, self.base, message)
        self.repo.pin(run_id, "result", commit)
        return branch.create(self.repo, branch.slug(title) or run_id, commit, note), commit

    @cached_property
    def _brought(self) -> Brought:
        return json.decode(self._brought_file.read_bytes(), type=Brought) if self._brought_file.exists() else Brought()

    def _save_brought(self) -> None:
        durable.write(self._brought_file, json.encode(self._brought))

    def _create(self) -> None:
        ignore_rules = self.repo.ignore_rules()
        self._folder.mkdir(mode=0o700, parents=True)
        (self._folder / "checkouts").mkdir()
        private.create(self._folder, self.base, ignore_rules)
        self._bring(self.repo, self.base, without=None)

        # The seed is copied to become the .git of each checkout.
        seed = private.create(self._folder / "seed", self.base, ignore_rules)
        visible = self._layout(self.base_tree).tree
        if visible == self.base_tree and len(self._brought.trees) == 1:  # the vault's one pack holds just that
            for file in (self._folder / "objects" / "pack").iterdir():
                (seed.folder / "objects" / "pack" / file.name).symlink_to(f"../../../objects/pack/{file.name}")
        else:
            private.copy_tree(self._folder, seed, visible)
        (seed.folder / "refs" / "heads" / "main").write_bytes(seed.run("commit-tree", "-m", "Base", visible))
        durable.flush_all(self._folder)
        self._save_brought()

    def _bring(self, repo: Repository, commit: str, without: str | None) -> None:
        if commit in self._brought.trees:
            return
        tree = repo.tree(commit)
        if any(key.endswith(".promisor") or key == "extensions.partialclone" for key in repo.settings):
            private.pack(repo.git, tree, without, "--stdout")  # makes a partial clone fetch what it lacks, all at once
        private.copy_tree(repo.common_dir, self._git, tree, without)
        entries = self._trees.entries(tree)
        unseen = {path: entry for path, entry in entries.items() if entry.id not in self._brought.lfs}
        filtered = filters.filtered(repo, commit, unseen)
        filters.check_programs(repo, filtered)
        for path, content in filters.store_lfs_files(repo, commit, filtered, self._trees).items():
            self._brought.lfs[entries[path].id] = content.id
        for submodule, pinned in submodules.local_copies(repo, commit, entries):
            self._bring(submodule, pinned, without=None)
        self._brought.trees[commit] = tree

    def _compare(self, old: str, new: str) -> Diff:
        trees, contents = self._trees, self._brought.lfs
        return Diff(trees, lfs.with_content(trees, old, new, contents), lfs.with_content(trees, new, old, contents))

    def _written_here(self, tree: str) -> Entries:
        """The files whose content came from no commit of the user's."""
        theirs = {entry.id for known in self._brought.trees.values() for entry in self._trees.entries(known).values()}
        return {path: entry for path, entry in self._trees.entries(tree).items() if entry.id not in theirs}

    def _at(self, dest: Path) -> Checkout:
        return Checkout(dest, self._trees, self._layout, self.base_tree)
