"""Finds the checkout around a folder by reading files, so that git cannot hold up a screen or the guard."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    root: Path
    name: str
    branch: str  # or the start of the commit's id, when none is checked out
    default_branch: str = ""  # of `origin`


def locate(folder: Path) -> Place | None:
    here = Path(os.path.realpath(folder))
    for root in (here, *here.parents):
        link = _line(root / ".git").removeprefix("gitdir: ")
        git_dir = root / (link or ".git")
        if (head := _line(git_dir / "HEAD")) or link:
            branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:8]
            origin = _line(git_dir / _line(git_dir / "commondir") / "refs/remotes/origin/HEAD")
            return Place(root, root.name, branch, origin.removeprefix("ref: refs/remotes/origin/"))
    return None


def _line(file: Path) -> str:
    """One of git's one-line files, or nothing."""
    with suppress(OSError):
        if file.is_file():  # a pipe of that name would never end
            with file.open("rb") as lines:
                return os.fsdecode(lines.readline(5000)).strip()
    return ""
