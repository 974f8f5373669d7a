"""Repository paths: bytes inside this package, text outside it."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from runner.git.command import text
from runner.model import words
from runner.model.errors import AivpError
from runner.secrets.files import is_secret_file

_SPELLED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def inside(root: Path, given: str, project: str = "") -> str:
    """Normalise a path named by an agent. `project` is the name of the user's folder, which models like to repeat."""
    path = posixpath.normpath(given.strip().replace("\\", "/"))
    if "\0" in path:
        raise AivpError(f"{given!r} is not a file name.")
    real_root = os.path.realpath(root)
    if posixpath.isabs(path):
        path = posixpath.relpath(path, real_root if Path(path).is_relative_to(real_root) else root)
    first, _, rest = path.partition("/")
    if rest and first in (project, root.name) and not os.path.lexists(root / first):
        path = rest
    for form in (path, os.path.relpath(os.path.realpath(root / path), real_root)):
        parts = form.lower().split("/")
        if parts[0] in (".", ".."):
            raise AivpError(f"{given!r} is not a path inside the project.")
        if ".git" in parts:
            raise AivpError(f"{given!r} is inside .git, which is not part of the project's files.")
    return path


def spellings(path: str) -> tuple[bytes, bytes]:
    """The two names that `text` turns into `path`: itself, and the one with raw bytes for each `\\xNN`."""
    literal = path.encode(errors="surrogateescape")
    return literal, _SPELLED_BYTE.sub(lambda match: bytes([int(match[1], 16)]), literal)


def is_secret(path: bytes) -> bool:
    return is_secret_file(text(path))


def parents(path: bytes) -> Iterator[bytes]:
    """The folders above a path, nearest first."""
    while path := path.rpartition(b"/")[0]:
        yield path


def folders_of(paths: Iterable[bytes]) -> set[bytes]:
    nearest = {path.rpartition(b"/")[0] for path in paths} - {b""}
    return nearest.union(*map(parents, nearest))


def listed(paths: Iterable[bytes]) -> str:
    """Paths for a message."""
    return words.listed([text(path) for path in sorted(set(paths))], most=10)
