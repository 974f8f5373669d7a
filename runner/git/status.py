"""What is uncommitted in a checkout."""

from typing import NamedTuple

from runner.git.command import Git
from runner.git.trees import Entry

_FIELDS = {b"1": 8, b"u": 10}  # before the path, for a changed file and for one in conflict
_ABSENT = "000000"


class Uncommitted(NamedTuple):
    is_staged: bool = False  # the index differs from HEAD
    in_index: Entry | None = None
    is_edited: bool = True  # the disk differs from the index
    mode_on_disk: str | None = None  # as git would record it; None if deleted, and "" for an untracked file


def status(git: Git) -> dict[bytes, Uncommitted]:
    """A path that ends in a slash is another repository: one that is not tracked, or a submodule with edits inside."""
    found = {}
    for record in git.records("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all"):
        if record.startswith(b"? "):  # these come last, so one that is also deleted from the index counts as new
            found[record[2:]] = Uncommitted(mode_on_disk="")
        elif count := _FIELDS.get(record[:1]):
            *fields, path = record.split(b" ", count)
            kind, letters, submodule, *details = map(bytes.decode, fields)
            if submodule[2:] != "..":
                found[path + b"/"] = Uncommitted()
            if kind == "u":
                found[path] = Uncommitted(mode_on_disk=_present(details[3]))
            elif (letters, submodule[:2]) != (".M", "S."):  # unless the edits inside are all
                staged = Entry(details[1], details[4]) if _present(details[1]) else None
                found[path] = Uncommitted(letters[0] != ".", staged, letters[1] != ".", _present(details[2]))
    return found


def _present(mode: str) -> str | None:
    return None if mode == _ABSENT else mode
