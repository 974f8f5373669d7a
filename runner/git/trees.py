"""Reading and building the trees of one git directory, without touching its index."""

import io
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from runner.git import limits
from runner.git.command import Git, terminated, text
from runner.git.paths import is_secret, spellings

SYMLINK, SUBMODULE = "120000", "160000"
_OBJECT_ID = re.compile(r"[0-9a-f]{40,64}")
_LINKS_FOLLOWED = 8


class Entry(Struct, frozen=True, array_like=True, gc=False):
    mode: str
    id: str


Entries = Mapping[bytes, Entry]
Edits = Mapping[bytes, Entry | None]  # None removes the path


def differences(old: Entries, new: Entries) -> dict[bytes, Entry | None]:
    """The edits that turn `old` into `new`."""
    removed: dict[bytes, Entry | None] = dict.fromkeys(old.keys() - new.keys())
    return removed | {path: entry for path, entry in new.items() if old.get(path) != entry}


class Trees:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._remembered = lru_cache(maxsize=4)(self._list)

    def entries(self, tree: str) -> Entries:
        """Every file of a tree or commit."""
        return self._remembered(tree) if _OBJECT_ID.fullmatch(tree) else self._list(tree)

    def paths(self, tree: str) -> list[str]:
        entries = self.entries(tree)
        return [text(path) for path, entry in entries.items() if entry.mode != SUBMODULE and not is_secret(path)]

    def read(self, tree: str, path: str, instead: Callable[[str], str] = str) -> bytes | None:
        """A file's content, through links within the tree. None for a secret file, by whatever name.

        `instead` names the blob to read in place of another.
        """
        entries = self.entries(tree)
        literal, raw = spellings(path)
        name = literal if literal in entries else raw
        for _ in range(_LINKS_FOLLOWED):
            entry = entries.get(name)
            if entry is None or entry.mode == SUBMODULE or is_secret(name):
                break
            content = self.git.run("cat-file", "blob", instead(entry.id))
            if entry.mode != SYMLINK:
                return content
            name = posixpath.normpath(posixpath.join(posixpath.dirname(name), content))
        return None

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        stream = io.BytesIO(self._ask("--batch=%(objectsize)", ids))
        return {blob: stream.read(int(stream.readline()) + 1)[:-1] for blob in ids}

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        return dict(zip(ids, map(int, self._ask("--batch-check=%(objectsize)", ids).split()), strict=True))

    def edit(self, tree: str, edits: Edits) -> str:
        """A new tree. A file that is added displaces a folder of its name, and the reverse."""
        if not edits:
            return tree
        removal = Entry("0", "0" * len(tree))
        lines = (f"{(entry := edits[path] or removal).mode} {entry.id}\t".encode() + path for path in edits)
        with self.index(tree) as git:
            git.run("update-index", "-z", "--index-info", stdin=terminated(lines))
            return git.line("write-tree", "--missing-ok")

    def hash_files(self, root: Path, paths: Collection[bytes], *, store: bool, like: str | None = None) -> Entries:
        """The entries that files on disk would get. A name that git refuses is left out.

        In the user's repository, line endings and modes depend on what is tracked already: `like` is that tree.
        """
        if not paths:
            return {}
        with self.index(like) as index:
            git = index.over(root) if index.private else index
            only_hash = () if store else ("--info-only",)
            git.run("update-index", "--add", "--replace", *only_hash, "-z", "--stdin", stdin=terminated(paths))
            found = _parse(git.records("ls-files", "--stage", "-z"), id_column=1)
        return {path: found[path] for path in paths if path in found}

    def export(self, tree: str, paths: Iterable[bytes], folder: Path) -> None:
        """Write files into an empty folder as a checkout would, with the user's line endings and filters."""
        with self.index(tree) as git:
            git.run("checkout-index", f"--prefix={folder.absolute()}/", "-z", "--stdin", stdin=terminated(paths))

    @contextmanager
    def index(self, tree: str | None) -> Iterator[Git]:
        """Git with a temporary index that holds `tree`."""
        with TemporaryDirectory(prefix="aivp-", dir=self.git.folder if self.git.private else None) as folder:
            git = self.git.using(
                "core.sparseCheckout=false", "index.sparse=false", GIT_INDEX_FILE=Path(folder, "index")
            )
            if tree:
                git.run("read-tree", tree)
            yield git

    def _list(self, tree: str) -> Entries:
        listing = self.git.run("ls-tree", "-r", "-z", "--full-tree", tree)
        limits.check_repository(listing.count(b"\0"))
        return _parse(listing.split(b"\0")[:-1], id_column=2)

    def _ask(self, question: str, ids: Collection[str]) -> bytes:
        return self.git.run("cat-file", question, "--buffer", stdin="\n".join(ids).encode()) if ids else b""


def _parse(records: list[bytes], id_column: int) -> Entries:
    entries = {}
    for record in records:
        details, _, path = record.partition(b"\t")
        columns = details.decode().split()
        entries[path] = Entry(columns[0], columns[id_column])
    return entries
