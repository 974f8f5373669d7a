"""What a tree looks like in a workspace: no secret files, submodules filled in, LFS files with their content."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from runner.git.paths import folders_of, is_secret, parents
from runner.git.trees import SUBMODULE, Entries, Entry, Trees, differences

_SECRET = "This is a secret file, so the edit was left out of the change."
_IN_SUBMODULE = "This is in a submodule, so the edit was left out of the change. Make it in that repository."
_IN_THE_WAY = "This would displace a secret file or a submodule, so it was left out of the change."


class Brought(Struct):
    """What was copied from the user's repository and its submodules."""

    trees: dict[str, str] = {}  # by commit
    lfs: dict[str, str] = {}  # the blob with the content, by the blob of its pointer


@dataclass(frozen=True)
class Layout:
    tree: str  # holds exactly `files`
    files: Entries
    withheld: Entries  # the secret files and submodules of the original tree

    @classmethod
    def of(cls, trees: Trees, tree: str, brought: Brought) -> "Layout":
        entries = trees.entries(tree)
        files = dict(_visible(trees, entries, brought, b""))
        edits = differences(entries, files)
        withheld = {path: entries[path] for path, entry in edits.items() if entry is None}
        return cls(trees.edit(tree, edits), files, withheld)

    @cached_property
    def folders(self) -> set[bytes]:
        return folders_of(self.files)

    def problem(self, path: bytes) -> str | None:
        """Why an edit to this path cannot be part of a change."""
        if is_secret(path):
            return _SECRET
        for name in (path, *parents(path)):
            if entry := self.withheld.get(name):
                return _IN_SUBMODULE if entry.mode == SUBMODULE else _IN_THE_WAY
        return _IN_THE_WAY if path in self._folders_of_withheld else None

    @cached_property
    def _folders_of_withheld(self) -> set[bytes]:
        return folders_of(self.withheld)


def _visible(trees: Trees, entries: Entries, brought: Brought, top: bytes) -> Iterator[tuple[bytes, Entry]]:
    for name, entry in entries.items():
        path = top + name
        if entry.mode == SUBMODULE:
            if tree := brought.trees.get(entry.id):
                yield from _visible(trees, trees.entries(tree), brought, path + b"/")
        elif not is_secret(path):
            yield path, Entry(entry.mode, brought.lfs[entry.id]) if entry.id in brought.lfs else entry
