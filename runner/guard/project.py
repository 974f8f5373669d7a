"""The project that a command is judged in. For speed, it is read without starting git or importing pydantic."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from runner.config import files
from runner.guard.command import UNKNOWN
from runner.guard.tables import listed
from runner.model.errors import AivpError


class Project(NamedTuple):
    root: str
    block: Sequence[str] = ()
    paid: Sequence[str] = ()
    in_run: bool = False


def project_at(cwd: str) -> Project:
    """Outside a run. The patterns of the user and of the repository add up, so a repository can take none away."""
    root = checkout_of(cwd) or Path(cwd).absolute()
    block: list[str] = []
    paid: list[str] = []
    for path in (files.user_file(), root / files.FILE_NAME):
        text = files.decode(files.read_if_present(path) or b"", str(path))
        guard = files.parse(text, str(path)).get("guard", {})
        if not isinstance(guard, dict) or guard.keys() - {"block", "paid", "ask_seconds"}:
            raise AivpError(f"{path}: [guard] takes only the keys block, paid and ask_seconds.")
        for key, patterns in (("block", block), ("paid", paid)):
            given = guard.get(key, [])
            if not isinstance(given, list) or not all(isinstance(pattern, str) for pattern in given):
                raise AivpError(f'{path}: guard.{key} must be a list of commands, such as ["make deploy"].')
            patterns += given
    return Project(str(root), block, paid)


def checkout_of(folder: str) -> Path | None:
    path = Path(folder)
    return next((parent for parent in (path, *path.parents) if os.path.lexists(parent / ".git")), None)


def current_branch(folder: str) -> str:
    git_folder = _git_folder(folder)
    return (git_folder and _link(git_folder / "HEAD", "ref: refs/heads/")) or UNKNOWN


def protected_branches(folder: str) -> list[str]:
    """The usual names, and the default branch of `origin`."""
    names = listed("protected_branches")
    if git_folder := _git_folder(folder):
        common = git_folder / _link(git_folder / "commondir", "")
        names.append(_link(common / "refs/remotes/origin/HEAD", "ref: refs/remotes/origin/"))
    return [name for name in names if name]


def _git_folder(folder: str) -> Path | None:
    checkout = checkout_of(folder) if folder != UNKNOWN else None
    return checkout and checkout / (_link(checkout / ".git", "gitdir: ") or ".git")


def _link(file: Path, prefix: str) -> str:
    """What one of git's one-line files points at."""
    if not file.is_file():  # a pipe of that name would never end
        return ""
    with file.open(encoding="utf-8", errors="replace") as lines:
        line = lines.readline(1000).strip()
    return line.removeprefix(prefix) if line.startswith(prefix) else ""
