"""Putting a result into the user's checkout, and taking it out again. Their index and branches stay as they are."""

import os
from pathlib import Path
from typing import NamedTuple

from runner.git import disk
from runner.git.command import text
from runner.git.paths import listed
from runner.git.repository import Repository
from runner.git.swap import Swap, fingerprint, obstacles
from runner.git.trees import SUBMODULE, SYMLINK, Edits, Entry, differences
from runner.model.errors import AivpError


class Merge(NamedTuple):
    tree: str  # the result, merged into what the user has now
    commit: str  # holds `tree`
    moved: bool  # the user is no longer on the run's base, so no gate has seen `tree`
    head: str
    onto: str  # HEAD's tree, with the uncommitted work that the run took along
    taken_along: frozenset[bytes]


@disk.explained()
def prepare(repo: Repository, base: str, commit: str) -> Merge:
    """Merge the change from `base` to `commit` into HEAD, touching no file, and check that it can be applied."""
    head = repo.resolve()
    taken_along = frozenset(paths.intersection(repo.status()) if (paths := repo.taken_along(base)) else ())
    onto = repo.trees.edit(repo.tree(head), {path: repo.trees.entries(base).get(path) for path in taken_along})
    moved, tree = onto != repo.tree(base), repo.tree(commit)
    if moved:
        tree = _merged(repo, base, onto, tree)
        commit = repo.commit(tree, head, "A result merged into the checkout")
    merge = Merge(tree, commit, moved, head, onto, taken_along)
    _checked_edits(repo, merge)
    return merge


@disk.explained()
def apply(repo: Repository, merge: Merge, folder: Path) -> list[str]:
    """Returns the files that changed. Their backup is kept in the run's `folder`."""
    swap = Swap(repo.root, folder)
    with swap.locked():
        swap.recover()
        if is_applied(folder):
            raise AivpError("This run is applied already. Undo it first.")
        if repo.resolve() != merge.head:
            raise AivpError("HEAD moved while the run was being applied. Nothing was changed; apply it again.")
        edits = _checked_edits(repo, merge)  # again, because the gates may have taken minutes
        repo.trees.export(merge.tree, [path for path, entry in edits.items() if entry], swap.begin())
        swap.apply(edits)
    return sorted(map(text, edits))


@disk.explained()
def undo(repo: Repository, folder: Path) -> list[str]:
    swap = Swap(repo.root, folder)
    with swap.locked():
        was_cut_short = swap.recover()
        if is_applied(folder):
            return sorted(map(text, swap.undo()))
    if not was_cut_short:
        raise AivpError("This run is not applied, so there is nothing to undo.")
    return []


@disk.explained()
def recover(repo: Repository, folder: Path) -> bool:
    """Roll back an apply or an undo that was killed. False if there was none."""
    swap = Swap(repo.root, folder)
    with swap.locked():
        return swap.recover()


def is_applied(folder: Path) -> bool:
    return Swap.is_applied(folder)


def _merged(repo: Repository, base: str, ours: str, theirs: str) -> str:
    # Both sides are made children of the base, so that it is the merge base whatever became of the user's history.
    sides = [repo.commit(tree, base, "One side of a merge") for tree in (ours, theirs)]
    options = ("--write-tree", "-z", "--name-only", "--no-messages")
    code, output, complaint = repo.git.attempt("merge-tree", *options, *sides)
    tree, *conflicts = output.rstrip(b"\0").split(b"\0")
    if not tree:
        raise AivpError(f"git could not merge the result, which needs git 2.38 or later: {complaint}")
    if code:
        where = f" in {listed(conflicts)}" if conflicts else ""
        raise AivpError(
            f"The result conflicts with what has changed since the run began{where}. "
            "Nothing was applied. Merge the run's branch by hand, or start the task again."
        )
    return text(tree)


def _is_same(repo: Repository, path: bytes, on_disk: Entry | None, committed: Entry | None) -> bool:
    """A file that was committed before a line ending or filter was set for it hashes differently, though untouched."""
    if not (on_disk and committed) or on_disk == committed or on_disk.mode in (SYMLINK, SUBMODULE):
        return on_disk == committed
    raw = repo.git.line("hash-object", "--no-filters", "--", os.fsdecode(path))
    return Entry(on_disk.mode, raw) == committed


def _checked_edits(repo: Repository, merge: Merge) -> Edits:
    before = repo.trees.entries(merge.onto)
    edits = differences(before, repo.trees.entries(merge.tree))
    sides = [(path, entry) for path in edits for entry in (before.get(path), edits[path]) if entry]
    if submodules := [path for path, entry in sides if entry.mode == SUBMODULE]:
        raise AivpError(f"The result changes the submodule {listed(submodules)}. Merge the run's branch by hand.")

    # The files are read, because `git status` misses ignored ones and those marked as unchanged.
    present = [path for path in edits if fingerprint(repo.root, path)]
    on_disk = repo.trees.hash_files(repo.root, present, store=False, like=merge.onto)
    edited = {path for path in edits if not _is_same(repo, path, on_disk.get(path), before.get(path))}
    if missing := edited - on_disk.keys():
        sparse = missing.intersection(line[2:] for line in repo.git.records("ls-files", "-t", "-z") if line[:1] == b"S")
        if undeletable := [path for path in sparse if not edits[path]]:
            raise AivpError(f"The result deletes {listed(undeletable)}. Add that to your sparse checkout first.")
        edited -= sparse
    staged = repo.git.records("diff-index", "--cached", "--name-only", "-z", merge.head, "--")
    edited |= (edits.keys() & staged) - merge.taken_along
    edited.update(obstacles(repo.root, edits, [path for path, entry in edits.items() if entry]))
    if edited:
        raise AivpError(
            f"The result overlaps your uncommitted work in {listed(edited)}. "
            "Nothing was applied. Commit, stash or move that work, then apply again."
        )
    return edits
